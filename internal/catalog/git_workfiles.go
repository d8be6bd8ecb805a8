package catalog

import (
	"cmp"
	"maps"
	"slices"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// workFiles is a work tree as the call has left it so far, which git does not know. Its paths have no links in them.
type workFiles struct {
	disk    view
	root    string
	touched map[string]string // how the call spells each path that it has written or deleted
}

func newWorkFiles(disk view, root string) workFiles {
	t := workFiles{disk: disk, root: root, touched: map[string]string{}}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(disk.overlay.files)), maps.Keys(disk.overlay.folders)) {
		if pathname.IsAbs(key) && !gap.In(key) {
			t.touched[disk.machine.Resolve(key)] = key
		}
	}
	return t
}

func (t workFiles) spelled(p string) string { return cmp.Or(t.touched[p], p) }

// made returns the files that the call has made, in order.
func (t workFiles) made() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.touched)), func(p string) bool {
		_, written := t.disk.written(t.spelled(p))
		_, isOld := t.disk.machine.Stat(p)
		return !written || isOld || !pathname.Within(t.root, p)
	})
}

// isLeft reports whether the call has deleted neither the file nor a folder that holds it.
func (t workFiles) isLeft(file string) bool {
	if _, written := t.disk.written(t.spelled(file)); written {
		return t.disk.exists(t.spelled(file))
	}
	for p := file; len(p) > len(t.root); p = pathname.Dir(p) {
		if !t.disk.exists(t.spelled(p)) {
			return false
		}
	}
	return true
}

// beforeMoves returns where else in the tree a file was when the call began, or "".
func (t workFiles) beforeMoves(file string) string {
	source := t.disk.machine.Resolve(t.disk.overlay.beforeMoves(t.spelled(file)))
	if source == file || !pathname.Within(t.root, source) {
		return ""
	}
	return source
}
