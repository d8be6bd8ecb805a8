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

// items returns the files that a cmdlet is given. A change on another of PowerShell's drives is recorded here.
func (in *invocation) items(args argv.Args, changes bool) (paths []string) {
	for _, p := range args.Values("-Path") {
		switch full := strings.ToLower(gap.Show(in.abs(p))); {
		case likeAny("env:*|variable:*|function:*|alias:*", p):
		case !likeAny(settingDrives, p) && (pathname.IsAbs(p) || !likeAny(settingDrives, full)):
			paths = append(paths, everyFile(p))
		case !changes:
		case in.name == "remove-item" && likeAny("hklm:|hklm:/software|hklm:/system|hkcu:", strings.TrimRight(p, "/*")):
			in.catastrophe("registry.wipe", "deletes a whole part of the registry")
		default:
			in.alter(effect.Risky, "registry.change", "changes Windows's own settings at "+gap.Show(p))
		}
	}
	return paths
}

const settingDrives = "hklm:*|hkcu:*|hkcr:*|hku:*|registry::*|*/registry::*|cert:*|wsman:*|iis:*"

func listItems(in *invocation, args argv.Args) {
	in.readOnly = true
	if likeAny("env:", args.Value("-Path")) {
		in.print(in.environ())
	}
	for _, p := range in.items(args, false) {
		in.onPath(p, effect.Effect{Kind: effect.List, Tree: args.Has("-Recurse")})
	}
}

func getContent(in *invocation, args argv.Args) {
	in.readOnly = true
	in.print("")
	for _, p := range in.items(args, false) {
		if text := in.read(p); text != "" {
			in.print(strings.TrimSuffix(text, "\n") + "\n")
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
	in.searchFiles(options, args.Values("-Pattern"), in.items(args, false))
}

func setContent(in *invocation, args argv.Args) {
	content := in.Stdin
	for _, value := range args.Values("-Value") {
		if value != "" {
			content += value + "\n"
		}
	}
	if content == "" && in.name != "clear-content" && in.name != "set-content" {
		content = "\n"
	}
	for _, p := range in.items(args, true) {
		switch {
		case in.name == "add-content" || args.Has("-Append") || args.Has("-NoClobber") && in.exists(p):
			in.appendTo(p, content)
		default:
			in.write(p, content)
		}
	}
	in.print("")
}

func removeItem(in *invocation, args argv.Args) {
	for _, p := range in.items(args, true) {
		// Without -Recurse it asks about a folder, and the answer that it offers is yes.
		in.delete(p, args.Has("-Recurse") || in.isDir(p))
	}
	in.print("")
}

func copyItem(in *invocation, args argv.Args) {
	to := cmp.Or(args.Value("-Destination"), ".")
	for _, p := range in.items(args, in.name != "copy-item") {
		switch {
		case in.name == "rename-item":
			in.asUnix(move, "-n", "--", p, path.Dir(p)+"/"+path.Base(pathname.FromWindows(args.Value("-NewName"))))
		case in.name == "move-item" && args.Has("-Force"):
			in.asUnix(move, "--", p, to)
		case in.name == "move-item":
			in.asUnix(move, "-n", "--", p, to)
		case args.Has("-ToSession"):
			in.send(in.readTree(p), "another machine")
		case args.Has("-FromSession"):
			in.write(to, gap.New(gap.Download, "another machine"))
		case args.Has("-NoClobber"):
			in.asUnix(copyFiles, "-n", "--", p, to)
		default:
			in.asUnix(copyFiles, "--", p, to)
		}
	}
	in.print("")
}

func newItem(in *invocation, args argv.Args) {
	paths := in.items(args, true)
	if !args.Has("-Path") {
		paths = []string{"."}
	}
	kind, value := args.Value("-ItemType"), args.Value("-Value")+in.Stdin
	for _, p := range paths {
		if name := args.Value("-Name"); name != "" {
			p = strings.TrimSuffix(p, "/") + "/" + pathname.FromWindows(name)
		}
		switch {
		case likeAny("d*", kind):
			in.makeFolders([]string{p})
		case likeAny("sym*|junction|hardlink", kind):
			in.asUnix(link, "-srT", "--", pathname.FromWindows(value), p)
		case args.Has("-NoClobber") && in.exists(p):
			in.appendTo(p, value)
		case value != "" || args.Has("-Force") && in.exists(p): // -Force empties a file that is there
			in.write(p, value)
		default:
			in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
		}
	}
	in.print("")
}

func archiveItems(in *invocation, args argv.Args) {
	to, sources := cmp.Or(args.Value("-DestinationPath"), "."), in.items(args, false)
	contents := make([]string, len(sources))
	for i, p := range sources {
		contents[i] = in.readTree(p)
	}
	if in.name == "expand-archive" {
		in.edit(to)
	} else {
		in.onPath(to, effect.Effect{Kind: effect.Write})
		in.pack(to, gap.Derive(to, contents...), sources)
	}
	in.print("")
}

func setItem(in *invocation, args argv.Args) {
	for _, p := range in.items(args, true) {
		in.onPath(p, effect.Effect{Kind: effect.Permit})
	}
	in.print("")
}
