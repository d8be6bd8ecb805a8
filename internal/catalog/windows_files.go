package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/batch"
	"agentgate/internal/sys/pathname"
)

// cmdFileProgram knows cmd's own file commands, and the programs that copy and search.
func cmdFileProgram(name string) func(*invocation) {
	switch name {
	case "del", "erase", "rd":
		return cmdDelete
	case "md":
		return func(in *invocation) { makeFolders(in, cmdPaths(in)) }
	case "copy", "xcopy", "move", "ren":
		return cmdCopy
	case "dir":
		return cmdList
	case "mklink":
		return cmdLink
	case "robocopy":
		return robocopy
	case "findstr":
		return findString
	case "icacls", "cacls", "takeown", "attrib":
		return windowsPermit
	}
	return nil
}

// cmdPaths returns the arguments that are not switches.
func cmdPaths(in *invocation) (paths []string) {
	for _, arg := range in.cmd.Args[1:] {
		if !batch.IsSwitch(arg) && !strings.HasPrefix(arg, "-") && !likeAny("/exclude:*", arg) {
			paths = append(paths, everyFile(pathname.FromWindows(arg)))
		}
	}
	return paths
}

// everyFile rewrites *.*, which on Windows also matches names with no dot.
func everyFile(p string) string {
	if path.Base(p) == "*.*" {
		return strings.TrimSuffix(p, ".*")
	}
	return p
}

func cmdDelete(in *invocation) {
	deep := likeAny("/s", in.cmd.Args...)
	if in.traits.readOnly = likeAny("/?", in.cmd.Args...); in.traits.readOnly {
		return
	}
	for _, p := range cmdPaths(in) {
		folder, name := path.Split(p)
		switch {
		case in.cmd.name == "rd" && !deep:
			in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
		case in.cmd.name == "rd" || deep && (name == "*" || name == "" || in.disk().isDir(p)):
			in.delete(p, true)
		case in.disk().isDir(p):
			in.delete(strings.TrimSuffix(p, "/")+"/*", false)
		case deep && !gap.In(p): // the name is looked for in every folder below
			in.delete(p, false)
			in.delete(folder+"**/"+name, false)
		default:
			in.delete(p, deep)
		}
	}
	in.out.print("")
}

// cmdList prints wildcards for what it would list, for a for command to go through.
func cmdList(in *invocation) {
	in.traits.readOnly = true
	paths, deep := cmdPaths(in), likeAny("/s", in.cmd.Args...)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, p := range paths {
		in.onPath(p, effect.Effect{Kind: effect.List, Tree: deep})
		folder, name := path.Split(p)
		if in.disk().isDir(p) && (!deep || !likeAny("/ad|/a:d", in.cmd.Args...) || folder != "" || name == ".") {
			folder, name = p+"/", "*"
		}
		if deep {
			folder += "**/"
		}
		in.out.print(folder + name + "\n")
	}
}

func cmdCopy(in *invocation) {
	paths := cmdPaths(in)
	if len(paths) == 1 {
		paths = append(paths, ".")
	}
	switch last := len(paths) - 1; {
	case last < 1 || in.cmd.name == "xcopy" && likeAny("/l", in.cmd.Args...):
	case in.cmd.name == "ren":
		asUnix(in, move, "-n", "--", paths[0], path.Join(path.Dir(paths[0]), paths[1]))
	case in.cmd.name == "move":
		asUnix(in, move, append([]string{"--"}, paths...)...)
	case strings.EqualFold(paths[0], "nul"):
		in.write(paths[last], "")
	default:
		asUnix(in, copyFiles, slices.Concat([]string{"--"}, strings.FieldsFunc(strings.Join(paths[:last], "+"), func(r rune) bool { return r == '+' }), paths[last:])...)
	}
}

// asUnix describes the invocation as the Unix program that does the same with args.
func asUnix(in *invocation, describe func(*invocation), args ...string) {
	twin := in.fork()
	twin.cmd.readAs(slices.Concat(in.cmd.Args[:1], args))
	describe(twin)
}

func cmdLink(in *invocation) {
	if paths := cmdPaths(in); len(paths) == 2 {
		asUnix(in, link, "-sr", "--", paths[1], paths[0])
	}
}

func robocopy(in *invocation) {
	if len(in.cmd.Args) < 3 || likeAny("/l|/?", in.cmd.Args...) {
		in.traits.readOnly = true
		return
	}
	from, to := pathname.FromWindows(in.cmd.Args[1]), pathname.FromWindows(in.cmd.Args[2])
	if likeAny("/mir|/purge", in.cmd.Args[3:]...) && (in.disk().exists(to) || !pathname.Within(in.cmd.Dir, pathname.Clean(in.disk().abs(to)))) {
		in.delete(strings.TrimSuffix(to, "/")+"/", true)
	}
	if likeAny("/mov|/move", in.cmd.Args[3:]...) {
		in.onPath(from, effect.Effect{Kind: effect.Move, Tree: true})
		in.noteMove(to, from)
	}
	in.onPath(to, effect.Effect{Kind: effect.Write})
	pack(in, to, in.readTree(from), []string{from})
	in.out.print("")
}

func findString(in *invocation) {
	args := in.cmd.parseWindows("")
	patterns, paths := args.Values("/c"), args.Words()
	if len(patterns) == 0 && len(paths) > 0 {
		patterns, paths = strings.Fields(paths[0]), paths[1:]
	}
	var options []string
	for _, pair := range [][2]string{{"/i", "-i"}, {"/v", "-v"}, {"/m", "-l"}} {
		if args.Has(pair[0]) {
			options = append(options, pair[1])
		}
	}
	searchFiles(in, options, patterns, paths)
}

// searchFiles describes a search as grep. A wildcard for all that a folder holds is a search of that folder.
func searchFiles(in *invocation, options, patterns, paths []string) {
	for _, pattern := range patterns {
		options = append(options, "-e", pattern)
	}
	options = append(options, "-r", "--")
	for _, p := range paths {
		if p = everyFile(pathname.FromWindows(p)); strings.Trim(path.Base(p), "?*") == "" {
			p = path.Dir(p)
		}
		options = append(options, strings.TrimSuffix(p, "/**"))
	}
	if len(paths) == 0 {
		options = slices.Delete(options, len(options)-2, len(options))
	}
	asUnix(in, func(in *invocation) {
		in.cmd.name = "grep"
		grep(in)
	}, options...)
}

func windowsPermit(in *invocation) {
	args := in.cmd.parseWindows("/f /d")
	p := cmp.Or(args.Value("/f"), args.Word(0))
	if in.cmd.name == "attrib" {
		p = args.Word(len(args.Operands) - 1)
	}
	changes := in.cmd.name == "takeown" || likeAny("/grant*|/deny|/remove*|/reset|/setowner|/inheritance*|/restore|/g|/p|/r|+*|-*", in.cmd.Args[1:]...)
	if in.traits.readOnly = !changes; !changes {
		return
	}
	p = everyFile(pathname.FromWindows(p))
	e := effect.Effect{Kind: effect.Permit, Tree: args.Has("/t /s") || in.cmd.name == "takeown" && args.Has("/r")}
	secret, isSecret := in.disk().secret(p, false)
	if opens := args.Has("/grant /g") && likeAny("everyone:*|users:*|*s-1-1-0:*", args.Words()...); isSecret && opens {
		e.Level, e.Does = effect.Risky, "lets every user read the secret "+secret+" at"
	} else {
		e.Bare = isSecret && !args.Has("/deny")
	}
	in.onPath(p, e)
}
