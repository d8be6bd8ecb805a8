package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
	"agentgate/internal/sys/pathname"
)

// workTree describes the subcommands that can cost uncommitted work.
func (g *gitCommand) workTree() bool {
	switch g.sub {
	case "reset":
		g.reset()
	case "checkout", "switch":
		g.checkout()
	case "restore":
		args := g.options("-s --source")
		if args.Has("-S --staged") {
			g.noteUnstaged(args.Words())
		}
		if args.Has("-W --worktree") || !args.Has("-S --staged") {
			g.restore(args, args.Words(), effect.GitOp{Staged: args.Has("-S --staged -s --source"), Refs: source(args.Value("-s --source"))})
		}
	case "checkout-index", "read-tree":
		if args := g.options("--prefix"); args.Has("-f --force") && !args.Has("--prefix") || args.Has("--reset") && args.Has("-u") {
			g.discard(nil, effect.GitOp{Staged: g.sub == "read-tree", Refs: g.treeRead(args)})
		}
	case "rm":
		g.remove()
	case "clean":
		g.clean()
	case "stash":
		g.stash()
	case "add", "stage":
		g.add()
	case "commit":
		g.commit()
	case "worktree":
		g.worktreeCommand()
	default:
		return false
	}
	return true
}

// discard records that changes to the tracked files in specs go, in the way that op says.
func (g *gitCommand) discard(specs []string, op effect.GitOp) {
	op.Action, op.Paths, op.Loose = effect.Overwrite, g.paths(specs), isLoose(specs)
	op.Kept = g.in.relyOnCopies(op.Paths)
	op.TrackedKept, op.Fetched, g.repo.reverted = g.holds(trackedSaved), g.repo.fetched, true
	if !op.TrackedKept || len(op.Refs) > 0 {
		g.op(op)
	}
	if slices.Contains(g.words, "--recurse-submodules") {
		g.op(effect.GitOp{Action: effect.Overwrite, Paths: op.Paths, InSubmodules: true, Force: true})
	}
}

// source returns the commit that files are taken from, unless it is the one that is checked out.
func source(commit string) []string {
	switch commit {
	case "", "HEAD", "@":
		return nil
	case "-":
		return []string{"@{-1}"}
	}
	return []string{commit}
}

func (g *gitCommand) treeRead(args argv.Args) []string {
	if g.sub != "read-tree" {
		return nil
	}
	return source(args.Word(0))
}

func (g *gitCommand) remove() {
	args := g.options("")
	if args.Has("-n --dry-run") {
		return
	}
	g.noteUnstaged(args.Words())
	if args.Has("--cached") {
		return
	}
	if args.Has("-f --force") {
		g.discard(args.Words(), effect.GitOp{Staged: true, Removes: true})
	}
	if g.isHere() && !isLoose(args.Words()) {
		g.submodules(true, args)
	}
}

// submodules describes a command that removes the submodules among its operands, or else updates them.
func (g *gitCommand) submodules(removes bool, args argv.Args) {
	if force := args.Has("-f --force"); force || removes && g.isHere() {
		g.op(effect.GitOp{Action: effect.Overwrite, Paths: g.paths(args.Words()), InSubmodules: true, Removes: removes, Force: force})
	}
}

// isHere reports whether the command works on a repository that Gate can look at.
func (g *gitCommand) isHere() bool {
	if g.in.place.remote != "" || gap.In(g.in.cmd.Dir) {
		return false
	}
	_, found := g.in.call.machine.GitRoot(g.in.cmd.Dir)
	return found
}

// abandons describes giving up a merge or the like, which takes with it the conflicts that were resolved by hand.
func (g *gitCommand) abandons() {
	givesUp := entry.Like("merge|rebase|cherry-pick|revert|am", g.sub) && g.options("-m").Has("--abort --skip")
	resets := g.sub == "reset" && g.options("").Has("--merge")
	if givesUp || resets {
		g.saveChanges(nil)
	}
}

// saveChanges records that changes to tracked files go in the course of everyday work.
func (g *gitCommand) saveChanges(specs []string) {
	if g.isHere() {
		g.op(effect.GitOp{Action: effect.Overwrite, Paths: g.paths(specs), Staged: true, Expected: true})
	}
}

func (g *gitCommand) reset() {
	args := g.options("")
	if !args.Has("--soft -p --patch -N --intent-to-add") {
		paths := args.Words()
		if first := args.Word(0); len(paths) > len(args.AfterDashes()) && !g.in.disk().exists(first) && !isLoose(paths[:1]) {
			paths = paths[1:] // that is a commit
		}
		g.noteUnstaged(paths)
	}
	if args.Has("--keep --merge") {
		g.movesTo(args.Word(0))
	}
	if !args.Has("--hard") {
		return
	}
	g.discard(nil, effect.GitOp{Staged: true, Refs: source(args.Word(0))})
	if target := args.Word(0); target != "" && target != "HEAD" {
		g.in.change(effect.Notable, g.in.rule, "moves the branch to "+gap.Show(target)+"; the reflog keeps its commits", "")
	}
}

func (g *gitCommand) checkout() {
	args := g.options("-b -B -c -C --create --force-create --orphan")
	words, paths := args.Words(), args.AfterDashes()
	words = words[:len(words)-len(paths)]
	created := args.Value("-b -B -c -C --create --force-create --orphan")
	if g.sub == "checkout" && args.Dashes < 0 && created == "" && len(words) > 0 {
		// Without "--", the first word is a path if there is such a file, and later ones always are.
		firstPath := 1
		if g.in.disk().exists(words[0]) || pathname.IsPattern(words[0]) || strings.HasPrefix(words[0], ":") || words[0] == "." || isListOfFiles(words[0]) {
			firstPath = 0
		}
		words, paths = words[:firstPath], words[firstPath:]
	}
	var commit []string
	if len(words) > 0 {
		commit = source(words[0])
	}
	if len(paths) > 0 || args.Has("-p --patch --pathspec-from-file") {
		g.restore(args, paths, effect.GitOp{Staged: len(words) > 0, Refs: commit})
		return
	}
	if args.Has("-f --force --discard-changes") {
		g.discard(nil, effect.GitOp{Staged: true, Refs: commit})
	} else if len(words) > 0 {
		g.movesTo(words[0])
	}
	if args.Has("-B -C --force-create") && (len(words) > 0 || created != g.branch()) {
		g.dropBranches([]string{created})
	}
	if created != "" {
		g.repo.branch = created
	} else if len(words) > 0 {
		g.repo.branch = words[0]
	}
}

// restore is discard for git restore and git checkout of paths.
func (g *gitCommand) restore(args argv.Args, specs []string, op effect.GitOp) {
	if unanswered := args.Has("-p --patch") && g.in.cmd.Stdin == ""; !unanswered {
		op.PicksSide = args.Has("--ours --theirs")
		g.discard(specs, op)
	}
}

// isLoose reports whether pathspecs have exclusions, wildcards or unknown parts, which Gate reads widely.
func isLoose(specs []string) bool {
	return slices.ContainsFunc(specs, func(spec string) bool {
		return spec != ":/" && strings.HasPrefix(spec, ":") || pathname.IsPattern(spec) || gap.In(spec)
	})
}

// isListOfFiles spots git checkout $(git diff --name-only).
func isListOfFiles(word string) bool {
	source, _ := gap.Find(word, gap.Unknown)
	return source == listOfFiles
}

func (g *gitCommand) clean() {
	args := g.options("-e --exclude")
	if g.in.traits.readOnly = args.Has("-n --dry-run"); g.in.traits.readOnly {
		return
	}
	paths := g.paths(args.Words())
	if len(args.Operands) == 0 {
		paths = []string{g.in.cmd.Dir}
	}
	// An -e is one more ignore pattern. So under -X it adds to what goes, and with a ! it exposes an ignored file.
	patterns := args.Values("-e --exclude")
	exposes := slices.ContainsFunc(patterns, func(p string) bool { return strings.HasPrefix(p, "!") })
	ignores := slices.ContainsFunc(patterns, func(p string) bool { return !strings.HasPrefix(p, "!") })
	g.op(effect.GitOp{
		Action: effect.Clean, Paths: paths, Dirs: args.Has("-d") || len(args.Operands) > 0,
		Untracked: (!args.Has("-X") || ignores) && !g.holds(untrackedSaved), Ignored: args.Has("-x -X") || exposes || g.ignoresLess(),
		AfterRevert: g.repo.reverted,
	})
}

// ignoresLess reports whether the call may have taken lines out of the repository's ignore files.
func (g *gitCommand) ignoresLess() bool {
	return slices.ContainsFunc(g.in.call.Effects, func(e effect.Effect) bool {
		if !e.Kind.Alters() || !isIgnoreFile(e.Target) || !pathname.Within(g.repo.root, g.in.call.machine.Resolve(e.Target)) {
			return false
		}
		rewrites := len(e.Origin.Args) > 0 && entry.Like("sed|perl|awk|gawk|ed|ex|sd", e.Origin.Args[0])
		return e.Kind != effect.Edit || rewrites // any other edit appends
	})
}

func (g *gitCommand) stash() {
	args := g.options("-m --message")
	action := args.Word(0)
	top := args.Word(1) == "" || args.Word(1) == "stash@{0}" || args.Word(1) == "0"
	switch action {
	case "list":
		g.in.traits.readOnly = true
	case "show":
		g.in.traits.readOnly = true
		g.showsAsked()
	case "pop", "apply", "branch":
		g.undo(trackedSaved, untrackedSaved, applied)
		if action != "apply" {
			g.undo(stashed)
		} else if top {
			g.attempt(applied)
		}
	case "drop", "clear":
		g.dropStash(args, top)
	case "", "push", "save":
		whole := (len(args.Operands) < 2 || action == "save") && !args.Has("-p --patch -k --keep-index -S --staged")
		g.undo(applied)
		g.attempt(stashed)
		g.repo.reverted = true
		if whole {
			g.attempt(trackedSaved)
			g.noteUnstaged(nil)
		}
		if whole && args.Has("-u --include-untracked -a --all") {
			g.attempt(untrackedSaved)
		}
	}
}

func (g *gitCommand) dropStash(args argv.Args, top bool) {
	all := args.Word(0) == "clear"
	switch {
	case all:
		g.op(effect.GitOp{Action: effect.DropStash})
	case top && (g.holds(applied) || g.holds(stashed)):
	case top:
		g.op(effect.GitOp{Action: effect.DropStash, Refs: []string{"stash@{0}"}})
	case strings.Trim(args.Word(1), "0123456789") == "":
		g.op(effect.GitOp{Action: effect.DropStash, Refs: []string{"stash@{" + args.Word(1) + "}"}})
	default:
		g.op(effect.GitOp{Action: effect.DropStash, Refs: []string{args.Word(1)}})
	}
	if g.repo.attempted[stashed] && !g.holds(applied) && (all || top) { // what goes is the work that was just stashed
		g.op(effect.GitOp{Action: effect.Overwrite, Staged: true})
		if g.repo.attempted[untrackedSaved] {
			g.op(effect.GitOp{Action: effect.Clean, Untracked: true, Dirs: true})
		}
	}
	g.undo(stashed, applied)
}

func (g *gitCommand) add() {
	args := g.options("--chmod")
	if g.in.traits.readOnly = args.Has("-n --dry-run"); g.in.traits.readOnly {
		return
	}
	staging := &g.repo.staging
	whole := args.Has("-A --all -u --update") && len(args.Operands) == 0
	if root, ok := g.in.call.machine.GitRoot(g.in.cmd.Dir); ok && (whole || slices.Contains(args.Words(), ".") && root == pathname.Clean(g.in.cmd.Dir)) {
		staging.Paths = append(staging.Paths, root)
		if !args.Has("-u --update") {
			g.attempt(allStaged)
		}
	}
	staging.Paths = append(staging.Paths, g.paths(args.Words())...)
	if !args.Has("-u --update") {
		staging.Untracked = true
		g.noteAddition(args)
	}
	staging.Ignored = staging.Ignored || args.Has("-f --force")
	for _, p := range args.Words() {
		if secret, ok := g.in.disk().secret(p, args.Has("-f --force")); ok && (args.Has("-f --force") || !pathname.IsPattern(p)) {
			g.in.reveal(gap.New(gap.Secret, secret), "adds", "to the repository")
		}
	}
}

func (g *gitCommand) commit() {
	args := g.options("-m --message -F --file -C -c --author --date --fixup --squash -t --template --trailer --cleanup")
	if g.in.traits.readOnly = args.Has("--dry-run"); g.in.traits.readOnly {
		if args.Has("-v --verbose") {
			g.showsAs("diff", "--cached")
		}
		return
	}
	op := g.repo.staging
	op.Action, op.Tracked = effect.Commit, args.Has("-a --all")
	op.Paths = slices.DeleteFunc(append(op.Paths, g.paths(args.Words())...), gap.In)
	if g.in.place.remote == "" && !gap.In(g.in.cmd.Dir) {
		op.Secrets = g.writtenSecrets()
		g.op(op)
	}
	message := strings.Join(args.Values("-m --message"), "\n")
	g.in.reveal(message, "writes", "into a commit message")
	if vendor, ok := scan.ForeignToken(message, ""); ok {
		g.in.credentialSent(vendor, "in a commit message")
	}
	if g.holds(allStaged) {
		g.attempt(trackedSaved, untrackedSaved)
	} else if op.Tracked {
		g.attempt(trackedSaved)
	}
	g.repo.staging = effect.GitOp{}
	g.commitsAdded(args)
	if args.Has("-n --no-verify") {
		g.in.change(effect.Notable, "git.no-verify", "skips the repository's commit hooks", "")
	}
}

func (g *gitCommand) worktreeCommand() {
	args := g.options("-b -B --reason")
	switch args.Word(0) {
	case "list":
		g.in.traits.readOnly = true
	case "add":
		g.in.onPath(args.Word(1), effect.Effect{Kind: effect.Edit, Bare: true, Does: "makes the work tree", Op: &effect.GitOp{Action: effect.AddWorktree}})
		if args.Word(1) != "" {
			g.in.disk().putFolder(args.Word(1))
		}
		g.dropBranches(args.Values("-B"))
	case "remove":
		if force := args.Has("-f --force"); force || g.isHere() && !gap.In(args.Word(1)) {
			g.op(effect.GitOp{Action: effect.DropWorktree, Paths: g.paths(args.Words()[1:]), Force: force})
		}
	}
}
