package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// The labels of output that takes the work tree back, if it is applied in reverse or written over its file.
const (
	uncommitted = "$(git diff)"
	committed   = "$(git show) of "
	archived    = "$(git archive)"
)

func (g *gitCommand) showsVersions() {
	args := g.options("")
	_, file, inCommit := strings.Cut(args.Word(len(args.Operands)-1), ":")
	root, _ := g.machine.GitRoot(g.Dir)
	switch {
	case len(g.derived) > 0 || g.remote != "":
	case g.sub == "diff" && !args.Has("--name-only --cached --staged") && !slices.ContainsFunc(args.Words(), func(word string) bool { return word != "HEAD" && !g.exists(word) }):
		g.print(gap.New(gap.Unknown, uncommitted) + "\n")
	case inCommit && strings.HasPrefix(file, "."):
		g.print(gap.New(gap.Unknown, committed+g.key(file)) + "\n")
	case inCommit:
		g.print(gap.New(gap.Unknown, committed+g.key(root+"/"+file)) + "\n")
	}
}

// takesBack records that the changes in paths, or in the whole work tree, are lost to another program than git.
func (in *invocation) takesBack(paths ...string) {
	g := gitCommand{invocation: in}
	g.findRepo()
	g.discard(paths, effect.GitOp{Staged: true})
}

// reverses records the loss if patch is the uncommitted work itself, kept nowhere else.
func (in *invocation) reverses(patch string) {
	if source, _ := gap.Find(patch, gap.Unknown); source == uncommitted {
		in.takesBack()
	}
}

// unpacksCommit records the loss if archive is a commit that is unpacked over the work tree.
func (in *invocation) unpacksCommit(archive string) {
	root, _ := in.machine.GitRoot(in.Dir)
	if source, _ := gap.Find(archive, gap.Unknown); source == archived && root == in.realPath(".") {
		in.takesBack()
	}
}

// restoresCommitted records the loss if text is p's own committed content, and the call has not kept p elsewhere.
func (in *invocation) restoresCommitted(p, text string) {
	source, _ := gap.Find(text, gap.Unknown)
	if file, ok := strings.CutPrefix(source, committed); ok && file == in.key(p) && in.copies[file] == "" && !in.moved(p) {
		in.takesBack(p)
	}
}

func patchProgram(in *invocation) {
	if args := in.parse("-p -i -d -o"); args.Has("-R --reverse") && !in.readOnly {
		in.reverses(in.Stdin)
	}
}
