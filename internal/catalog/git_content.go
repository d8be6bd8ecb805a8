package catalog

import (
	"maps"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
	"agentgate/internal/sys/pathname"
)

const historyValues = "-n --max-count -S -G -L -U --author --grep --since --until --after --before --skip --format --output"

// showsContent records which files' text a diff, a log or a blame prints.
func (g *gitCommand) showsContent() {
	args := g.options(historyValues)
	patch := args.Has("-p -u --patch -U --unified -L")
	summary := args.Has("--stat --numstat --shortstat --name-only --name-status --summary --raw --check --quiet -s --no-patch")
	if !patch && (summary || g.sub == "log") || args.Has("--no-index") || g.in.place.remote != "" {
		return
	}
	var revisions, paths []string
	for _, operand := range args.Operands {
		_, file, inCommit := strings.Cut(operand.Text, ":")
		switch afterDashes := args.Dashes >= 0 && operand.At > args.Dashes; {
		case afterDashes || g.in.disk().exists(operand.Text):
			paths = append(paths, operand.Text)
		case inCommit && file != "":
			g.showsFile(g.inCommit(file))
			return
		default:
			revisions = append(revisions, operand.Text)
		}
	}
	for _, p := range paths {
		if !g.in.disk().isDir(p) && !pathname.IsPattern(p) {
			g.showsFile(p)
		}
	}
	if g.sub != "blame" && g.sub != "cat-file" && !gap.In(strings.Join(g.words, "")) {
		if slices.ContainsFunc(paths, pathname.IsPattern) {
			paths = nil // Gate's git takes paths literally
		}
		listing := slices.Concat(g.historyOptions(args), revisions, []string{"--"}, g.paths(paths))
		g.in.onPath(g.repo.root, effect.Effect{Kind: effect.Read, Tree: true, Filter: &effect.Filter{Git: listing}})
		if g.isHere() && !args.Has("-L") {
			g.showsPatch(args, listing)
		}
	}
}

// showsPatch finds a credential among the lines of a patch, whichever file it is in.
func (g *gitCommand) showsPatch(args argv.Args, listing []string) {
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
		if file := g.repo.root + "/" + patchedFile(header); len(scan.Credentials(file, text.String())) > 0 {
			name := g.in.shortName(file)
			g.in.out.derive(g.in.call.secrets.hide("the changes to "+name, secretLine{file: name, byContent: true}))
			return
		}
	}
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
		if text = strings.TrimPrefix(text, old); pathname.IsAbs(file) && (holdsSecret(text) || len(scan.Credentials(file, text)) > 0) {
			files = append(files, file)
		}
	}
	return files
}
