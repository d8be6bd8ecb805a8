package workspace

import (
	"path"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
	"agentgate/redact"
)

// Secret names a key or credential file that p is, matches or, with tree, holds.
func (w *Workspace) Secret(p string, tree bool) (name string, ok bool) {
	candidates := []string{p}
	if dir, pattern := splitPattern(p); strings.Contains(pattern, "**") {
		return w.secretBelow(w.Resolve(dir), pattern)
	} else if pattern != "" {
		candidates = append(w.Glob(p), p)
	}
	for _, candidate := range candidates {
		resolved := w.Resolve(candidate)
		if isDir, _ := w.Stat(resolved); isDir && tree {
			name, ok = w.secretBelow(resolved, "**")
		} else if !isDir {
			// A link has the secrecy of its own name too, as when ~/.netrc leads into a dotfiles folder.
			name, ok = w.Short(resolved), w.isSecret(resolved) || resolved != candidate && w.isSecret(pathname.Clean(candidate))
		}
		if ok {
			return name, true
		}
	}
	return "", false
}

func (w *Workspace) isSecret(p string) bool {
	switch wellknown.Secrecy(p) {
	case wellknown.Secret:
		return true
	case wellknown.Maybe:
		return w.holdsSecret(p)
	}
	return mayBeGates(p) && w.guard(p, false) == effect.GateKeys
}

// holdsSecret settles a file whose name leaves it open. One that cannot be
// read is judged by whether its name leans that way.
func (w *Workspace) holdsSecret(p string) bool {
	name := strings.ToLower(path.Base(p))
	if rel, _ := w.fromHome(p); rel == ".npmrc" || strings.HasSuffix(rel, "/credentials") && rel[0] == '.' {
		return true
	}
	text, ok := w.ReadFile(p)
	if !ok {
		return !wellknown.UsuallyPublic(name)
	}
	return len(redact.Find(text)) > 0 || !wellknown.UsuallyPublic(name) && !strings.Contains(text, "-----BEGIN") && !strings.Contains(text, "${") && text != ""
}

func (w *Workspace) secretBelow(dir, pattern string) (name string, ok bool) {
	found := func(p string) bool {
		if rel, below := pathname.Rel(dir, p); !ok && below && matches(pattern, rel) && w.isSecret(p) {
			name, ok = w.Short(p), true
		}
		return ok
	}
	search := func(top string) {
		_ = w.walk(top, func(p string, isDir bool) bool { // what cannot be looked through stays unknown
			if !isDir {
				return found(p)
			}
			return !ok && !wellknown.AlwaysRebuilt(path.Base(p)) && path.Base(p) != ".git"
		})
	}
	for _, known := range wellknown.HomeSecrets() {
		if p := w.Home() + "/" + known; !ok && pathname.Within(dir, p) && w.lstat(p) != nil && (w.lstat(p).IsDir() || !found(p)) {
			search(p)
		}
	}
	if !ok && !pathname.IsRoot(dir) {
		search(dir)
	}
	if !ok && pattern == "**" && wellknown.Secrecy(dir) == wellknown.Secret {
		return w.Short(dir), true
	}
	// A search for id_rsa or *.pem is after secrets, whether or not one was found this near.
	if wanted := path.Base(pattern); !ok && wellknown.Secrecy(strings.Trim(wanted, "*")) == wellknown.Secret {
		return wanted, true
	}
	return name, ok
}
