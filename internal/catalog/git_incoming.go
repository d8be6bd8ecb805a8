package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// Git refuses to lose work to the files that it brings into the work tree without force.
// But it replaces an ignored file without a word.

// bringsIn records that a commit's files come in, or with op.Changes only some of them.
func (g *gitCommand) bringsIn(commit string, op effect.GitOp) {
	isRevision := func(text string) bool { return !gap.In(text) && !strings.HasPrefix(text, "-") }
	if isRevision(commit) && isRevision(op.Changes) && !slices.Contains(g.words, "--no-overwrite-ignore") && g.isHere() {
		op.Action, op.Unforced, op.Refs, op.Kept = effect.Overwrite, true, []string{commit}, g.in.movedAway()
		g.op(op)
	}
}

// movesTo is for a command that checks a commit out.
func (g *gitCommand) movesTo(commit string) {
	for _, ref := range source(commit) {
		g.bringsIn(ref, effect.GitOp{})
	}
}

// merges is for what a commit has added since it parted from HEAD.
func (g *gitCommand) merges(commit string) {
	for _, ref := range source(commit) {
		g.bringsIn(ref, effect.GitOp{Changes: "HEAD..." + ref})
	}
}

// replays is for commits that are applied one by one, or by git revert taken back.
func (g *gitCommand) replays(commits string) {
	changes := commits
	if !strings.Contains(commits, "..") && !strings.HasSuffix(commits, "^!") {
		changes += "^!"
	}
	g.bringsIn(commits, effect.GitOp{Changes: changes, Replays: true, Reverts: g.sub == "revert"})
}
