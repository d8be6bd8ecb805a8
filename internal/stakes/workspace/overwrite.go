package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// overwritten measures a command that puts committed or staged content over the work tree.
func (w *Workspace) overwritten(r *repo, op effect.GitOp, s *effect.Stake) (err error) {
	if op.InSubmodules {
		return w.submodulesOverwritten(r, op, s)
	}
	if op.Unforced {
		return w.ignoredReplaced(r, op, s)
	}
	if !op.TrackedKept {
		err = w.trackedOverwritten(r, op, s)
	}
	if len(op.Refs) > 0 {
		err = cmp.Or(err, w.displaced(r, op, s))
	}
	if recurses := slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(r.setting("submodule.recurse"))); recurses && !op.Removes {
		err = cmp.Or(err, w.submodulesOverwritten(r, effect.GitOp{Paths: op.Paths, Force: true}, s))
	}
	if op.Loose { // an undo would put back a file that git may have spared, over later edits
		s.Minor = nil
	}
	if w.spareKept(op, s); op.Expected {
		s.Unsure, s.Lost = append(s.Unsure, s.Lost...), nil
	}
	return err
}

func (w *Workspace) trackedOverwritten(r *repo, op effect.GitOp, s *effect.Stake) error {
	changes, err := w.selected(r, op.Paths, false)
	for _, c := range changes {
		spared := !op.Staged && c.code[1] == ' ' || op.PicksSide && c.isConflict()
		switch {
		case spared || !c.isTracked():
		case c.code == skipped:
			s.Unsure = append(s.Unsure, effect.Loss{Path: c.path, State: effect.Modified})
		case c.code == "D " && w.lstat(c.path) != nil: // as after git rm --cached
			w.discard(change{"??", c.path, w.lstat(c.path).IsDir()}, s)
		default:
			w.discard(c, s)
		}
	}
	return err
}

// scopes returns the folders and files that hold all that a git command's paths take in.
func (w *Workspace) scopes(r *repo, paths []string) (scopes []string) {
	for _, p := range paths {
		if gap.Index(p) == 0 {
			return []string{r.Root}
		}
		if w.lstat(w.resolveParent(p)) == nil {
			p, _ = splitPattern(gap.Replace(p, "*"))
		}
		scopes = append(scopes, pathname.Clean(w.resolveParent(p)))
	}
	if len(scopes) == 0 {
		return []string{r.Root}
	}
	return scopes
}

// displaced finds what git does not track, and what the files of the source commit would replace.
func (w *Workspace) displaced(r *repo, op effect.GitOp, s *effect.Stake) error {
	source := op.Refs[0]
	if gap.In(source) || strings.HasPrefix(source, "-") {
		return w.mayBeDisplaced(r, op, s, false)
	}
	missing, err := r.incoming(op)
	if err != nil {
		return w.mayBeDisplaced(r, op, s, false)
	}
	if err := w.makeWayFor(r, missing, op, s); err != nil || !op.Fetched {
		return err
	}
	return w.mayBeDisplaced(r, op, s, true)
}

// ignoredReplaced is displaced for a command that is not forced, which can cost only ignored files.
func (w *Workspace) ignoredReplaced(r *repo, op effect.GitOp, s *effect.Stake) error {
	missing, err := r.incoming(op)
	if err != nil && op.Changes == "" { // git takes a new branch's name for that of the remote's
		missing, err = r.incoming(effect.GitOp{Refs: []string{cmp.Or(r.setting("checkout.defaultRemote"), "origin") + "/" + op.Refs[0]}})
	}
	if err != nil {
		return w.ctx.Err() // otherwise there is no such commit yet
	}
	var displaced effect.Stake
	err = w.makeWayFor(r, missing, op, &displaced)
	s.Lost = slices.DeleteFunc(displaced.Lost, func(loss effect.Loss) bool { return loss.State != effect.Ignored })
	w.spareKept(op, s)
	return err
}

// spareKept has what the call keeps elsewhere saved all the same, but not asked about.
func (w *Workspace) spareKept(op effect.GitOp, s *effect.Stake) {
	for _, kept := range op.Kept {
		kept = w.resolveParent(kept)
		s.Lost = slices.DeleteFunc(s.Lost, func(loss effect.Loss) bool {
			isKept := pathname.Within(kept, loss.Path)
			if isKept {
				s.Unsure = append(s.Unsure, loss)
			}
			return isKept
		})
	}
}

// incoming lists the files that an operation's commit has and the index lacks, or else
// those that its changes add, as pairs of ":MODE 000000 OBJECT 0000 D" and a name.
func (r *repo) incoming(op effect.GitOp) (string, error) {
	compare := []string{"diff-index", "--cached", op.Refs[0]}
	switch {
	case op.Reverts:
		compare = []string{"log", "--format=", op.Changes}
	case op.Replays:
		compare = []string{"log", "--format=", "-R", op.Changes}
	case op.Changes != "":
		compare = []string{"diff", "-R", op.Changes}
	}
	return r.Output(append(compare, "--raw", "--no-abbrev", "--no-renames", "--diff-filter=D", "-z", "--")...)
}

// makeWayFor records the loss of what stands where the incoming files go.
func (w *Workspace) makeWayFor(r *repo, missing string, op effect.GitOp, s *effect.Stake) error {
	scopes, seen := w.scopes(r, op.Paths), map[string]bool{}
	for pair := range slices.Chunk(strings.Split(missing, "\x00"), 2) {
		about := strings.Fields(pair[0])
		if len(pair) < 2 || len(about) < 3 || about[0] == ":160000" {
			continue
		}
		p := r.locate(pair[1])
		obstacle := w.inTheWay(r, p)
		wanted := slices.ContainsFunc(scopes, func(scope string) bool { return pathname.Within(scope, p) })
		if !wanted || obstacle == "" || seen[obstacle] || obstacle == p && w.holdsObject(p, about[2]) {
			continue
		}
		seen[obstacle] = true
		if err := w.discardUntracked(r, obstacle, s); err != nil {
			return err
		}
	}
	return nil
}

// inTheWay returns what has to go for a file to be made at p: whatever is there, or a file where a folder has to be.
func (w *Workspace) inTheWay(r *repo, p string) string {
	for dir := p; len(dir) > len(r.Root); dir = pathname.Dir(dir) {
		if info := w.lstat(dir); info != nil {
			if dir != p && info.IsDir() {
				break
			}
			return dir
		}
	}
	return ""
}

// discardUntracked records the loss of what git does not track at or below p.
func (w *Workspace) discardUntracked(r *repo, p string, s *effect.Stake) error {
	changes, err := r.around(p, true)
	for _, c := range changes {
		if pathname.Within(c.path, p) { // only p goes, and not the whole untracked folder
			c.path, c.isDir = p, w.lstat(p).IsDir()
		}
		if !c.isTracked() {
			w.discard(c, s)
		}
	}
	return err
}

// mayBeDisplaced is displaced for a commit whose files cannot be listed now. Any untracked
// file may be among them, so small ones are saved. Unless the commit is
// partly known, untracked work makes the loss not known.
func (w *Workspace) mayBeDisplaced(r *repo, op effect.GitOp, s *effect.Stake, partlyKnown bool) error {
	changes, err := w.selected(r, op.Paths, true)
	for _, c := range changes {
		loss, isWork := w.lossOf(c)
		if !isWork || c.isTracked() {
			continue
		}
		if w.isSmallFile(c.path) && !slices.Contains(s.Lost, loss) {
			s.Unsure = append(s.Unsure, loss)
		}
		if loss.State == effect.Untracked && !partlyKnown {
			err = cmp.Or(err, fmt.Errorf("the files of %s cannot be listed, and may replace untracked ones", gap.Show(op.Refs[0])))
		}
	}
	return err
}

// isSmallFile reports whether p is cheap enough to copy on a mere chance.
func (w *Workspace) isSmallFile(p string) bool {
	info := w.lstat(p)
	return info != nil && info.Mode().IsRegular() && info.Size() <= maxFile
}
