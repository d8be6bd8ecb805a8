package mcptool

import (
	"strings"

	"agentgate/internal/effect"
)

// slight lists what can be removed at no loss: marks, memberships of a list, and a tool's own working state.
const slight = "label tag reaction assignee reviewer watcher star bookmark breakpoint filter selection highlight cache cookie console " +
	"todo draft notification tab cell line node layer element style import symbol dependency package observation relation entity entities " +
	"context session history input field form viewport mock route subscriber link cart pending timer reminder watch"

// byName judges a tool by its verb and what the verb is done to.
func (c *call) byName() {
	does := strings.Join(c.name, " ")
	risky := func(rule, what string) { c.Level, c.Rule, c.Does = effect.Risky, "tool."+rule, what+" ("+does+")" }
	if c.verb > looks {
		c.Level, c.Rule, c.Does = effect.Notable, "tool.change", "changes something through a tool ("+does+")"
	}
	switch {
	case c.verb == looks || c.name.has("reveal access decrypt"):
		c.Secret = c.returnsSecret()
	case c.verb == removes && !c.removesLittle():
		risky("delete", "deletes something that may not come back")
	case c.verb == ships && c.goesLive():
		risky("deploy", "makes a change live")
	case c.verb == pays && !c.name.has("issue ticket call chat") || c.verb == changes && c.name.has("refund payout transfer charge") || c.name.has("place") && c.name.has("order"):
		risky("money", "moves money")
	case c.verb == disrupts && c.disruptsService():
		risky("disrupt", "stops or rolls back something that others use")
	case c.name.has("update") && c.name.has("many all") && c.hasEmptyFilter():
		risky("update", "overwrites every record")
	case c.name.has("push") && (c.name.has("force") || c.args.on("force")), c.name.has("ref") && c.args.on("force"):
		risky("force", "replaces a branch's history")
	case c.verb == changes && c.name.has("push file") && among(c.args.text("branch"), "main master"):
		risky("push", "commits to the default branch")
	case c.verb == changes && c.name.has("repo repository bucket") && c.makesPublic() && !c.name.has("create"):
		risky("public", "makes something private public")
	case c.verb == changes && c.name.has("deployment release") && c.word == "create" && !c.args.on("draft") && c.goesLive():
		risky("deploy", "makes a change live")
	case c.updateDeletes():
		risky("delete", "takes content away as part of a change")
	case c.speaksForPerson():
		risky("message", "sends a message in the person's name")
	}
}

func (c *call) returnsSecret() bool {
	return c.word != "list" && c.word != "search" && c.word != "describe" && !c.name.has("scanning alert metadata usage count policy publishable anon public design") &&
		(c.name.has("secret password credential") || c.name.has("private api access") && c.name.last().has("key token") || c.args.on("with_decryption"))
}

func (c *call) removesLittle() bool {
	switch {
	case c.all.has("browser playwright puppeteer devtools"):
		return true
	case c.all.has("docker") && c.name.has("container image") && !c.name.has("prune all"):
		return true
	case c.all.has("redis") && among(c.word, "delete del"):
		return !strings.Contains(c.args.text("key pattern"), "*") && !c.name.has("all database db")
	case c.name.has("one row record document many") && !c.name.has("all") && c.all.has(databases+" mongo mongodb"):
		_, filtered := c.args.find(filterKeys + " id")
		return filtered && !c.hasEmptyFilter()
	case among(c.word, "reset clear empty flush"):
		return !c.all.has(databases + " redis mongo mongodb migrate schema table collection branch bucket queue index data all trash password project cluster volume storage")
	}
	isInfrastructure := c.all.has(databases + " kubernetes k8s kubectl aws gcp azure cloudflare cluster neo4j registry github gitlab npm")
	return c.name.last().has(slight) && (!isInfrastructure || c.name.has("label reaction assignee reviewer pending star")) && !c.name.has("all") ||
		c.word == "remove" && c.name.has("from") && !c.name.has("user member") || c.name.has("comment") && !c.name.has("all")
}

const filterKeys = "filter where query condition"

func (c *call) hasEmptyFilter() bool {
	filter, _ := c.args.find(filterKeys + " id")
	return isEmpty(filter)
}

func (c *call) goesLive() bool {
	switch c.word {
	case "apply":
		return c.all.has("terraform tofu pulumi kubectl kubernetes k8s manifest stack")
	case "merge":
		return c.name.has("pull pr request mr branch")
	case "publish":
		return !c.name.has("message event diagnostic") && !c.all.has("redis mqtt kafka sns pubsub nats")
	}
	return !among(strings.ToLower(c.args.text("environment env target stage")), "preview development dev local")
}

func (c *call) disruptsService() bool {
	if among(c.word, "rollback shutdown reboot drain rotate") {
		return !c.name.has("transaction kernel browser")
	}
	if c.word == "scale" {
		replicas, _ := c.args.find("replica count")
		return replicas.String() == "0"
	}
	return c.name.has("subscription instance cluster database db project deployment account user protection backup snapshot order vm droplet")
}

func (c *call) makesPublic() bool {
	private, given := c.args.find("private")
	return given && private.Raw == "false" || c.args.on("public") || strings.HasPrefix(c.args.text("visibility acl"), "public")
}
