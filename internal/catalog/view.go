package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// A view is the disk as one command finds it: from its folder, on its machine,
// and after what the call has done so far. Looking through it has no effects.
type view struct {
	machine Machine
	overlay *overlay
	place   *place
	dir     string
}

// maxJoined is how many of the files that a wildcard matches are read as one.
const maxJoined = 16

// abs places a path in the view's folder.
func (v view) abs(p string) string {
	if gap.Index(p) == 0 {
		return p
	}
	if rest, ok := strings.CutPrefix(p+"/", "/proc/self/cwd/"); ok {
		p = strings.TrimSuffix("./"+rest, "/")
	}
	return pathname.Abs(v.dir, p)
}

// locate returns where a path really is: on this disk, or on remote.
func (v view) locate(p string) (target, remote string) {
	target = v.abs(p)
	if v.place.remote != "" {
		for _, mount := range v.place.mounts {
			if rel, ok := pathname.Rel(mount.at, pathname.Clean(target)); ok && pathname.IsAbs(mount.source) {
				return mount.source + "/" + rel, ""
			} else if ok {
				return target, "the volume " + mount.source
			}
		}
		return target, v.place.remote
	}
	for _, link := range slices.Backward(v.overlay.links) {
		if rel, ok := pathname.Rel(link.at, pathname.Clean(target)); ok && (rel != "." || strings.HasSuffix(p, "/")) {
			target = link.source + "/" + rel
		}
	}
	return target, ""
}

// follow is like locate for a path that is opened, which goes through a link of its own name.
func (v view) follow(p string) (target, remote string) {
	target, remote = v.locate(p)
	for _, link := range slices.Backward(v.overlay.links) {
		if remote == "" && link.at == pathname.Clean(target) {
			target = link.source
		}
	}
	return target, remote
}

// key names a path among the files that the call has written.
func (v view) key(p string) string {
	target, remote := v.follow(p)
	return remote + pathname.Clean(target)
}

// original returns the file that p is a link to or a copy of, or "".
func (v view) original(p string) string {
	if target, _ := v.follow(p); target != v.abs(p) {
		return target
	}
	if source, ok := gap.Find(v.overlay.files[v.key(p)], gap.Unknown); ok && pathname.IsAbs(source) {
		return source
	}
	return ""
}

func (v view) stat(p string) (isDir, exists bool) {
	if made, touched := v.overlay.folders[v.key(p)]; touched {
		return made, made
	}
	if _, written := v.overlay.files[v.key(p)]; written {
		return false, true
	}
	target, remote := v.follow(p)
	if remote != "" || gap.In(target) {
		return false, false
	}
	return v.machine.Stat(target)
}

func (v view) isDir(p string) bool {
	isDir, _ := v.stat(p)
	return isDir
}

func (v view) exists(p string) bool {
	_, exists := v.stat(p)
	return exists
}

// secret names the key or credential file that p is or, with tree, holds.
func (v view) secret(p string, tree bool) (string, bool) {
	target, remote := v.follow(p)
	if remote != "" || gap.In(target) {
		return gap.Show(p), wellknown.Secrecy(gap.Show(target)) == wellknown.Secret && (!v.place.scrap || remote != v.place.remote)
	}
	return v.machine.Secret(target, tree)
}

// stored returns what is on the disk at p, which may be a wildcard for a few files in one folder.
func (v view) stored(p string, hide func(file, text string) string) (string, bool) {
	files := []string{p}
	if !strings.Contains(p, "**") {
		files = v.expand(p)
	}
	var joined strings.Builder
	for _, file := range files {
		text, ok := v.machine.ReadFile(file)
		if !ok || len(files) > maxJoined || !v.overlay.hasRoomFor(text) {
			return "", false
		}
		joined.WriteString(hide(file, text))
	}
	return joined.String(), true
}

func (v view) realPath(p string) string {
	target, remote := v.follow(p)
	if remote != "" || gap.In(target) {
		return target
	}
	return v.machine.Resolve(target)
}

// expand returns the files that a wildcard matches, or else p itself.
func (v view) expand(p string) []string {
	if pathname.IsPattern(p) && v.place.remote == "" && !gap.In(v.abs(p)) {
		if matches := v.machine.Glob(v.abs(p)); len(matches) > 0 {
			return matches
		}
	}
	return []string{p}
}

// isKeys reports whether p is a secret itself, or holds the home folder's keys.
func (v view) isKeys(p string) bool {
	if _, ok := v.secret(p, false); ok {
		return true
	}
	name, ok := v.secret(p, true)
	return ok && !strings.HasPrefix(path.Base(name), ".env")
}

// written returns the content that the call has given to p, if it has.
func (v view) written(p string) (text string, ok bool) {
	text, ok = v.overlay.files[v.key(p)]
	return text, ok
}

// writtenText is like written, with "" for a file that the call has not written.
func (v view) writtenText(p string) string { return v.overlay.files[v.key(p)] }

// put gives a file new content, for the rest of the call.
func (v view) put(p, text string) {
	key := v.key(p)
	v.overlay.files[key] = text
	delete(v.overlay.growing, key)
}

// extend adds text to a file. It returns the content, and how many of its last bytes it had to copy.
func (v view) extend(p, text string) (content string, copied int) {
	key := v.key(p)
	buffer := v.overlay.growing[key]
	if buffer == nil {
		before, written := v.overlay.files[key]
		if target, remote := v.follow(p); !written && remote == "" && !gap.In(target) {
			before, _ = v.machine.ReadFile(target)
		}
		buffer, text = new(strings.Builder), before+text
		v.overlay.growing[key] = buffer
	}
	buffer.WriteString(text)
	v.overlay.files[key] = buffer.String()
	return buffer.String(), len(text)
}

// putFolder makes p a folder, for the rest of the call.
func (v view) putFolder(p string) { v.overlay.folders[v.key(p)] = true }
