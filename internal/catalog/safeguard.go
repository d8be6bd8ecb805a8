package catalog

import (
	"slices"

	"agentgate/internal/read/shell"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// A commit, a stash, a copy or a move makes a later loss safe only if it
// succeeds. So a command attempts a safeguard, and a later one asks its reader
// whether the script shows that it held.

func moved(key string) shell.Safeguard  { return shell.Safeguard("moved " + key) }
func copied(key string) shell.Safeguard { return shell.Safeguard("copied " + key) }

// noteCopy says that the command keeps a copy of from at to.
func (in *invocation) noteCopy(to, from string) {
	if wellknown.IsSink(in.disk().key(to)) {
		return
	}
	key := in.disk().key(from)
	in.call.overlay.copied[key] = in.disk().key(to)
	in.cmd.Attempt(copied(key))
}

// isMovedAway reports whether p is sure to have been moved out of the way.
func (in *invocation) isMovedAway(p string) bool { return in.cmd.IsAfter(moved(in.disk().key(p))) }

// isKept reports whether what p held is sure to be somewhere else by now.
func (in *invocation) isKept(p string) bool {
	return in.isMovedAway(p) || in.cmd.IsAfter(copied(in.disk().key(p)))
}

// movedAway returns the paths that are sure to have been moved out of the way, and not back.
func (in *invocation) movedAway() (paths []string) {
	for _, move := range in.call.overlay.moves {
		if paths = slices.DeleteFunc(paths, func(p string) bool { return p == move.at }); in.isMovedAway(move.source) {
			paths = append(paths, move.source)
		}
	}
	return paths
}

// relyOnCopies returns those of the files that are sure to have been copied. The
// copy is all that will be left of each, so to delete it is to delete the file.
func (in *invocation) relyOnCopies(files []string) (kept []string) {
	for _, file := range files {
		key := in.disk().key(file)
		if backup, ok := in.call.overlay.copied[key]; ok && in.cmd.IsAfter(copied(key)) && in.disk().exists(backup) {
			kept = append(kept, file)
			relocate(in, &in.call.overlay.onlyCopies, backup, key)
		}
	}
	return kept
}

// putsBack reports whether from is where the call has copied or moved to. If
// that failed there is nothing to put back, so it is safe either way.
func (in *invocation) putsBack(to, from string) bool {
	to, from = in.disk().key(to), in.disk().key(from)
	return in.call.overlay.copied[to] == from || to != from && pathname.Clean(in.call.overlay.beforeMoves(from)) == to
}

// A gitFact is a safeguard within one repository.
type gitFact string

const (
	trackedSaved   gitFact = "tracked"   // changes to tracked files are stashed or committed
	untrackedSaved gitFact = "untracked" // and so are untracked files
	allStaged      gitFact = "staged"
	stashed        gitFact = "stashed" // the top stash is one that the call made
	applied        gitFact = "applied" // the top stash has been applied
)

func merged(branch string) gitFact { return gitFact("merged " + branch) }

func (g *gitCommand) safeguard(fact gitFact) shell.Safeguard {
	return shell.Safeguard(string(fact) + " in " + g.repo.root)
}

// attempt says that the facts hold if the command succeeds.
func (g *gitCommand) attempt(facts ...gitFact) {
	for _, fact := range facts {
		g.repo.attempted[fact] = true
		g.in.cmd.Attempt(g.safeguard(fact))
	}
}

// undo says that the facts may no longer hold.
func (g *gitCommand) undo(facts ...gitFact) {
	for _, fact := range facts {
		delete(g.repo.attempted, fact)
	}
}

// holds reports whether a fact is sure to hold as the command starts.
func (g *gitCommand) holds(fact gitFact) bool {
	return g.repo.attempted[fact] && g.in.cmd.IsAfter(g.safeguard(fact))
}
