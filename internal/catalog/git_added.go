package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
)

// This file follows the new files that a call gives to git, since git cannot be asked about them yet.

// An addition is one git add of the call's.
type addition struct {
	taken      pathspecs
	unstaged   []pathspecs // what later commands leave of it
	ignored    bool        // it takes ignored files too
	intentOnly bool        // the files stay unstaged
	committed  bool
}

func (a addition) takes(file string) bool {
	return a.taken.maySelect(file) && !slices.ContainsFunc(a.unstaged, func(left pathspecs) bool { return !left.maySelect(file) })
}

func (g *gitCommand) noteAddition(args argv.Args) {
	if len(args.Operands) > 0 || args.Has("-A --all --pathspec-from-file") {
		g.repo.added = append(g.repo.added, addition{
			taken: g.pathspecs(args.Words()), ignored: args.Has("-f --force"), intentOnly: args.Has("-N --intent-to-add"),
		})
	}
}

// noteUnstaged takes paths out of what the call has added. With none, all goes.
func (g *gitCommand) noteUnstaged(paths []string) {
	if len(paths) == 0 {
		g.repo.added = slices.DeleteFunc(g.repo.added, func(a addition) bool { return !a.committed })
	}
	var rest []string
	for _, p := range paths {
		rest = append(rest, ":!"+p)
	}
	for i, a := range g.repo.added {
		if !a.committed {
			g.repo.added[i].unstaged = append(g.repo.added[i].unstaged, g.pathspecs(rest))
		}
	}
}

// commitsAdded notes what a commit takes. In a repository that the call itself makes, it also looks there for secrets.
func (g *gitCommand) commitsAdded(args argv.Args) {
	takes := func(a addition) bool { return !a.committed && (!a.intentOnly || args.Has("-a --all")) }
	if !g.isHere() {
		for _, file := range g.addedFiles(takes, g.pathspecs(args.Words())) {
			text, written := g.in.disk().written(file)
			if !written && !isMedia(file) {
				text, _ = g.in.call.machine.ReadFile(file)
			}
			if holdsSecret(text) || len(scan.Credentials(file, text)) > 0 {
				g.in.change(effect.Risky, "commit-secret", "commits a secret: "+g.in.shortName(file), "Take it out of the file, or have git ignore that.")
				break
			}
		}
	}
	for i, a := range g.repo.added {
		g.repo.added[i].committed = a.committed || takes(a) && len(args.Operands) == 0
	}
}

// showsAdded reads the files that a patch shows whole, because the call has just added them.
func (g *gitCommand) showsAdded(args argv.Args, revisions []string, shown pathspecs) {
	for _, file := range g.addedFiles(func(a addition) bool { return g.mayShow(a, args, revisions) }, shown) {
		g.showsFile(file)
	}
}

// mayShow reports whether this command may compare a version that has the added files with one that has not.
func (g *gitCommand) mayShow(a addition, args argv.Args, revisions []string) bool {
	isOlder := func(revision string) bool {
		return strings.ContainsAny(revision, "~^") && !strings.Contains(revision, "..")
	}
	switch {
	case g.sub != "diff":
		return a.committed && (len(revisions) == 0 || slices.ContainsFunc(revisions, func(r string) bool { return !isOlder(r) }))
	case a.committed:
		return slices.ContainsFunc(revisions, func(r string) bool { return r != "HEAD" })
	case args.Has("--cached --staged"):
		return !a.intentOnly
	case len(revisions) == 0:
		return a.intentOnly
	}
	return len(revisions) == 1 && !strings.Contains(revisions[0], "..") // one commit is compared with the work tree
}

// addedFiles returns the first of the new files that the wanted additions take, among those that within selects.
func (g *gitCommand) addedFiles(wanted func(addition) bool, within pathspecs) (files []string) {
	additions := slices.DeleteFunc(slices.Clone(g.repo.added), func(a addition) bool { return !wanted(a) })
	if len(additions) == 0 || g.in.place.remote != "" || gap.In(g.repo.root) {
		return nil
	}
	tree := newWorkFiles(g.in.disk(), g.repo.root)
	collect := func(file string) (isEnough bool) {
		takes := func(a addition) bool { return a.takes(file) && (a.ignored || !tree.isIgnored(file)) }
		if within.maySelect(file) && slices.ContainsFunc(additions, takes) && tree.isLeft(file) {
			files = append(files, tree.spelled(file))
		}
		return len(files) >= maxScannedFiles
	}
	if slices.ContainsFunc(tree.made(), collect) {
		return files
	}
	var untracked effect.Filter
	if g.isHere() {
		if untracked.Git = []string{"ls-files", "--others"}; !slices.ContainsFunc(additions, func(a addition) bool { return a.ignored }) {
			untracked.Git = append(untracked.Git, "--exclude-standard")
		}
	}
	g.in.call.machine.FirstFile(tree.root, &untracked, collect)
	return files
}
