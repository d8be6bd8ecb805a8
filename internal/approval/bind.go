package approval

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"agentgate/gate"
	"agentgate/internal/sys/git"
)

// bind returns a digest of what a late yes rests on besides the call's words and
// scripts: its targets, what it would push and where, and any work that it would lose for good.
func bind(ctx context.Context, judged gate.Decision, workIsSaved bool) string {
	var facts []string
	for _, f := range judged.Findings {
		undoable := workIsSaved && len(f.Files)+len(f.Refs) > 0
		if f.Verdict == gate.Ask && !undoable {
			facts = append(facts, f.Rule, f.Target, f.LandsOn, f.Summary)
		}
	}
	for _, push := range judged.Pushes {
		facts = append(facts, pushed(ctx, push)...)
	}
	return digest(fmt.Sprintf("%q", facts))
}

func pushed(ctx context.Context, push gate.Push) []string {
	root, found := git.Root(push.Dir)
	if !found {
		return nil
	}
	repo := git.Open(ctx, root)
	look := func(args ...string) string {
		out, err := repo.Output(args...)
		if ctx.Err() != nil {
			return rand.Text() // commits that are not known match no others
		}
		return fmt.Sprint(out, err != nil)
	}
	args := []string{"rev-parse"}
	for _, source := range push.Sources {
		if strings.Contains(source, "*") {
			args = append(args, "--glob="+source)
		} else if source != "" && source[0] != '-' {
			args = append(args, source)
		}
	}
	addresses := look("remote", "--verbose")
	if len(args) > 1 && !push.Prepared {
		return []string{addresses, look(args...)}
	}
	return []string{
		addresses,
		look("rev-parse", "HEAD", "--branches", "--tags"),
		look("diff", "--no-ext-diff", "--no-textconv", "--binary", "HEAD"),
		look("status", "--porcelain", "--untracked-files=all"),
	}
}
