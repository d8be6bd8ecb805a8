package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

func fileProgram(name string) func(*invocation) {
	switch name {
	case "rm", "unlink":
		return remove
	case "rmdir":
		return removeEmpty
	case "shred", "srm", "wipe":
		return shred
	case "mv":
		return move
	case "rename", "prename", "file-rename", "perl-rename":
		return rename
	case "cp", "install":
		return copyFiles
	case "ln":
		return link
	case "mkdir", "touch":
		return create
	case "mktemp":
		return makeTemp
	case "truncate":
		return truncate
	case "dd":
		return dd
	case "chmod", "chown", "chgrp", "chattr", "setfacl":
		return permit
	case "find":
		return find
	case "fd", "fdfind":
		return fd
	case "tar", "bsdtar":
		return tar
	case "zip":
		return zip
	case "unzip", "7z", "7za", "7zz":
		return unpack
	case "patch":
		return patchProgram
	case "apply_patch", "applypatch":
		return applyPatch
	}
	return nil
}

func remove(in *invocation) {
	args := argv.Syntax{Abbrev: true}.Parse(in.cmd.Args[1:])
	for _, p := range args.Words() {
		in.delete(p, args.Has("-r -R --recursive"))
	}
	in.out.print("")
}

func removeEmpty(in *invocation) {
	in.traits.erases = true
	for _, p := range in.cmd.parse("").Words() {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
	}
}

func shred(in *invocation) {
	args := in.cmd.parse("-n --iterations -s --size --random-source")
	for _, p := range args.Words() {
		in.onPath(p, effect.Effect{Kind: effect.Write, Wipes: true, Does: "wipes"})
		in.delete(p, args.Has("-r -R"))
	}
}

// A transfer is one source of cp, mv or ln, and where it ends up.
type transfer struct{ from, to string }

func transfers(in *invocation, args argv.Args) []transfer {
	sources, target := args.Words(), args.Value("-t --target-directory")
	intoFolder := target != ""
	if !intoFolder {
		if len(sources) < 2 {
			return nil
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		intoFolder = !args.Has("-T --no-target-directory") &&
			(len(sources) > 1 || strings.HasSuffix(target, "/") || pathname.IsPattern(sources[0]) && !pathname.IsPattern(target) || in.disk().isDir(target))
	}
	transfers := make([]transfer, len(sources))
	for i, source := range sources {
		transfers[i] = transfer{source, target}
		if intoFolder && target != "/dev/null" {
			transfers[i].to = strings.TrimSuffix(target, "/") + "/" + path.Base(source)
		}
	}
	return transfers
}

const transferValues = "-t --target-directory -S --suffix"

func move(in *invocation) {
	args := in.cmd.parse(transferValues)
	for _, t := range transfers(in, args) {
		if t.to == "/dev/null" {
			in.delete(t.from, true)
			continue
		}
		moveOne(in, t, args.Has("-n --no-clobber -b --backup"))
	}
	in.out.print("")
}

func moveOne(in *invocation, t transfer, keepsExisting bool) {
	in.onPath(t.from, effect.Effect{Kind: effect.Move, Tree: true})
	if !keepsExisting && !slices.Contains(in.cmd.Args, "-i") {
		collides(in, t)
	}
	receive(in, t, keepsExisting)
	in.noteMove(t.to, t.from)
}

func copyFiles(in *invocation) {
	values := transferValues
	if strings.HasSuffix(in.cmd.name, "install") {
		values += " -m --mode -o --owner -g --group"
	}
	args := in.cmd.parse(values)
	if strings.HasSuffix(in.cmd.name, "install") && args.Has("-d --directory") {
		makeFolders(in, args.Words())
		return
	}
	for _, t := range transfers(in, args) {
		receive(in, t, args.Has("-n --no-clobber"))
		if args.Has("-r -R -a --recursive --archive") && !args.Has("-n --no-clobber") {
			mergeFolders(in, t)
		}
		if args.Has("-r -R -a --recursive --archive") && !in.disk().exists(t.from) { // it may be a folder by then
			in.onPath(t.to, effect.Effect{Kind: effect.Edit, Tree: true, Does: "copies files to"})
		}
	}
	in.out.print("")
}

// mergeFolders records that each folder which a wildcard matches is copied over the one of the same name.
func mergeFolders(in *invocation, t transfer) {
	if !pathname.IsPattern(path.Base(t.from)) || gap.In(t.from) || in.place.remote != "" {
		return
	}
	for _, match := range in.call.machine.Glob(in.disk().abs(t.from)) {
		if to := path.Dir(t.to) + "/" + path.Base(match); in.disk().isDir(match) && in.disk().isDir(to) {
			in.onPath(to, effect.Effect{Kind: effect.Write, Tree: true})
		}
	}
}

// receive gives a transfer's destination the content of its source.
func receive(in *invocation, t transfer, keepsExisting bool) {
	switch {
	case in.disk().isDir(t.from):
		in.onPath(t.to, effect.Effect{Kind: effect.Write, Tree: true})
		in.disk().putFolder(t.to)
		pack(in, t.to, in.readTree(t.from), []string{t.from})
	case keepsExisting && in.disk().exists(t.to):
	case in.isKept(t.to) || in.putsBack(t.to, t.from):
		in.edit(t.to)
		in.store(t.to, in.read(t.from))
		isBack := func(only relocation) bool { return only == relocation{in.disk().key(t.from), in.disk().key(t.to)} }
		in.call.overlay.onlyCopies = slices.DeleteFunc(in.call.overlay.onlyCopies, isBack)
	default:
		in.write(t.to, in.read(t.from))
		in.noteCopy(t.to, t.from)
	}
}

// pack stores content made from whole folders. That a project has a .env in it
// is no reason to stop a backup, so that only counts if the result is sent on.
func pack(in *invocation, to, content string, sources []string) {
	if slices.ContainsFunc(sources, func(p string) bool { return in.disk().isKeys(p) }) {
		in.store(to, content)
	} else {
		in.disk().put(to, content)
	}
}

func link(in *invocation) {
	args := in.cmd.parse(transferValues)
	if len(args.Operands) == 1 && !args.Has("-t --target-directory") {
		args = argv.Syntax{}.Parse(append(slices.Clone(args.Raw), "./"))
	}
	if args.Has("-n -h --no-dereference") && len(args.Operands) == 2 && !strings.HasSuffix(args.Word(1), "/") {
		args = argv.Syntax{Values: transferValues}.Parse(append([]string{"-T"}, args.Raw...))
	}
	for _, t := range transfers(in, args) {
		at, source := in.disk().abs(t.to), in.disk().abs(t.from)
		if args.Has("-s --symbolic") && !args.Has("-r --relative") {
			source = in.from(path.Dir(at)).disk().abs(t.from)
		}
		if args.Has("-f --force") && in.disk().exists(t.to) && !in.disk().isDir(t.to) {
			in.delete(t.to, false)
		}
		in.onPath(t.to, effect.Effect{Kind: effect.Move, Does: "puts a link at"})
		if secret, ok := in.disk().secret(source, false); ok && !args.Has("-s --symbolic") {
			in.store(t.to, gap.New(gap.Secret, secret)) // nothing shows later that a hard link is the same file
		}
		in.noteLink(at, source)
	}
	in.out.print("")
}

func create(in *invocation) {
	paths := in.cmd.parse("-m --mode -d --date -r --reference -t").Words()
	if strings.HasSuffix(in.cmd.name, "mkdir") {
		makeFolders(in, paths)
		return
	}
	for _, p := range paths {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
	}
	in.out.print("")
}

func makeFolders(in *invocation, paths []string) {
	for _, p := range paths {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
		for dir := pathname.Clean(in.disk().abs(p)); !gap.In(dir) && !in.disk().isDir(dir) && in.call.budget.Step() && !pathname.IsRoot(dir); dir = pathname.Dir(dir) {
			in.disk().putFolder(dir)
		}
	}
	in.out.print("")
}

func makeTemp(in *invocation) {
	args := in.cmd.parse("-p --suffix")
	name := in.call.machine.Temp() + "/tmp.XXXXXXXXXX"
	if template := args.Word(0); strings.Contains(template, "/") && !gap.In(template) {
		name = in.disk().abs(template)
	}
	if in.place.remote != "" {
		name = "/tmp/tmp.XXXXXXXXXX"
	}
	name = in.call.overlay.freshName(name)
	if args.Has("-d --directory") {
		in.disk().putFolder(name)
	}
	in.out.print(name + "\n")
}

func truncate(in *invocation) {
	in.traits.erases = true
	args := in.cmd.parse("-s --size -r --reference")
	for _, p := range args.Words() {
		if strings.HasPrefix(args.Value("-s --size"), "+") {
			in.edit(p)
		} else {
			in.write(p, "")
		}
	}
}

func dd(in *invocation) {
	in.traits.erases = true
	content, target := in.cmd.Stdin, ""
	for _, arg := range in.cmd.Args[1:] {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "if":
			content = in.read(in.cmd.expandTilde(value))
		case "of":
			target = in.cmd.expandTilde(value)
		}
	}
	if in.traits.readOnly = target == ""; in.traits.readOnly {
		in.out.derive(content)
		return
	}
	if source, _ := gap.Find(content, gap.Unknown); source == "/dev/zero" || strings.HasSuffix(source, "random") {
		in.write(target, "")
	}
	in.write(target, gap.Derive(target, content))
	in.out.print("")
}

func permit(in *invocation) {
	args := in.cmd.parse("--reference --from -m -x -M -X")
	if !strings.HasSuffix(in.cmd.name, "setfacl") {
		args = in.cmd.parse("--reference --from")
	}
	paths := args.Words()
	// The mode or owner comes first, unless it looked like an option, as -x does.
	if len(paths) > 1 && !args.Has("--reference -m -x -w") {
		paths = paths[1:]
	}
	e := effect.Effect{Kind: effect.Permit, Tree: args.Has("-R --recursive")}
	for _, p := range paths {
		e.Level, e.Does = effect.Routine, ""
		if secret, ok := in.disk().secret(p, false); ok && opensToOthers(args.Word(0), args.Word(1)) {
			e.Level, e.Does = effect.Risky, "lets every user read the secret "+secret+" at"
		} else if ok || onlyTightens(args.Word(0)) && !e.Tree {
			e.Bare = true
		}
		in.onPath(p, e)
	}
	in.out.print("")
}

func opensToOthers(mode, next string) bool {
	if strings.HasPrefix(mode, "+a") && strings.Contains(next, " allow ") { // an access control entry of macOS
		return true
	}
	if len(mode) >= 3 && strings.Trim(mode, "01234567") == "" {
		return mode[len(mode)-1] >= '4'
	}
	return strings.Contains(mode, "+") && strings.ContainsAny(mode, "ao") && strings.Contains(mode, "r")
}

func onlyTightens(mode string) bool {
	return slices.Contains([]string{"600", "700", "400", "0600", "0700", "0400", "go-rwx", "+x", "u+x"}, mode)
}
