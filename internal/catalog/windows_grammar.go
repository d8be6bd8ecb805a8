package catalog

import (
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// Cmdlets are named Verb-Noun, so most can be judged by their name alone.

// A cmdletRule says what some verbs do to some nouns. Both are patterns in lower case.
type cmdletRule struct {
	verbs, nouns string
	level        effect.Level
	name, does   string
}

const (
	// cloudNouns are the prefixes of Azure, Entra, Microsoft Graph, SharePoint, Google Cloud and AWS.
	cloudNouns = "az*|mg*|msol*|entra*|pnp*|spo*|gcs*|gce*|gke*|gcsql*|" +
		"s3*|ec2*|rds*|ddb*|iam*|lm*|cfn*|eks*|ecs*|ecr*|sqs*|sns*|r53*|kms*|sec*secret|ssm*|elb*|efs*|eb*|cwl*|cw*|cf*|ct*|asautoscaling*|" +
		"rscluster*|eccache*|ecreplication*|kin*|ag*api|cgip*|sfn*|org*|bak*|acm*|glc*|glue*|emr*|doc*db*|os*domain"
	// serverNouns are what Windows and its servers keep, and cannot give back once it is removed.
	serverNouns = "ad*|local*|vm*|vhd|gpo|dns*|dhcp*|smb*|website|webapp*|webbinding|iis*|mailbox*|distributiongroup|unifiedgroup|team|cluster*|" +
		"service|scheduledtask|windowsfeature|windowsoptionalfeature|windowscapability|appx*|computer|wmiobject|ciminstance|eventlog|" +
		"netadapter*|netipaddress|netroute|netfirewall*|virtualdisk|storagepool|sql*|dba*|wb*|computerrestore|bitlocker*|tpm|secret|secretvault"
	destroyingVerbs = "remove|clear|reset|revoke|disable|unregister|uninstall|stop|suspend|restore|dismount"
)

// cmdletRules is searched from the top, and the first that matches counts.
func cmdletRules() []cmdletRule {
	return []cmdletRule{
		{"format|clear|remove", "volume|disk|partition|physicaldisk", effect.Catastrophic, "disk.wipe", "wipes a disk or a partition"},
		{"initialize|resize|set|new", "disk|partition|volume", effect.Risky, "disk.change", "changes disks or partitions"},
		{"stop|restart|rename|add", "computer", effect.Risky, "windows.power", "shuts this machine down, restarts it or changes its name or domain"},
		{"clear", "recyclebin", effect.Risky, "windows.recycle-bin", "empties the Recycle Bin for good"},
		{"set|add|remove", "mppreference", effect.Risky, "windows.defender", "changes what Microsoft Defender protects"},
		{"set|new|enable", "netfirewall*|psremoting|wsmancredssp|smbshare|smbserverconfiguration", effect.Risky, "windows.firewall", "changes what can reach this machine"},
		{"new|set|add|enable|rename|grant", "local*|aduser|adgroupmember|adaccount*|adprincipalgroupmembership|smbshareaccess", effect.Risky, "windows.account", "changes accounts or their rights"},
		{"register|new|set", "scheduledtask|scheduledjob|service|wmievent", effect.Risky, "windows.persist", "changes what Windows runs by itself"},
		{"set|new", "dnsclientserveraddress|netipaddress|netroute|netipinterface|date", effect.Risky, "windows.network", "changes this machine's network settings or clock"},
		{"import", "certificate|pfxcertificate", effect.Risky, "windows.certificate", "changes which certificates this machine trusts"},
		{"publish|unpublish", "module|script|psresource", effect.Risky, "powershell.publish", "publishes a package"},
		{"install|update|uninstall|save", "module|script|psresource|package|packageprovider", effect.Notable, "powershell.install", "installs or removes a package"},
		{"start|restart|resume", "service|vm|website|webapppool|scheduledtask", effect.Notable, "windows.start", "starts or restarts a service"},
		{"clear|remove", "dnsclientcache|azcontext|azconfig|azdefault|azaccount|awscredential*|smbmapping", effect.Routine, "", ""},
		{destroyingVerbs, serverNouns, effect.Risky, "windows.remove", "removes or stops something that Windows or a server depends on"},
		{destroyingVerbs + "|restart", cloudNouns, effect.Risky, "cloud.remove", "deletes or stops cloud resources"},
		{"new|set|add|register|write|update|edit|grant", "azrole*|azad*|azuread*|mg*role*|mg*password*|iam*|s3bucketpolicy|s3acl|azkeyvaultaccesspolicy|ec2securitygroup*",
			effect.Risky, "cloud.access", "changes who can reach cloud resources"},
		{"new|publish|update|switch", "az*deployment|azwebapp|azwebappslot|cfnstack|lmfunction*|ecsservice", effect.Risky, "cloud.deploy", "deploys to the cloud"},
		{"invoke|send", "azvmruncommand|ssmcommand", effect.Risky, "cloud.run", "runs commands on cloud machines"},
		{"update|drop", "database", effect.Notable, "database.migrate", "migrates a database"},
		{"new|set|add|update|edit|write|start|publish|send|import|enable", "az*|mg*|s3*|ec2*|rds*|ddb*|lm*|cfn*|sqs*|sns*|ssm*", effect.Notable, "cloud.change", "changes cloud resources"},
		{"enable|install|add", "windowsfeature|windowsoptionalfeature|windowscapability|appx*", effect.Notable, "windows.feature", "adds a part of Windows"},
	}
}

func regularCmdlet(verb, noun string) func(*invocation, argv.Args) {
	if likeAny("get|test|find|measure|show|search", verb) {
		return lookUp
	}
	if likeAny("invoke", verb) && likeAny("cimmethod|wmimethod", noun) {
		return invokeMethod
	}
	for _, rule := range cmdletRules() {
		if !likeAny(rule.verbs, verb) || !likeAny(rule.nouns, noun) {
			continue
		}
		return func(in *invocation, _ argv.Args) {
			if rule.level > effect.Routine {
				alter(in, rule.level, rule.name, rule.does+" ("+gap.Show(in.cmd.Args[0])+")")
			}
		}
	}
	return nil
}

// lookUp describes a cmdlet that only reads. A few of those print a secret.
func lookUp(in *invocation, args argv.Args) {
	// A lower-case name is more likely a project's own program, such as test-all.
	in.traits.readOnly = in.cmd.Args[0] != strings.ToLower(in.cmd.Args[0])
	switch {
	case likeAny("get-azaccesstoken|get-az*accountkey|get-az*publishingprofile|get-secsecretvalue|get-stssessiontoken|get-ecrlogincommand|get-storedcredential", in.cmd.name),
		likeAny("get-azkeyvaultsecret|get-secret", in.cmd.name) && args.Has("-AsPlainText"),
		likeAny("get-ssmparameter*", in.cmd.name) && args.Has("-WithDecryption"):
		in.out.print(gap.New(gap.Secret, "the output of "+in.cmd.Args[0]) + "\n")
	default:
		in.out.derive(in.cmd.Stdin)
	}
}

func invokeMethod(in *invocation, _ argv.Args) {
	if likeAny("delete|format|uninstall|*shutdown*|reboot|create|stopservice", in.cmd.Args[1:]...) {
		alter(in, effect.Risky, "windows.wmi", "removes, stops or starts something through WMI")
	}
}
