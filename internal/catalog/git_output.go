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
	root, _ := g.in.call.machine.GitRoot(g.in.cmd.Dir)
	switch {
	case len(g.in.out.sources) > 0 || g.in.place.remote != "":
	case g.sub == "diff" && !args.Has("--name-only --cached --staged") && !slices.ContainsFunc(args.Words(), func(word string) bool { return word != "HEAD" && !g.in.disk().exists(word) }):
		g.in.out.print(gap.New(gap.Unknown, uncommitted) + "\n")
	case inCommit && strings.HasPrefix(file, "."):
		g.in.out.print(gap.New(gap.Unknown, committed+g.in.disk().key(file)) + "\n")
	case inCommit:
		g.in.out.print(gap.New(gap.Unknown, committed+g.in.disk().key(root+"/"+file)) + "\n")
	}
}

// takesBack records that the changes in paths, or in the whole work tree, are lost to another program than git.
func takesBack(in *invocation, paths ...string) {
	g := gitCommand{in: in}
	g.findRepo()
	g.discard(paths, effect.GitOp{Staged: true})
}

// reverses records what a patch takes back, from the files or else from standard input. That is
// a loss if the patch is the uncommitted work itself, kept nowhere else. Otherwise it is worth a copy.
func reverses(in *invocation, files ...string) {
	patch := in.cmd.Stdin
	for _, p := range files {
		patch += in.read(p)
	}
	if source, _ := gap.Find(in.cmd.Stdin, gap.Unknown); source == uncommitted {
		takesBack(in)
		return
	}
	g := gitCommand{in: in}
	g.findRepo()
	g.saveChanges(g.patched(patch))
}

// patched returns the files that a patch changes, or nil if they cannot all be found.
func (g *gitCommand) patched(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		name, ok := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "+++ ")
		if name, _, _ = strings.Cut(name, "\t"); !ok || name == "/dev/null" {
			continue
		}
		_, stripped, _ := strings.Cut(name, "/")
		places := []string{g.repo.root + "/" + stripped, stripped, name}
		i := slices.IndexFunc(places, g.in.disk().exists)
		if i < 0 {
			return nil
		}
		paths = append(paths, places[i])
	}
	return paths
}

// unpacksCommit records the loss if archive is a commit that is unpacked over the work tree.
func unpacksCommit(in *invocation, archive string) {
	root, _ := in.call.machine.GitRoot(in.cmd.Dir)
	if source, _ := gap.Find(archive, gap.Unknown); source == archived && root == in.disk().realPath(".") {
		takesBack(in)
	}
}

// restoresCommitted records the loss if text is p's own committed content, and the call has not kept p elsewhere.
func restoresCommitted(in *invocation, p, text string) {
	source, _ := gap.Find(text, gap.Unknown)
	if file, ok := strings.CutPrefix(source, committed); ok && file == in.disk().key(p) && !in.isKept(p) {
		takesBack(in, p)
	}
}

func patchProgram(in *invocation) {
	if args := in.cmd.parse("-p -i --input -d -o"); args.Has("-R --reverse") && !in.traits.readOnly {
		reverses(in, append(args.Values("-i --input"), args.Words()[min(1, len(args.Operands)):]...)...)
	}
}
