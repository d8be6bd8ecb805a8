package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// A container or a server that the agent works on most likely holds a copy of this project. So a script or
// a task that is run there is read from the project's file of the same name, and judged as running there.

// mirrored returns the project's file that a path on another machine is taken to be a copy of.
// Of /srv/shop/scripts/x.sh, that is the longest ending which the project has.
func (v view) mirrored(p string) (string, bool) {
	target, remote := v.follow(p)
	if remote == "" || v.place.project == "" || gap.In(path.Base(target)) || entry.Like("/bin/*|/sbin/*|/etc/*|/usr/*bin/*", target) {
		return "", false
	}
	names := strings.Split(strings.TrimPrefix(pathname.Clean(target), "/"), "/")
	for i := range names {
		file := v.place.project + "/" + strings.Join(names[i:], "/")
		if gap.In(file) {
			continue
		}
		if isDir, exists := v.machine.Stat(file); exists && !isDir {
			return file, true
		}
	}
	return "", false
}

// hasCode reports whether a script or a task file can be read, here or as the project's copy.
func (v view) hasCode(p string) bool {
	_, mirrored := v.mirrored(p)
	return mirrored || v.exists(p)
}

// mirroredCode is code for a file on another machine.
func mirroredCode(in *invocation, p string) (text string, lenient, ok bool) {
	file, ok := in.disk().mirrored(p)
	if !ok {
		return "", false, false
	}
	if text, written := in.call.overlay.files[file]; written {
		return text, in.place.lenient, in.visible(text)
	}
	if text, ok = in.call.machine.ReadFile(file); ok && !slices.Contains(in.call.Scripts, file) {
		in.call.Scripts = append(in.call.Scripts, file)
	}
	return text, true, ok
}

// isOwnOutput reports whether a path that the project's script touches elsewhere is what its build makes.
func (in *invocation) isOwnOutput(p string) bool {
	if !in.place.lenient || in.place.project == "" || pathname.IsAbs(p) || strings.Contains(p, "..") {
		return false
	}
	p = strings.TrimSuffix(path.Clean(p), "/*")
	return wellknown.AlwaysRebuilt(p) || wellknown.RebuiltIfIgnored(p) || wellknown.UsuallyRebuilt(path.Base(p))
}
