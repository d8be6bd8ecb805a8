package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/read/shell"
	"agentgate/internal/sys/pathname"
)

// An overlay is what a call has done to files so far, which its later commands
// find in place of what is on the disk. Its paths are those of view.key.
type overlay struct {
	files      map[string]string           // content
	growing    map[string]*strings.Builder // the same for files that are being added to, so that a line costs only its length
	folders    map[string]bool             // made, or if false deleted
	copied     map[string]string           // where the latest copy of a file went
	moves      relocations
	onlyCopies relocations // of files that git has since overwritten
	links      relocations
	mounts     relocations
	unpacked   relocations // folders that a download was unpacked in, and its host
	data       int         // bytes of files read so far
	temps      int         // temporary names given out
}

func newOverlay() overlay {
	return overlay{files: map[string]string{}, growing: map[string]*strings.Builder{}, folders: map[string]bool{}, copied: map[string]string{}}
}

// A relocation says that what is reached at one path really is at another.
type relocation struct{ at, source string }

// relocations are in the order in which they happened.
type relocations []relocation

// maxRelocations is how many moves, or links, of one call are followed.
const maxRelocations = 1000

// add reports whether there was room for one more.
func (r *relocations) add(at, source string) bool {
	if len(*r) == maxRelocations {
		return false
	}
	*r = append(*r, relocation{pathname.Clean(at), source})
	return true
}

// beforeMoves returns where the file at target was when the call began.
func (o *overlay) beforeMoves(target string) string {
	for _, move := range slices.Backward(o.moves) {
		if move.at == pathname.Clean(target) {
			target = move.source
		}
	}
	return target
}

// delete marks a path as gone. It returns the first places of what the call had moved there.
func (o *overlay) delete(key string, tree bool, budget *shell.Budget) []string {
	doomed := []string{key}
	for _, move := range slices.Backward(o.moves) {
		for _, target := range doomed {
			matched, _ := path.Match(target, move.at)
			below := tree && pathname.Within(strings.TrimSuffix(target, "/*"), move.at)
			if rel, ok := pathname.Rel(move.at, target); ok {
				doomed = append(doomed, pathname.Clean(move.source+"/"+rel))
			} else if matched || below {
				doomed = append(doomed, move.source)
			}
		}
		if !budget.Words(len(doomed)) || !budget.Text(len(doomed)) {
			return nil
		}
	}
	o.folders[key] = false
	return doomed[1:]
}

// freshName makes a temporary file's name differ from those given out before.
func (o *overlay) freshName(template string) string {
	o.temps++
	return template + strings.Repeat("X", min(o.temps, 100)-1)
}

// maxData is how much of the files that a call only reads is kept. Past it they are gaps, which
// keeps a long pipeline over a big file within the budget.
const maxData = 1 << 20

func (o *overlay) hasRoomFor(text string) bool {
	o.data += len(text)
	return o.data <= maxData
}
