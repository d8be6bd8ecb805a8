package workspace

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// Place says where an effect lands, without starting git. There is always at least one stake.
func (w *Workspace) Place(e effect.Effect) []effect.Stake {
	if e.Op != nil && e.Op.Action == effect.AddWorktree && e.Remote == "" && !gap.In(e.Target+e.Origin.Dir) {
		w.expectWorktree(e.Origin.Dir, e.Target)
	}
	switch {
	case e.Kind == effect.Git && e.Remote == "" && !gap.In(e.Target):
		dir := w.Resolve(e.Target)
		return []effect.Stake{{Path: dir, Zone: w.zone(dir)}}
	case e.Kind == effect.Reveal && !strings.ContainsAny(e.Target, "$ "):
		return []effect.Stake{{Path: w.Long(e.Target)}}
	case !e.Kind.OnPath():
		return []effect.Stake{{}}
	case e.Remote != "":
		return []effect.Stake{elsewhere(e)}
	case gap.In(e.Target):
		return w.placePartlyKnown(e)
	}
	return w.placePattern(e, e.Target)
}

func (w *Workspace) placePattern(e effect.Effect, p string) (stakes []effect.Stake) {
	dir, pattern := splitPattern(p)
	if pattern == "" || w.lstat(w.resolveParent(p)) != nil { // such as app/[id]/page.tsx
		stakes = w.placePath(e, p)
		if !strings.ContainsAny(pattern, "*?") {
			return stakes
		}
	}
	// The wildcard as a whole stands for whatever it will match when it runs.
	dir = w.Resolve(dir)
	whole := effect.Stake{Path: pathname.Clean(dir + "/" + pattern)}
	whole.Zone, whole.Guard = w.zone(whole.Path), w.guard(whole.Path, false)
	deep := strings.Contains(pattern, "**")
	if takesAll(pattern) {
		whole.Vital = w.isVital(dir) && (e.Tree || deep)
		whole.Shared = isSharedTemp(dir) || dir == w.Temp()
	}
	stakes = append(stakes, whole)
	if deep {
		for _, root := range w.Roots {
			if whole.Zone == effect.Temp && pathname.Within(dir, root) {
				stakes = append(stakes, effect.Stake{Path: root + "/**/" + path.Base(pattern), Zone: effect.Project})
			}
		}
		return stakes
	}
	found, err := w.glob(p)
	if err != nil {
		stakes[len(stakes)-1].Conclude(err)
	}
	for _, match := range found {
		stakes = append(stakes, w.placePath(e, match)...)
	}
	return stakes
}

// takesAll spots *, .*, **/* and the like.
func takesAll(pattern string) bool { return strings.Trim(pattern, "*./") == "" }

func isSharedTemp(p string) bool {
	root, _ := wellknown.TempRoot(p)
	if strings.HasSuffix(root, "/var/folders") { // macOS keeps each user's in xx/yyyy/T
		return strings.Count(p[len(root):], "/") <= 3
	}
	return p == root && strings.HasSuffix(p, "/tmp")
}

func (w *Workspace) placePath(e effect.Effect, p string) []effect.Stake {
	removes := e.Kind == effect.Delete || e.Kind == effect.Move
	named := w.resolveParent(p)
	if p = named; !removes {
		p = w.Resolve(p)
	}
	s := effect.Stake{Path: p, Zone: w.zone(p)}
	if info := w.lstat(p); info != nil {
		s.Exists, s.IsDir = true, info.IsDir()
	}
	if !e.Kind.Alters() {
		if mayBeGates(p) {
			s.Guard = w.guard(p, false)
		}
		return []effect.Stake{s}
	}
	// Settings are often links into a folder of dotfiles, and matter by either name.
	if s.Guard = w.guard(p, e.Tree); s.Guard == "" && named != p {
		s.Guard = w.guard(named, e.Tree)
	}
	if s.Guard == "" && s.Zone != effect.Temp {
		s.Guard = w.linkedGuard(p, e.Tree)
	}
	s.Vital = e.Tree && w.isVital(p)
	s.Shared = e.Tree && (isSharedTemp(p) || p == w.Temp())
	s.Precious = s.Exists && !s.IsDir && (wellknown.IsData(path.Base(p)) || w.isSecret(p))
	stakes := []effect.Stake{s}
	for _, root := range w.Roots {
		if e.Tree && s.Zone == effect.Temp && pathname.Within(p, root) {
			stakes = append(stakes, w.placePath(e, root)...)
		}
	}
	return stakes
}

// placePartlyKnown takes a gap for a wildcard, where the part before it keeps
// the effect inside one folder of the project or among temporary files.
func (w *Workspace) placePartlyKnown(e effect.Effect) []effect.Stake {
	known := e.Target[:gap.Index(e.Target)]
	unknown := effect.Stake{Path: gap.Show(e.Target), Zone: effect.Unknown}
	if !pathname.IsAbs(known) {
		unknown.Guard = cmp.Or(wellknown.Guard(pathname.Clean("/"+gap.Replace(e.Target, "_")), e.Tree), wellknown.HomeGuard(path.Base(e.Target)))
		if strings.HasSuffix(unknown.Path, "$(which)/gate") {
			unknown.Guard = effect.GateFiles
		}
		if name := path.Base(e.Target); unknown.Guard == "" && wellknown.AlwaysRebuilt(name) && !strings.HasSuffix(name, ".log") {
			unknown.Zone = effect.Temp
		}
		return []effect.Stake{unknown}
	}
	stakes := w.placePattern(e, gap.Replace(e.Target, "?*"))
	dir, _ := splitPattern(known + "*")
	dir = w.Resolve(dir)
	anyName := strings.HasSuffix(known, "/") && strings.Trim(gap.Replace(e.Target[len(known):], ""), "/*") == ""
	if anyName && (isSharedTemp(dir) || slices.Contains(w.Roots, dir)) {
		return []effect.Stake{unknown}
	}
	for i := range stakes {
		stakes[i].Vital = false // a guess is no ground for a refusal
	}
	return stakes
}

// elsewhere places a path on another machine, by its text alone.
func elsewhere(e effect.Effect) effect.Stake {
	p := pathname.Clean(e.Target)
	s := effect.Stake{Path: strings.Replace(gap.Show(p), "/~", "~", 1), Zone: effect.Elsewhere}
	dir, pattern := splitPattern(p)
	if pattern != "" && takesAll(pattern) {
		p = pathname.Clean(dir)
	}
	root, isTemp := wellknown.TempRoot(p)
	switch {
	case wellknown.IsDisk(p):
		s.Zone = effect.Disk
	case wellknown.IsSink(p), isTemp && (p != root || !e.Tree), wellknown.AlwaysRebuilt(path.Base(p)) && !strings.HasPrefix(p, "/var/log"):
		s.Zone = effect.Temp
	}
	s.Vital = e.Tree && !gap.In(p) && (wellknown.IsVital(p) || p == "/~" && pattern == "")
	if rel, inHome := pathname.Rel("/~", p); inHome {
		s.Guard = wellknown.HomeGuard(rel)
	}
	s.Precious = strings.Contains(p, "/.ssh/") || wellknown.IsData(path.Base(p)) || wellknown.Secrecy(p) == wellknown.Secret || isSystemFile(p)
	return s
}

func isSystemFile(p string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(p, "/"), "/")
	return top == "etc" || top == "boot" || top == "bin" || top == "sbin" || top == "lib" || top == "usr" || top == "proc" || top == "sys" || pathname.Within("/var/lib", p)
}
