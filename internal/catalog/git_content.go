package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
	"agentgate/internal/sys/pathname"
)

const historyValues = "-n --max-count -S -G -L -U --author --grep --since --until --after --before --skip --format --output " +
	"--committer --date --diff-filter --diff-algorithm -I --ignore-matching-lines -O"

// showsContent records which files' text a diff, a log or a blame prints.
func (g *gitCommand) showsContent() {
	args := g.options(historyValues)
	patch := args.Has("-p -u --patch -U --unified -L --patch-with-stat --patch-with-raw --stdout")
	summary := args.Has("--stat --numstat --shortstat --dirstat --compact-summary --name-only --name-status --summary --raw --check -q --quiet -s --no-patch")
	if !patch && (summary || g.sub == "log") || args.Has("--no-index") || g.in.place.remote != "" {
		return
	}
	revisions, paths, versions := g.operands(args)
	for _, version := range versions {
		g.showsVersion(version)
	}
	if len(versions) > 0 && len(revisions) == 0 {
		return
	}
	for _, p := range paths {
		if !g.in.disk().isDir(p) && !pathname.IsPattern(p) && !strings.HasPrefix(p, ":") {
			g.showsFile(p)
		}
	}
	if g.sub == "blame" || g.sub == "cat-file" {
		return
	}
	paths = slices.DeleteFunc(paths, gap.In)
	listing := g.listing(args, revisions, paths)
	if !gap.In(strings.Join(g.words, "")) {
		g.in.onPath(g.repo.root, effect.Effect{Kind: effect.Read, Tree: true, Filter: &effect.Filter{Git: listing}})
	}
	if args.Has("-L") {
		return
	}
	shown := g.pathspecs(paths)
	if g.isHere() && !g.repo.isNew {
		g.showsPatch(args, listing, shown)
	}
	g.showsAdded(args, revisions, shown)
}

// listing returns the arguments of a git command that shows now what this one will show when its turn comes.
func (g *gitCommand) listing(args argv.Args, revisions, paths []string) []string {
	options := slices.DeleteFunc(g.historyOptions(args), gap.In)
	if slices.ContainsFunc(revisions, gap.In) { // HEAD stands for a commit that cannot be worked out
		revisions = []string{"HEAD"}
	}
	if len(g.repo.staging.Paths) > 0 && args.Has("--cached --staged") { // the call has yet to stage it
		options = slices.DeleteFunc(options, func(option string) bool { return option == "--cached" || option == "--staged" })
		if len(revisions) == 0 {
			revisions = []string{"HEAD"}
		}
	}
	if g.sub == "format-patch" {
		if options[0] = "log"; len(options) == 1 && len(revisions) == 1 && !strings.Contains(revisions[0], "..") {
			revisions = []string{revisions[0] + ".."}
		}
	}
	if slices.ContainsFunc(paths, pathname.IsPattern) {
		paths = nil // Gate's git takes paths literally
	}
	return slices.Concat(options, revisions, []string{"--"}, g.paths(paths))
}

// showsAs is showsContent for a command that prints what this other one would.
func (g *gitCommand) showsAs(sub string, words ...string) {
	other := *g
	other.sub, other.words = sub, words
	other.showsContent()
}

// showsAsked is showsContent for the commands that print a patch only if they are asked to.
func (g *gitCommand) showsAsked() {
	args := g.options(historyValues)
	switch patch, verbose := args.Has("-p -u --patch"), len(args.Find("-v --verbose")); {
	case g.sub == "status" && verbose > 1:
		g.showsAs("diff", "HEAD")
	case g.sub == "status" && verbose == 1:
		g.showsAs("diff", "--cached")
	case g.sub == "status" || !patch:
	case g.sub == "stash" && g.repo.attempted[stashed]:
		g.showsAs("diff", "HEAD")
	case g.sub == "stash":
		stash := cmp.Or(args.Word(1), "0")
		if strings.Trim(stash, "0123456789") == "" {
			stash = "stash@{" + stash + "}"
		}
		g.showsAs("diff", stash+"^", stash)
	case g.sub == "whatchanged":
		g.showsAs("log", g.words...)
	case g.sub == "diff-tree" && len(args.Operands) == 1:
		g.showsAs("show", g.words...)
	default:
		g.showsAs("diff", g.words...)
	}
}

// operands sorts those of such a command. A version is a file in a commit, as in HEAD:README.md.
func (g *gitCommand) operands(args argv.Args) (revisions, paths, versions []string) {
	for _, operand := range args.Operands {
		_, file, inCommit := strings.Cut(operand.Text, ":")
		_, excludes := excluded(operand.Text)
		switch afterDashes := args.Dashes >= 0 && operand.At > args.Dashes; {
		case afterDashes, excludes, g.in.disk().exists(operand.Text), strings.Contains(operand.Text, "*"):
			paths = append(paths, operand.Text)
		case inCommit && file != "":
			versions = append(versions, operand.Text)
		default:
			revisions = append(revisions, operand.Text)
		}
	}
	return revisions, paths, versions
}

// showsVersion looks at the file as the commit has it. If there is no such commit yet, the work tree's stands for it.
func (g *gitCommand) showsVersion(version string) {
	commit, file, _ := strings.Cut(version, ":")
	file = g.in.disk().abs(g.inCommit(file))
	_, isSecret := g.in.disk().secret(file, false)
	text := ""
	if name, inside := pathname.Rel(g.repo.root, pathname.Clean(file)); inside && !isSecret && g.isHere() && !gap.In(version) {
		text = g.in.call.machine.GitPatch(g.repo.root, []string{"show", commit + ":" + name})
	}
	if text == "" {
		g.showsFile(file)
		return
	}
	g.in.onPath(file, effect.Effect{Kind: effect.Read})
	g.showsCredential(file, text, "a committed version of ")
}

// showsPatch finds a credential among the lines of a patch, whichever file it is in.
func (g *gitCommand) showsPatch(args argv.Args, listing []string, shown pathspecs) {
	for _, name := range []string{"-S", "-G"} {
		if text := args.Value(name); text != "" && !args.Has("--pickaxe-all --pickaxe-regex -i") {
			listing = slices.Insert(slices.Clone(listing), 1, name+text)
		}
	}
	for section := range strings.SplitSeq("\n"+g.in.call.machine.GitPatch(g.repo.root, listing), "\ndiff --") {
		header, hunks, _ := strings.Cut(section, "\n@@")
		var text strings.Builder
		for line := range strings.Lines(hunks) {
			text.WriteString(line[1:]) // without the mark for added or removed
		}
		if file := g.repo.root + "/" + patchedFile(header); shown.maySelect(file) && g.showsCredential(file, text.String(), "the changes to ") {
			return
		}
	}
}

func (g *gitCommand) showsCredential(file, text, what string) (found bool) {
	if len(scan.Credentials(file, text)) == 0 {
		return false
	}
	name := g.in.shortName(file)
	g.in.out.derive(g.in.call.secrets.hide(what+name, secretLine{file: name, byContent: true}))
	return true
}

// patchedFile returns the name in the header of one file's changes.
func patchedFile(header string) (name string) {
	for line := range strings.Lines(header) {
		if mark, rest, _ := strings.Cut(line, " "); (mark == "---" || mark == "+++") && !strings.HasPrefix(rest, "/dev/null") {
			name = strings.Trim(rest, "\"\t\n")
		}
	}
	return name
}

// historyOptions returns the subcommand, and those of its options that choose commits and can do nothing else.
func (g *gitCommand) historyOptions(args argv.Args) []string {
	options := []string{g.sub}
	for _, arg := range g.words {
		isCount := len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "0123456789") == ""
		if isCount || slices.Contains([]string{"--cached", "--staged", "--all"}, arg) {
			options = append(options, arg)
		}
	}
	for _, name := range []string{"--since", "--until", "--after", "--before", "--skip", "--author", "--grep"} {
		for _, value := range args.Values(name) {
			options = append(options, name+"="+value)
		}
	}
	if count := args.Value("-n --max-count"); count != "" {
		options = append(options, "--max-count="+count)
	}
	return options
}

// inCommit places the path of COMMIT:PATH, which starts at the repository's top unless it starts with a dot.
func (g *gitCommand) inCommit(file string) string {
	if strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") {
		return file
	}
	return g.repo.root + "/" + file
}

// showsFile takes the file in the work tree to stand for its other versions.
func (g *gitCommand) showsFile(p string) {
	if text := g.in.read(p); holdsSecret(text) {
		g.in.out.derive(text)
	}
}

// writtenSecrets returns the files in the repository that the call has put a credential in.
func (g *gitCommand) writtenSecrets() (files []string) {
	for _, file := range slices.Sorted(maps.Keys(g.in.call.overlay.files)) {
		text := g.in.call.overlay.files[file]
		// What is added to a file follows its old text, whose lines are not this call's doing.
		old, _ := g.in.call.machine.ReadFile(file)
		if text = strings.TrimPrefix(text, old); pathname.IsAbs(file) && hasCredential(file, text) {
			files = append(files, file)
		}
	}
	return files
}

// hasCredential reports whether a file's text has a secret, be it hidden in a gap or written out.
func hasCredential(file, text string) bool {
	return holdsSecret(text) || len(scan.Credentials(file, text)) > 0
}
