package catalog

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/patch"
)

func tar(in *invocation) {
	words := slices.Clone(in.cmd.Args[1:])
	if len(words) > 0 && !strings.HasPrefix(words[0], "-") { // tar czf
		words[0] = "-" + strings.ReplaceAll(words[0], "f", "")
		if strings.Contains(in.cmd.Args[1], "f") {
			words = slices.Insert(words, 1, "-f")
		}
	}
	const helpers = "-I --use-compress-program --rsh-command -F --info-script --new-volume-script"
	args := argv.Syntax{Values: helpers + " --checkpoint-action -f --file -C --directory --exclude -X --exclude-from -T --files-from " +
		"--strip-components --transform --to-command"}.Parse(words)
	in.helper(args.Values(helpers)...)
	in.show(in.helper(after("exec=", args.Values("--checkpoint-action")...)...))
	archive, inside := args.Value("-f --file"), in.from(args.Value("-C --directory"))
	if archive == "" {
		archive = "-"
	}
	switch {
	case args.Has("-c --create -r --append -u --update"):
		sources := make([]string, len(args.Operands))
		for i, p := range args.Words() {
			sources[i] = inside.disk().abs(p)
		}
		packArchive(in, archive, sources, args.Values("--exclude"), args.Has("--remove-files"))
	case args.Has("-O --to-stdout"):
		in.out.derive(in.read(archive))
	case args.Has("-x --extract --get"):
		content := in.read(archive)
		unpacksCommit(inside, content)
		if host, ok := gap.Find(content, gap.Download); ok {
			in.call.overlay.unpacked.add(inside.cmd.Dir, host)
		}
		if code := args.Value("--to-command"); code != "" {
			in.shell(code)
		}
		unpacks := effect.Effect{Kind: effect.Edit, Does: "unpacks an archive into"}
		if !args.Has("-k --keep-old-files --skip-old-files") {
			unpacks.Unpacks = archiveAt(in, archive, args.Has("--transform"))
			unpacks.Unpacks.Strip, _ = strconv.Atoi(args.Value("--strip-components"))
		}
		inside.onPath(".", unpacks)
	default:
		in.traits.readOnly = true
		in.read(archive)
	}
}

// archiveAt describes the archive p. Its file says nothing if the call makes it, or gives its members other names.
func archiveAt(in *invocation, p string, renames bool) *effect.Archive {
	if _, made := in.disk().written(p); made || renames || p == "-" {
		return &effect.Archive{}
	}
	return &effect.Archive{Path: in.disk().abs(p)}
}

// unpack describes how unzip and 7-Zip replace files. Their entries say the rest.
func unpack(in *invocation) {
	args := in.cmd.parse("-d -P -x")
	archive, into, flattens, spares := args.Word(0), args.Value("-d"), args.Has("-j"), args.Has("-n")
	if in.cmd.name != "unzip" {
		args = argv.Syntax{Optional: "-o -p -a -x -i -t"}.Parse(in.cmd.Args[1:])
		archive, into, flattens, spares = args.Word(1), args.Value("-o"), args.Word(0) == "e", args.Word(0) != "e" && args.Word(0) != "x"
	}
	inside := in.from(into)
	if _, inRepo := in.call.machine.GitRoot(inside.cmd.Dir); inRepo && !spares && !in.traits.readOnly && in.place.remote == "" && !gap.In(inside.cmd.Dir) {
		inside.onPath(".", effect.Effect{Kind: effect.Edit, Does: "unpacks an archive into", Unpacks: archiveAt(in, archive, flattens)})
	}
}

func zip(in *invocation) {
	const tester = "-TT --unzip-command"
	in.helper(argv.Syntax{Style: argv.Long, Values: tester}.Parse(in.cmd.Args[1:]).Values(tester)...)
	excluded := slices.IndexFunc(in.cmd.Args, func(arg string) bool { return arg == "-x" || arg == "--exclude" })
	if excluded < 0 {
		excluded = len(in.cmd.Args)
	}
	args := argv.Syntax{Values: "-P --password -b -n -t"}.Parse(in.cmd.Args[1:excluded])
	if words := args.Words(); len(words) > 1 {
		packArchive(in, words[0], words[1:], in.cmd.Args[excluded:], args.Has("-m --move"))
	}
}

// packArchive packs sources into a file, or with "-" onto standard output.
func packArchive(in *invocation, to string, sources, excluded []string, removes bool) {
	content := gap.Derive(to, treeContents(in, sources, excluded)...)
	if to == "-" {
		in.out.print(content)
	} else {
		in.onPath(to, effect.Effect{Kind: effect.Write})
		pack(in, to, content, sources)
		in.out.print("")
	}
	for _, p := range sources {
		if removes {
			in.onPath(p, effect.Effect{Kind: effect.Move, Tree: true})
			in.noteMove(to, p)
		}
	}
}

// treeContents reads whole folders, leaving out a secret that a pattern excludes.
func treeContents(in *invocation, sources, excluded []string) []string {
	var texts []string
	for _, p := range sources {
		texts = append(texts, in.packed(p, excluded))
	}
	return texts
}

func nameMatches(pattern, p string) bool {
	matched, _ := path.Match(pattern, path.Base(p))
	return matched && pattern != "*"
}

func applyPatch(in *invocation) {
	for _, change := range patch.Parse(strings.Join(append(in.cmd.Args[1:len(in.cmd.Args):len(in.cmd.Args)], in.cmd.Stdin), "\n")) {
		switch change.Op {
		case patch.Add:
			in.write(change.Path, change.Added+"\n")
		case patch.Delete:
			in.delete(change.Path, false)
		default:
			in.edit(change.Path)
			writesMask(in, change.Path, change.Added)
		}
		if change.MoveTo != "" {
			in.onPath(change.Path, effect.Effect{Kind: effect.Move})
			in.overwrite(change.MoveTo)
		}
	}
}
