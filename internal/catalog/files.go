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
	case "patch":
		return patchProgram
	case "apply_patch", "applypatch":
		return applyPatch
	}
	return nil
}

func remove(in *invocation) {
	args := argv.Syntax{Abbrev: true}.Parse(in.Args[1:])
	for _, p := range args.Words() {
		in.delete(p, args.Has("-r -R --recursive"))
	}
	in.print("")
}

func removeEmpty(in *invocation) {
	for _, p := range in.parse("").Words() {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
	}
}

func shred(in *invocation) {
	args := in.parse("-n --iterations -s --size --random-source")
	for _, p := range args.Words() {
		in.onPath(p, effect.Effect{Kind: effect.Write, Does: "wipes"})
		in.delete(p, args.Has("-r -R"))
	}
}

// A transfer is one source of cp, mv or ln, and where it ends up.
type transfer struct{ from, to string }

func (in *invocation) transfers(args argv.Args) []transfer {
	sources, target := args.Words(), args.Value("-t --target-directory")
	intoFolder := target != ""
	if !intoFolder {
		if len(sources) < 2 {
			return nil
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		intoFolder = !args.Has("-T --no-target-directory") &&
			(len(sources) > 1 || strings.HasSuffix(target, "/") || pathname.IsPattern(sources[0]) && !pathname.IsPattern(target) || in.isDir(target))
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
	args := in.parse(transferValues)
	for _, t := range in.transfers(args) {
		if t.to == "/dev/null" {
			in.delete(t.from, true)
			continue
		}
		in.onPath(t.from, effect.Effect{Kind: effect.Move, Tree: true})
		in.receive(t, args.Has("-n --no-clobber -b --backup"))
		in.relocate(&in.moves, in.abs(t.to), in.key(t.from))
	}
	in.print("")
}

func copyFiles(in *invocation) {
	values := transferValues
	if strings.HasSuffix(in.name, "install") {
		values += " -m --mode -o --owner -g --group"
	}
	args := in.parse(values)
	if strings.HasSuffix(in.name, "install") && args.Has("-d --directory") {
		in.makeFolders(args.Words())
		return
	}
	for _, t := range in.transfers(args) {
		in.receive(t, args.Has("-n --no-clobber"))
		if args.Has("-r -R -a --recursive --archive") && !in.exists(t.from) { // it may be a folder by then
			in.onPath(t.to, effect.Effect{Kind: effect.Edit, Tree: true, Does: "copies files to"})
		}
	}
	in.print("")
}

// receive gives a transfer's destination the content of its source.
func (in *invocation) receive(t transfer, keepsExisting bool) {
	switch {
	case in.isDir(t.from):
		in.onPath(t.to, effect.Effect{Kind: effect.Write, Tree: true})
		in.folders[in.key(t.to)] = true
		in.pack(t.to, in.readTree(t.from), []string{t.from})
	case keepsExisting && in.exists(t.to):
	case in.moved(t.to) || in.restores(t):
		in.edit(t.to)
		in.store(t.to, in.read(t.from))
	default:
		in.write(t.to, in.read(t.from))
		in.copies[in.key(t.from)] = in.key(t.to)
	}
}

// restores reports whether the destination was copied aside earlier in the call.
func (in *invocation) restores(t transfer) bool { return in.copies[in.key(t.to)] != "" }

// pack stores content made from whole folders. That a project has a .env in it
// is no reason to stop a backup, so that only counts if the result is sent on.
func (in *invocation) pack(to, content string, sources []string) {
	if slices.ContainsFunc(sources, func(p string) bool { return in.isKeys(p) }) {
		in.store(to, content)
	} else {
		in.files[in.key(to)] = content
	}
}

// isKeys reports whether p is a secret itself, or holds the home folder's keys.
func (in *invocation) isKeys(p string) bool {
	if _, ok := in.secret(p, false); ok {
		return true
	}
	name, ok := in.secret(p, true)
	return ok && !strings.HasPrefix(path.Base(name), ".env")
}

func link(in *invocation) {
	args := in.parse(transferValues)
	if len(args.Operands) == 1 && !args.Has("-t --target-directory") {
		args = argv.Syntax{}.Parse(append(slices.Clone(args.Raw), "./"))
	}
	if args.Has("-n -h --no-dereference") && len(args.Operands) == 2 && !strings.HasSuffix(args.Word(1), "/") {
		args = argv.Syntax{Values: transferValues}.Parse(append([]string{"-T"}, args.Raw...))
	}
	for _, t := range in.transfers(args) {
		at, source := in.abs(t.to), in.abs(t.from)
		if args.Has("-s --symbolic") && !args.Has("-r --relative") {
			source = in.from(path.Dir(at)).abs(t.from)
		}
		if args.Has("-f --force") && in.exists(t.to) && !in.isDir(t.to) {
			in.delete(t.to, false)
		}
		in.onPath(t.to, effect.Effect{Kind: effect.Move, Does: "puts a link at"})
		if secret, ok := in.secret(source, false); ok && !args.Has("-s --symbolic") {
			in.store(t.to, gap.New(gap.Secret, secret)) // nothing shows later that a hard link is the same file
		}
		in.relocate(&in.links, at, source)
	}
	in.print("")
}

func create(in *invocation) {
	paths := in.parse("-m --mode -d --date -r --reference -t").Words()
	if strings.HasSuffix(in.name, "mkdir") {
		in.makeFolders(paths)
		return
	}
	for _, p := range paths {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
	}
	in.print("")
}

func (in *invocation) makeFolders(paths []string) {
	for _, p := range paths {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Bare: true})
		for dir := pathname.Clean(in.abs(p)); !gap.In(dir) && !in.isDir(dir) && in.budget.Step() && !pathname.IsRoot(dir); dir = pathname.Dir(dir) {
			in.folders[in.key(dir)] = true
		}
	}
	in.print("")
}

func makeTemp(in *invocation) {
	args := in.parse("-p --suffix")
	name := in.machine.Temp() + "/tmp.XXXXXXXXXX"
	if template := args.Word(0); strings.Contains(template, "/") && !gap.In(template) {
		name = in.abs(template)
	}
	if in.remote != "" {
		name = "/tmp/tmp.XXXXXXXXXX"
	}
	if in.temps++; in.temps > 1 {
		name += strings.Repeat("X", min(in.temps, 100)-1)
	}
	if args.Has("-d --directory") {
		in.folders[in.key(name)] = true
	}
	in.print(name + "\n")
}

func truncate(in *invocation) {
	args := in.parse("-s --size -r --reference")
	for _, p := range args.Words() {
		if strings.HasPrefix(args.Value("-s --size"), "+") {
			in.edit(p)
		} else {
			in.write(p, "")
		}
	}
}

func dd(in *invocation) {
	content, target := in.Stdin, ""
	for _, arg := range in.Args[1:] {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "if":
			content = in.read(in.expandTilde(value))
		case "of":
			target = in.expandTilde(value)
		}
	}
	if in.readOnly = target == ""; in.readOnly {
		in.derive(content)
		return
	}
	if source, _ := gap.Find(content, gap.Unknown); source == "/dev/zero" || strings.HasSuffix(source, "random") {
		in.write(target, "")
	}
	in.write(target, gap.Derive(target, content))
	in.print("")
}

// expandTilde is for a path that the shell did not see as one, as in of=~/x.
func (in *invocation) expandTilde(p string) string {
	if p == "~" || strings.HasPrefix(p, "~/") {
		return in.Env("HOME") + p[1:]
	}
	return p
}

func permit(in *invocation) {
	args := in.parse("--reference --from -m -x -M -X")
	if !strings.HasSuffix(in.name, "setfacl") {
		args = in.parse("--reference --from")
	}
	paths := args.Words()
	// The mode or owner comes first, unless it looked like an option, as -x does.
	if len(paths) > 1 && !args.Has("--reference -m -x -w") {
		paths = paths[1:]
	}
	e := effect.Effect{Kind: effect.Permit, Tree: args.Has("-R --recursive")}
	for _, p := range paths {
		e.Level, e.Does = effect.Routine, ""
		if secret, ok := in.secret(p, false); ok && opensToOthers(args.Word(0)) {
			e.Level, e.Does = effect.Risky, "lets every user read the secret "+secret+" at"
		} else if ok || onlyTightens(args.Word(0)) && !e.Tree {
			e.Bare = true
		}
		in.onPath(p, e)
	}
	in.print("")
}

func opensToOthers(mode string) bool {
	if len(mode) >= 3 && strings.Trim(mode, "01234567") == "" {
		return mode[len(mode)-1] >= '4'
	}
	return strings.Contains(mode, "+") && strings.ContainsAny(mode, "ao") && strings.Contains(mode, "r")
}

func onlyTightens(mode string) bool {
	return slices.Contains([]string{"600", "700", "400", "0600", "0700", "0400", "go-rwx", "+x", "u+x"}, mode)
}
