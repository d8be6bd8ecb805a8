package workspace

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// Measure adds to a stake what only git can tell. It starts git only if the answer can matter.
func (w *Workspace) Measure(e effect.Effect, s *effect.Stake) {
	var err error
	deletes := e.Kind == effect.Delete && (e.Tree || !s.IsDir)
	replaces := e.Kind == effect.Write && s.Exists && (s.Precious || e.Tree || e.Wipes)
	switch {
	case e.Kind == effect.Git:
		err = w.measureGit(e, s)
	case s.Zone != effect.Project:
	case e.Unpacks != nil:
		s.Unsure, err = w.unpackedOver(s.Path, *e.Unpacks)
	case deletes, replaces:
		s.Lost, err = w.unsaved(s.Path, e.Tree)
	}
	setAsideUnsure(s)
	s.Conclude(err)
}

// setAsideUnsure moves what is only named like output out of the losses. It is worth a copy, and no question.
func setAsideUnsure(s *effect.Stake) {
	s.Lost = slices.DeleteFunc(s.Lost, func(loss effect.Loss) bool {
		if loss.LikeOutput {
			s.Unsure = append(s.Unsure, loss)
		}
		return loss.LikeOutput
	})
}

// unsaved returns what git could not give back if p went. p may have a ** in it.
func (w *Workspace) unsaved(p string, tree bool) ([]effect.Loss, error) {
	const store = "/.git/objects"
	if root, _, inStore := strings.Cut(p, store+"/"); inStore && w.lstat(p) == nil && !strings.Contains(p, ".lock") && !strings.Contains(p, "/tmp_") {
		p = root + store // git may put an object there at any moment, as in a commit that the same call makes
	}
	top, pattern := p, ""
	if err := w.hidden(p); err != nil && !wellknown.AlwaysRebuilt(w.Short(p)) {
		return nil, err
	}
	if w.lstat(p) == nil {
		if top, pattern = splitPattern(p); !strings.Contains(pattern, "**") {
			return nil, nil // each match of any other wildcard has a stake of its own
		}
		top = pathname.Clean(top)
	}
	if w.lstat(top) == nil || wellknown.AlwaysRebuilt(w.Short(top)) || wellknown.AlwaysRebuilt(pattern) {
		return nil, nil
	}
	changes, err := w.changesAround(top)
	var lost []effect.Loss
	for _, c := range changes {
		loss, ok := w.lossOf(c)
		if pathname.Within(loss.Path, top) {
			loss.Path = top
		}
		switch {
		case !ok && !loss.LikeOutput, loss.Path == top && w.isWorthless(top):
		case pattern == "":
			lost = append(lost, loss)
		case err == nil:
			lost, err = w.appendMatches(lost, loss, top, pattern, tree)
		}
	}
	return lost, err
}

// changesAround is repo.around for any path: one in no repository, or in .git itself.
func (w *Workspace) changesAround(p string) ([]change, error) {
	r := w.repoAt(p)
	if w.lstat(p).Mode().Type() == os.ModeSymlink {
		return nil, nil
	}
	if r == nil {
		top := p // as git would report it: the folder that is wholly untracked
		for dir := p; len(w.Roots) > 0 && len(dir) > len(w.Roots[0]); dir = pathname.Dir(dir) {
			if wellknown.UsuallyRebuilt(path.Base(dir)) {
				top = dir
			}
		}
		return []change{{"??", top, w.lstat(top).IsDir()}}, nil
	}
	history := change{"", r.Root + "/.git", true}
	if pathname.Within(history.path, p) {
		if name := path.Base(p); path.Ext(name) == ".lock" || strings.HasSuffix(name, "_HEAD") || strings.HasSuffix(name, "MSG") || path.Ext(name) == ".swp" {
			return nil, nil
		}
		return []change{history}, nil
	}
	changes, err := r.around(p, true)
	if err == nil && w.lstat(p).IsDir() {
		var below []change
		below, err = r.inSubmodules(true, p)
		changes = slices.Concat(changes, below)
	}
	if p == r.Root {
		changes = append(changes, history)
	}
	return changes, err
}

// lossOf says whether a change is work, as opposed to output or a deletion.
func (w *Workspace) lossOf(c change) (effect.Loss, bool) {
	loss, rel := effect.Loss{Path: c.path, State: effect.Modified}, w.Short(c.path)
	if pathname.IsAbs(rel) || rel[0] == '~' {
		rel = path.Base(rel) // the folders above a project say nothing about it
	}
	switch c.code {
	case "":
		loss.State = effect.History
		return loss, true
	case "??":
		loss.State = effect.Untracked
		if w.isPrecious(c) {
			return loss, true
		}
		mayBeWork := !wellknown.AlwaysRebuilt(rel) && !w.isWorthless(c.path)
		loss.LikeOutput = mayBeWork && wellknown.UsuallyRebuilt(path.Base(rel))
		return loss, mayBeWork && !loss.LikeOutput
	case "!!":
		loss.State = effect.Ignored
		return loss, !wellknown.AlwaysRebuilt(rel) && !wellknown.RebuiltIfIgnored(rel) && !w.isWorthless(c.path) || w.isPrecious(c)
	}
	return loss, !strings.Contains(c.code, "D") && !wellknown.AlwaysRebuilt(rel)
}

func (w *Workspace) isPrecious(c change) bool {
	return !c.isDir && (wellknown.IsData(path.Base(c.path)) || wellknown.Secrecy(c.path) == wellknown.Secret) && !w.isWorthless(c.path)
}

// isWorthless spots links, empty files, compiled programs, and folders that tools mark as theirs.
func (w *Workspace) isWorthless(p string) bool {
	info := w.lstat(p)
	switch {
	case info == nil:
		return true
	case info.IsDir():
		return slices.ContainsFunc([]string{"/pyvenv.cfg", "/CACHEDIR.TAG", "/CMakeCache.txt"}, func(mark string) bool { return w.lstat(p+mark) != nil })
	case !info.Mode().IsRegular() || info.Size() == 0:
		return true
	case info.Mode()&0o100 == 0:
		return false
	}
	file, err := os.Open(p)
	if err != nil {
		return false
	}
	defer file.Close()
	magic, _ := io.ReadAll(io.LimitReader(file, 4))
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, string(magic))
}

// appendMatches adds the parts of a loss that a pattern below top takes.
func (w *Workspace) appendMatches(lost []effect.Loss, loss effect.Loss, top, pattern string, tree bool) ([]effect.Loss, error) {
	taken := func(p string, isDir bool) bool {
		rel, _ := pathname.Rel(top, p)
		return rel != "." && (tree || !isDir) && (matches(pattern, rel) || tree && matches(pattern+"/**", rel))
	}
	if info := w.lstat(loss.Path); info != nil && taken(loss.Path, info.IsDir()) {
		return append(lost, loss), nil
	}
	if loss.State == effect.History && !takesAll(strings.ReplaceAll(pattern, "?", "")) {
		return lost, nil
	}
	err := w.walk(loss.Path, func(p string, isDir bool) bool {
		if wellknown.AlwaysRebuilt(path.Base(p)) {
			return false
		}
		if !taken(p, isDir) {
			return true
		}
		if likeOutput := wellknown.UsuallyRebuilt(path.Base(p)); !likeOutput || loss.State == effect.Untracked {
			lost = append(lost, effect.Loss{Path: p, State: loss.State, LikeOutput: likeOutput || loss.LikeOutput})
		}
		return false
	})
	return lost, err
}
