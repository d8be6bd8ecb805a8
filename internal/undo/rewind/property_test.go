//go:build unix

package rewind

import (
	"testing"

	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testtree"
)

func FuzzARewindReturnsWhateverWasDone(f *testing.F) {
	for seed := range uint64(16) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		b := newBench(t, "")
		t.Cleanup(func() { _ = state.RemoveAll(b.dir) }) // it may hold read-only folders
		v := testtree.NewVandal(b.dir, seed)
		v.Steps(25) // the person's unsaved work
		before := b.state()
		b.run("s", "true")
		v.Steps(20)
		if b.prompt(); seed%2 == 0 {
			v.Steps(20)
			b.finish()
		}
		after := b.state()
		undoID, left := b.rewind(1, false)
		b.want(left, "")
		if testtree.Same(t, b.state(), before); undoID != "" {
			b.undo(undoID)
		}
		testtree.Same(t, b.state(), after)
	})
}
