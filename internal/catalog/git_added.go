package catalog

import (
	"slices"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// An addition is a git add of the call's. Its new files will be in patches that git cannot show yet.
type addition struct {
	paths      []string // absolute
	ignored    bool     // it takes ignored files too
	intentOnly bool     // the files stay unstaged
	committed  bool
}

func (g *gitCommand) noteAddition(args argv.Args, paths []string) {
	added := addition{ignored: args.Has("-f --force"), intentOnly: args.Has("-N --intent-to-add")}
	for _, p := range slices.DeleteFunc(slices.Clone(paths), gap.In) {
		added.paths = append(added.paths, g.in.disk().expand(p)...)
	}
	g.repo.added = append(g.repo.added, added)
}

// showsAdded finds a secret in the files that this patch shows whole, because the call has just added them.
func (g *gitCommand) showsAdded(args argv.Args, revisions, specs []string) {
	for _, added := range g.repo.added {
		paths := overlap(added.paths, g.literalPaths(specs))
		if len(paths) == 0 || !g.compares(added, args, revisions) {
			continue
		}
		listing := []string{"ls-files", "--others"}
		if !added.ignored {
			listing = append(listing, "--exclude-standard")
		}
		listing = slices.Concat(listing, []string{"--"}, paths)
		g.readsListed(listing)
		secret := g.in.secretsBelow(g.repo.root, &effect.Filter{Git: listing}, true, func(file, text string) string {
			if !g.maySelect(specs, file) {
				return ""
			}
			return text
		})
		if secret != "" {
			g.in.out.derive(secret)
		}
	}
}

// compares reports whether this command may compare a version that has the added files with one that has not.
func (g *gitCommand) compares(added addition, args argv.Args, revisions []string) bool {
	switch {
	case g.sub != "diff":
		return added.committed
	case added.committed:
		return slices.ContainsFunc(revisions, func(revision string) bool { return revision != "HEAD" })
	case args.Has("--cached --staged"):
		return !added.intentOnly
	}
	return added.intentOnly || len(revisions) > 0
}

// overlap returns what lies both in one of the paths and in one of the limits, if there are any limits.
func overlap(paths, limits []string) (both []string) {
	if len(limits) == 0 {
		return paths
	}
	for _, p := range paths {
		for _, limit := range limits {
			if p, limit := pathname.Clean(p), pathname.Clean(limit); pathname.Within(limit, p) {
				both = append(both, p)
			} else if pathname.Within(p, limit) {
				both = append(both, limit)
			}
		}
	}
	return both
}
