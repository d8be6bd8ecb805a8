package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
)

// This file follows the new files that a call gives to git, since git cannot be asked about them yet.

// An addition is one git add of the call's.
type addition struct {
	taken      pathspecs
	unstaged   []pathspecs  // what later commands leave of it
	ignores    *ignoreFiles // nil if it takes ignored files too
	guessed    bool         // its paths cannot be worked out
	intentOnly bool         // the files stay unstaged
	committed  bool
}

func (a addition) takes(file string) bool {
	isUnstaged := func(left pathspecs) bool { return !left.maySelect(file) }
	return a.taken.maySelect(file) && !slices.ContainsFunc(a.unstaged, isUnstaged) && !a.ignores.cover(file)
}

func (g *gitCommand) noteAddition(args argv.Args) {
	namesFiles := len(args.Operands) > 0 || args.Has("-A --all --pathspec-from-file")
	if !namesFiles || args.Has("-p --patch --renormalize --refresh") {
		return
	}
	a := addition{taken: g.pathspecs(args.Words()), intentOnly: args.Has("-N --intent-to-add")}
	a.guessed = slices.ContainsFunc(args.Words(), gap.In) || args.Has("--pathspec-from-file")
	if !args.Has("-f --force") {
		a.ignores = g.ignoreFilesNow()
	}
	g.repo.added = append(g.repo.added, a)
}

// noteUnstaged takes paths out of what the call has added. With none, all goes.
func (g *gitCommand) noteUnstaged(paths []string) {
	if len(paths) == 0 {
		g.repo.added = slices.DeleteFunc(g.repo.added, func(a addition) bool { return !a.committed })
		return
	}
	var rest []string
	for _, p := range paths {
		rest = append(rest, ":!"+p)
	}
	for i := range g.repo.added {
		if a := &g.repo.added[i]; !a.committed {
			a.unstaged = append(a.unstaged, g.pathspecs(rest))
		}
	}
}

// commitsAdded notes what a commit takes. In a repository that the call itself makes, it also looks there for secrets.
func (g *gitCommand) commitsAdded(args argv.Args) {
	takes := func(a addition) bool { return !a.committed && (!a.intentOnly || args.Has("-a --all")) }
	if g.repo.isNew {
		g.findAdded(takes, g.pathspecs(args.Words()), func(file string) bool {
			found := hasCredential(file, g.addedText(file))
			if found {
				g.in.change(effect.Risky, "commit-secret", "commits a secret in "+g.in.shortName(file), "Take it out of the file, or have git ignore that.")
			}
			return found
		})
	}
	for i, a := range g.repo.added {
		g.repo.added[i].committed = a.committed || takes(a) && len(args.Operands) == 0
	}
}

func (g *gitCommand) addedText(file string) string {
	text, written := g.in.disk().written(file)
	if !written && !isMedia(file) {
		text, _ = g.in.call.machine.ReadFile(file)
	}
	return text
}

// showsAdded reads the files that a patch shows whole, because the call has just added them.
func (g *gitCommand) showsAdded(args argv.Args, revisions []string, shown pathspecs) {
	kinds := args.Value("--diff-filter") // capitals choose, and small letters leave out
	if choosesOthers := kinds != strings.ToLower(kinds) && !strings.Contains(kinds, "A"); choosesOthers || strings.Contains(kinds, "a") {
		return
	}
	files := 0
	g.findAdded(func(a addition) bool { return !a.guessed && g.mayShow(a, args, revisions) }, shown, func(file string) bool {
		if files++; files <= maxScannedFiles || wellknown.Secrecy(file) != wellknown.Plain {
			g.showsFile(file)
		}
		return false
	})
	if files > maxScannedFiles { // the policy's bounds hold for the rest too
		g.in.onPath(g.repo.root, effect.Effect{Kind: effect.Read, Tree: true, Filter: g.untracked(false)})
	}
	// A guess is worth a question about a secret, but is no ground for refusing the call.
	g.findAdded(func(a addition) bool { return a.guessed && g.mayShow(a, args, revisions) }, shown, func(file string) bool {
		return g.showsCredential(file, g.addedText(file), "the new file ")
	})
}

// mayShow reports whether this command may compare a version that has the added files with one that has not.
func (g *gitCommand) mayShow(a addition, args argv.Args, revisions []string) bool {
	mayBeLatest := func(revision string) bool {
		return !strings.ContainsAny(revision, "~^") || strings.Contains(revision, "..")
	}
	switch {
	case g.sub != "diff":
		return a.committed && (len(revisions) == 0 || slices.ContainsFunc(revisions, mayBeLatest))
	case a.committed:
		return slices.ContainsFunc(revisions, func(r string) bool { return r != "HEAD" })
	case args.Has("--cached --staged"):
		return !a.intentOnly
	case len(revisions) == 0:
		return a.intentOnly
	}
	return len(revisions) == 1 && !strings.Contains(revisions[0], "..") // one commit is compared with the work tree
}

// findAdded gives found the new files that the wanted additions take and within selects, until it returns true.
func (g *gitCommand) findAdded(wanted func(addition) bool, within pathspecs, found func(file string) bool) {
	additions := slices.DeleteFunc(slices.Clone(g.repo.added), func(a addition) bool { return !wanted(a) })
	if len(additions) == 0 {
		return
	}
	if !g.repo.isNew && !g.isHere() {
		return
	}
	tree, untracked := newWorkFiles(g.in.disk(), g.repo.root), map[string]bool{}
	try := func(file string) bool {
		untracked[file] = true
		taken := within.maySelect(file) && slices.ContainsFunc(additions, func(a addition) bool { return a.takes(file) })
		return taken && tree.isLeft(file) && found(tree.spelled(file))
	}
	forced := slices.ContainsFunc(additions, func(a addition) bool { return a.ignores == nil })
	if g.in.call.machine.FirstFile(tree.root, g.untracked(forced), try) != "" {
		return
	}
	for _, file := range tree.made() {
		source := tree.beforeMoves(file)
		if isRename := source != "" && !untracked[source]; !isRename && try(file) { // a patch gives a renamed file's name alone
			return
		}
	}
}

// untracked is a filter for the files that git does not have.
func (g *gitCommand) untracked(withIgnored bool) *effect.Filter {
	switch {
	case g.repo.isNew:
		return &effect.Filter{}
	case withIgnored:
		return &effect.Filter{Git: []string{"ls-files", "--others"}}
	}
	return &effect.Filter{Git: []string{"ls-files", "--others", "--exclude-standard"}}
}
