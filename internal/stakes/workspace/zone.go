package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/state"
)

// zone returns the most specific zone that holds the resolved path p.
func (w *Workspace) zone(p string) effect.Zone {
	holds := func(root string) bool { return pathname.Within(root, p) }
	if slices.ContainsFunc(w.Roots, holds) || slices.ContainsFunc(w.expected, holds) {
		return effect.Project
	}
	switch {
	case wellknown.IsDisk(p):
		return effect.Disk
	case wellknown.IsSink(p):
		return effect.Temp
	case w.isWorktree(p):
		return effect.Project
	}
	rel, inHome := w.fromHome(p)
	under := func(dir string) bool { return pathname.Within(dir, rel) }
	temp := w.tempRoot(p)
	switch {
	case inHome && slices.ContainsFunc(wellknown.HomeScratch(), under):
		return effect.Project
	case inHome && slices.ContainsFunc(wellknown.HomeCaches(), under), temp != "" && (!inHome || len(temp) > len(p)-len(rel)):
		return effect.Temp
	case inHome:
		return effect.Home
	}
	return effect.System
}

// fromHome returns p as seen from the user's home, or from any home on a Windows drive.
func (w *Workspace) fromHome(p string) (string, bool) {
	if rel, ok := pathname.Rel(w.home, p); ok && !pathname.IsRoot(w.home) {
		return rel, true
	}
	if rel, ok := pathname.Rel(pathname.Volume(p)+"/Users", p); ok && pathname.IsWindows(p) {
		_, rel, _ = strings.Cut(rel+"/.", "/")
		return pathname.Clean(rel), true
	}
	return "", false
}

func (w *Workspace) tempRoot(p string) string {
	if pathname.Within(w.Temp(), p) && !w.isVital(w.Temp()) {
		return w.Temp()
	}
	root, _ := wellknown.TempRoot(p)
	return root
}

func (w *Workspace) isVital(p string) bool {
	return wellknown.IsVital(p) || pathname.Within(p, w.home)
}

// isWorktree reports whether p lies in another work tree of the project's repository.
func (w *Workspace) isWorktree(p string) bool {
	other := w.repoAt(p)
	if other == nil || !w.canBeProject(other.Root) {
		return false
	}
	_, theirs := other.Dirs()
	return slices.ContainsFunc(w.Roots, func(root string) bool {
		own := w.repoAt(root)
		if own == nil || own == other {
			return false
		}
		_, ours := own.Dirs()
		return w.Resolve(filepath.ToSlash(ours)) == w.Resolve(filepath.ToSlash(theirs))
	})
}

// A guarded is a place of Gate's own.
type guarded struct {
	path  string
	guard effect.Guard
}

// mayBeGates spares a read the cost of finding Gate's folders, which all have one of two names.
func mayBeGates(p string) bool {
	p = strings.ToLower(p) + "/"
	return strings.Contains(p, "/gate/") || strings.Contains(p, "/gate-server/")
}

func (w *Workspace) ownPlaces() []guarded {
	if w.own == nil {
		program, _ := os.Executable()
		w.own = []guarded{
			{state.KeyPath(), effect.GateKeys}, {state.ServerDir(), effect.GateKeys},
			// These hold copies of files, secret ones among them.
			{state.Path("snapshots", "objects"), effect.GateKeys}, {state.Path("backups"), effect.GateKeys},
			{state.ConfigPath(), effect.GateFiles}, {state.Path(), effect.GateFiles},
			{program, effect.GateFiles},
		}
		for _, dir := range slices.Concat(state.KillDirs(), state.TeamDirs(), []string{state.ManagedDir()}) {
			w.own = append(w.own, guarded{dir, effect.GateFiles})
		}
		for i, place := range w.own {
			w.own[i].path = w.Resolve(filepath.ToSlash(place.path))
		}
	}
	return w.own
}

// guard says why p matters wherever it lies. With whole, what lies below p counts too.
func (w *Workspace) guard(p string, whole bool) effect.Guard {
	for _, place := range w.ownPlaces() {
		// A folder that is not there yet has no spelling of its own, and the disk may ignore case.
		inside := len(p) >= len(place.path) && strings.EqualFold(p[:len(place.path)], place.path) && pathname.Within(p[:len(place.path)], p)
		// Gate's cache is fetched again, so clearing all caches is no change to it.
		around := whole && pathname.Within(p, place.path) && w.zone(p) != effect.Temp && w.lstat(place.path) != nil
		if inside || around {
			return place.guard
		}
	}
	if guard := wellknown.Guard(p, whole); guard != "" {
		return guard
	}
	rel, _ := w.fromHome(p)
	return wellknown.HomeGuard(rel)
}
