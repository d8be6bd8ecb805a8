package workspace

import (
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/host"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/state"
)

// linkedGuard says why p matters if a guarded file is a link to it, as when settings
// are kept in a repository of dotfiles. With whole, what lies below p counts too.
func (w *Workspace) linkedGuard(p string, whole bool) effect.Guard {
	if w.linked == nil {
		w.findLinked()
	}
	for _, place := range w.linked {
		if pathname.Within(place.path, p) {
			return place.guard
		}
		if whole && pathname.Within(p, place.path) && w.lstat(place.path) != nil {
			return place.guard
		}
	}
	return ""
}

func (w *Workspace) findLinked() {
	w.linked = []guarded{}
	w.followLinks(filepath.ToSlash(state.ConfigPath()), effect.GateFiles, linkDepth)
	for _, h := range host.All() {
		w.followLinks(filepath.ToSlash(h.Locate(h.Hooks.UserFile)), effect.HookSettings, 0)
	}
	w.followLinksIn(w.Home(), wellknown.GuardedAtHome)
	for _, root := range w.Roots {
		w.followLinksIn(root, wellknown.GuardedAnywhere)
	}
}

// followLinksIn lists dir once, which is quicker than looking for the many places that are not there.
func (w *Workspace) followLinksIn(dir string, places iter.Seq2[string, effect.Guard]) {
	if !w.onDisk(dir) {
		return
	}
	entries, err := list(dir)
	for place, guard := range places {
		top, _, _ := strings.Cut(place, "/")
		if err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), top) }) {
			w.followLinks(dir+"/"+place, guard, linkDepth)
		}
	}
}

// linkDepth is how far into a guarded folder links are looked for. Programs keep their settings near the top.
const linkDepth = 2

// followLinks notes where p leads, if that is elsewhere, and where the links in the folder p lead.
func (w *Workspace) followLinks(p string, guard effect.Guard, depth int) {
	target := w.Resolve(p)
	if target != pathname.Clean(p) && w.zone(target) != effect.Temp { // a link to /dev/null switches a file off
		w.linked = append(w.linked, guarded{target, guard})
	}
	if depth == 0 {
		return
	}
	if info := w.lstat(target); info == nil || !info.IsDir() {
		return
	}
	entries, _ := list(target) // a program could not read its settings there either
	for _, entry := range entries {
		if entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 {
			w.followLinks(target+"/"+entry.Name(), guard, depth-1)
		}
	}
}
