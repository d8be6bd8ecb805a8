package workspace

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/scan"
	"agentgate/internal/sys/pathname"
)

// measureGit says what a git operation would cost in its repository.
func (w *Workspace) measureGit(e effect.Effect, s *effect.Stake) (err error) {
	op := *e.Op
	var r *repo
	if s.Path != "" {
		r = w.repoAt(s.Path)
	}
	spelledOut := op.Action == effect.Push && len(op.Refs) > 0
	if r == nil && s.Zone == effect.Project && !spelledOut && op.Action != effect.Commit {
		if err := w.hidden(s.Path); err != nil {
			return err
		}
	}
	switch {
	case op.Action == effect.Push:
		return push(r, op, s)
	case e.Remote != "":
		return errors.New("it runs on " + e.Remote)
	case s.Path == "":
		return errors.New("its folder cannot be worked out")
	case r == nil && (s.Zone == effect.Temp || s.Zone == effect.Project || op.Action == effect.Commit):
		return nil // git fails there, or works on a repository that the same call makes
	case r == nil:
		return errors.New("there is no repository at " + w.Short(s.Path) + " to look at")
	case w.zone(r.Root) == effect.Temp && op.Action != effect.Commit:
		return nil
	}
	switch op.Action {
	case effect.Overwrite:
		err = w.overwritten(r, op, s)
	case effect.Clean:
		err = w.cleaned(r, op, s)
	case effect.DropBranch:
		s.Refs, err = r.unmerged(op.Refs)
	case effect.DropStash:
		s.Refs, err = r.stashes(op.Refs)
	case effect.DropWorktree:
		s.Lost, err = w.inWorktrees(r, op)
	default:
		s.Leaks, err = scan.Commit(r.Repo, op)
	}
	return err
}

// selected returns the changes that a git command's paths take in. A gap or a wildcard there crosses folders.
func (w *Workspace) selected(r *repo, paths []string, others bool) (changes []change, err error) {
	if len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return gap.Index(p) == 0 }) {
		paths = []string{r.Root}
	}
	for _, p := range paths {
		dir, pattern := splitPattern(gap.Replace(p, "*"))
		if dir = w.resolveParent(dir); w.lstat(w.resolveParent(p)) != nil {
			dir, pattern = w.resolveParent(p), ""
		}
		if !pathname.Within(r.Root, dir) {
			continue
		}
		near, err := r.around(dir, others)
		if err != nil {
			return nil, err
		}
		for _, c := range near {
			rel, _ := pathname.Rel(dir, c.path)
			if pattern == "" || c.isDir || matches("**/"+pattern, rel) || matches(pattern+"/**", rel) {
				changes = append(changes, c)
			}
		}
	}
	return changes, nil
}

func (w *Workspace) cleaned(r *repo, op effect.GitOp, s *effect.Stake) error {
	changes, err := w.selected(r, op.Paths, true)
	if op.AfterRevert && err == nil { // what only an uncommitted line ignores is no longer ignored by then
		var tracked []change
		tracked, err = r.around(r.Root, false)
		op.Ignored = op.Ignored || slices.ContainsFunc(tracked, func(c change) bool { return c.isTracked() && path.Base(c.path) == ".gitignore" })
	}
	for _, c := range changes {
		if wanted := c.code == "??" && op.Untracked || c.code == "!!" && op.Ignored; wanted && (op.Dirs || !c.isDir) {
			w.discard(c, s)
		}
	}
	return err
}

func (w *Workspace) discard(c change, s *effect.Stake) {
	if loss, isWork := w.lossOf(c); isWork {
		s.Lost = append(s.Lost, loss)
	} else {
		s.Minor = append(s.Minor, loss)
	}
}

// unmerged returns the branches among names that have commits which no other ref keeps.
func (r *repo) unmerged(names []string) (refs []effect.Ref, err error) {
	listed, err := r.lines("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads")
	var doomed []effect.Ref
	others := []string{"--not"}
	for _, line := range listed {
		commit, ref, _ := strings.Cut(line, " ")
		branch := strings.TrimPrefix(ref, "refs/heads/")
		if slices.ContainsFunc(names, func(name string) bool {
			return name == branch || gap.In(name) && branch != r.Branch() && !isTrunk(branch)
		}) {
			doomed, others = append(doomed, effect.Ref{Repo: r.Root, Name: ref, Commit: commit}), append(others, "--exclude="+branch)
		}
	}
	for _, ref := range doomed {
		own, err := r.lines(slices.Concat([]string{"rev-list", "-n1", ref.Commit}, others, []string{"--branches", "--tags", "--remotes"})...)
		if err != nil {
			return nil, err
		}
		if len(own) > 0 {
			refs = append(refs, ref)
		}
	}
	return refs, err
}

// stashes returns the stashes among names that exist, or all of them.
func (r *repo) stashes(names []string) (refs []effect.Ref, err error) {
	listed, err := r.lines("rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
	for i, commit := range listed {
		name := "stash@{" + strconv.Itoa(i) + "}"
		if len(names) == 0 || slices.ContainsFunc(names, func(given string) bool { return given == name || gap.In(given) || !isNumbered(given) }) {
			refs = append(refs, effect.Ref{Repo: r.Root, Name: name, Commit: commit})
		}
	}
	return refs, err
}

func isNumbered(stash string) bool {
	return strings.Trim(strings.TrimPrefix(stash, "stash@"), "{}0123456789") == ""
}

// push works out which branches a push lands on. r is nil where the repository cannot be seen.
func push(r *repo, op effect.GitOp, s *effect.Stake) error {
	specs := op.Refs
	if s.PushRemote = op.Remote; op.Remote == "" && r != nil {
		branch := r.Branch()
		s.PushRemote = cmp.Or(r.setting("branch."+branch+".pushRemote"), r.setting("remote.pushDefault"), r.setting("branch."+branch+".remote"), "origin")
	}
	if len(specs) == 0 && r != nil {
		specs = r.defaultPush(s.PushRemote)
	}
	if len(specs) == 0 && s.Zone != effect.Temp && s.Zone != effect.Project {
		return errors.New("the branch that it lands on cannot be worked out")
	}
	for _, spec := range specs {
		target := spec[strings.LastIndexByte(spec, ':')+1:]
		target = strings.TrimPrefix(strings.TrimPrefix(target, "refs/heads/"), "heads/")
		source, _, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		s.Branches, s.Pushed = append(s.Branches, gap.Show(target)), append(s.Pushed, source)
		switch {
		case isTrunk(target) || matches(target, "main") || matches(target, "master"):
			s.Trunk = target
		case gap.Replace(target, "") == "":
			return errors.New("the branch that it lands on cannot be worked out")
		case r != nil && !strings.Contains(path.Dir(target), "refs/"):
			trunk, err := r.defaultBranch(op.Remote)
			if err != nil {
				return err
			}
			if target == trunk {
				s.Trunk = target
			}
		}
	}
	s.OwnBranches = op.Lease && r != nil && r.pushesOwnBranches(s)
	return nil
}

func isTrunk(branch string) bool {
	return slices.Contains([]string{"main", "master", "trunk", "production", "prod"}, branch)
}

func (r *repo) defaultBranch(remote string) (string, error) {
	prefix := "refs/remotes/" + cmp.Or(remote, "origin") + "/"
	named, err := r.Output("for-each-ref", "--format=%(symref)", prefix+"HEAD")
	return strings.TrimPrefix(strings.TrimSpace(named), prefix), err
}

// defaultPush returns the refspecs that a push with none of its own uses.
func (r *repo) defaultPush(remote string) []string {
	branch := r.Branch()
	if specs := r.Config("remote." + remote + ".push"); len(specs) > 0 {
		return specs
	}
	switch r.setting("push.default") {
	case "matching":
		return []string{"*"}
	case "upstream", "tracking":
		if upstream := r.setting("branch." + branch + ".merge"); upstream != "" {
			return []string{branch + ":" + upstream}
		}
	}
	return []string{cmp.Or(branch, "HEAD")}
}
