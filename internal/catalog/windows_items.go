package catalog

import (
	"cmp"
	"path"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// fileCmdlet knows the cmdlets that work on paths.
func fileCmdlet(name string) func(*invocation, argv.Args) {
	switch name {
	case "get-childitem", "get-item", "test-path", "get-acl", "get-filehash":
		return listItems
	case "get-content", "import-csv", "import-clixml", "format-hex":
		return getContent
	case "select-string":
		return selectString
	case "set-content", "add-content", "clear-content", "out-file", "tee-object", "export-csv", "export-clixml":
		return setContent
	case "remove-item":
		return removeItem
	case "copy-item", "move-item", "rename-item":
		return copyItem
	case "new-item":
		return newItem
	case "compress-archive", "expand-archive":
		return archiveItems
	case "set-acl", "set-item", "clear-item", "set-itemproperty", "new-itemproperty", "remove-itemproperty":
		return setItem
	}
	return nil
}

// cmdletPaths returns the files that a cmdlet is given. A change on another of PowerShell's drives is recorded here.
func cmdletPaths(in *invocation, args argv.Args, changes bool) (paths []string) {
	for _, p := range args.Values("-Path") {
		switch full := strings.ToLower(gap.Show(in.disk().abs(p))); {
		case likeAny("env:*|variable:*|function:*|alias:*", p):
		case !likeAny(settingDrives, p) && (pathname.IsAbs(p) || !likeAny(settingDrives, full)):
			paths = append(paths, everyFile(p))
		case !changes:
		case in.cmd.name == "remove-item" && likeAny("hklm:|hklm:/software|hklm:/system|hkcu:", strings.TrimRight(p, "/*")):
			in.catastrophe("registry.wipe", "deletes a whole part of the registry")
		default:
			alter(in, effect.Risky, "registry.change", "changes Windows's own settings at "+gap.Show(p))
		}
	}
	return paths
}

const settingDrives = "hklm:*|hkcu:*|hkcr:*|hku:*|registry::*|*/registry::*|cert:*|wsman:*|iis:*"

func listItems(in *invocation, args argv.Args) {
	in.traits.readOnly = true
	if likeAny("env:", args.Value("-Path")) {
		in.out.print(in.environ())
	}
	for _, p := range cmdletPaths(in, args, false) {
		in.onPath(p, effect.Effect{Kind: effect.List, Tree: args.Has("-Recurse")})
	}
}

func getContent(in *invocation, args argv.Args) {
	in.traits.readOnly = true
	in.out.print("")
	for _, p := range cmdletPaths(in, args, false) {
		if text := in.read(p); text != "" {
			in.out.print(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
}

func selectString(in *invocation, args argv.Args) {
	options := []string{"-i"}
	for _, pair := range [][2]string{{"-SimpleMatch", "-F"}, {"-NotMatch", "-v"}, {"-Quiet", "-q"}, {"-Context", "-C1"}} {
		if args.Has(pair[0]) {
			options = append(options, pair[1])
		}
	}
	searchFiles(in, options, args.Values("-Pattern"), cmdletPaths(in, args, false))
}

func setContent(in *invocation, args argv.Args) {
	content := in.cmd.Stdin
	for _, value := range args.Values("-Value") {
		if value != "" {
			content += value + "\n"
		}
	}
	if content == "" && in.cmd.name != "clear-content" && in.cmd.name != "set-content" {
		content = "\n"
	}
	for _, p := range cmdletPaths(in, args, true) {
		switch {
		case in.cmd.name == "add-content" || args.Has("-Append") || args.Has("-NoClobber") && in.disk().exists(p):
			in.appendTo(p, content)
		default:
			in.write(p, content)
		}
	}
	in.out.print("")
}

func removeItem(in *invocation, args argv.Args) {
	for _, p := range cmdletPaths(in, args, true) {
		// Without -Recurse it asks about a folder, and the answer that it offers is yes.
		in.delete(p, args.Has("-Recurse") || in.disk().isDir(p))
	}
	in.out.print("")
}

func copyItem(in *invocation, args argv.Args) {
	to := cmp.Or(args.Value("-Destination"), ".")
	for _, p := range cmdletPaths(in, args, in.cmd.name != "copy-item") {
		switch {
		case in.cmd.name == "rename-item":
			asUnix(in, move, "-n", "--", p, path.Dir(p)+"/"+path.Base(pathname.FromWindows(args.Value("-NewName"))))
		case in.cmd.name == "move-item" && args.Has("-Force"):
			asUnix(in, move, "--", p, to)
		case in.cmd.name == "move-item":
			asUnix(in, move, "-n", "--", p, to)
		case args.Has("-ToSession"):
			in.send(in.readTree(p), "another machine")
		case args.Has("-FromSession"):
			in.write(to, gap.New(gap.Download, "another machine"))
		case args.Has("-NoClobber"):
			asUnix(in, copyFiles, "-n", "--", p, to)
		default:
			asUnix(in, copyFiles, "--", p, to)
		}
	}
	in.out.print("")
}

func newItem(in *invocation, args argv.Args) {
	paths := cmdletPaths(in, args, true)
	if !args.Has("-Path") {
		paths = []string{"."}
	}
	kind, value := args.Value("-ItemType"), args.Value("-Value")+in.cmd.Stdin
	for _, p := range paths {
		if name := args.Value("-Name"); name != "" {
			p = strings.TrimSuffix(p, "/") + "/" + pathname.FromWindows(name)
		}
		switch {
		case likeAny("d*", kind):
			makeFolders(in, []string{p})
		case likeAny("sym*|junction|hardlink", kind):
			asUnix(in, link, "-srT", "--", pathname.FromWindows(value), p)
		case args.Has("-NoClobber") && in.disk().exists(p):
			in.appendTo(p, value)
		case value != "" || args.Has("-Force") && in.disk().exists(p): // -Force empties a file that is there
			in.write(p, value)
		default:
			in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
		}
	}
	in.out.print("")
}

func archiveItems(in *invocation, args argv.Args) {
	to, sources := cmp.Or(args.Value("-DestinationPath"), "."), cmdletPaths(in, args, false)
	contents := make([]string, len(sources))
	for i, p := range sources {
		contents[i] = in.readTree(p)
	}
	if in.cmd.name == "expand-archive" {
		in.edit(to)
	} else {
		in.onPath(to, effect.Effect{Kind: effect.Write})
		pack(in, to, gap.Derive(to, contents...), sources)
	}
	in.out.print("")
}

func setItem(in *invocation, args argv.Args) {
	for _, p := range cmdletPaths(in, args, true) {
		in.onPath(p, effect.Effect{Kind: effect.Permit})
	}
	in.out.print("")
}
