package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
)

// BenchmarkBefore saves, into an empty store, for rm -rf of a folder that has
// 100 committed files and some unsaved ones of 4 kB.
func BenchmarkBefore(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		dir := testhome.Large(b, testhome.Empty(b), files)
		for i, unsaved := range []int{10, 100, 1000} {
			target := filepath.Join(dir, fmt.Sprint("d", i))
			finding := gate.Finding{Effect: "delete", Zone: "project", Target: target}
			for n := range unsaved {
				name := fmt.Sprint("unsaved", n)
				testhome.Write(b, target, map[string]string{name: fmt.Sprintf("%4096d", n)})
				finding.Files = append(finding.Files, filepath.Join(target, name))
			}
			b.Run(fmt.Sprintf("repository=%d/unsaved=%d", files, unsaved), func(b *testing.B) {
				for b.Loop() {
					if undo := before(config.Snapshot{}, gate.Decision{Project: dir, Findings: []gate.Finding{finding}}); !strings.HasPrefix(undo, "Can be") {
						b.Fatal(undo)
					}
					b.StopTimer()
					testtree.Must(b, os.RemoveAll(state.Path()))
					b.StartTimer()
				}
			})
		}
	}
}

func BenchmarkBeforeHarmless(b *testing.B) {
	d := gate.Decision{Project: "/app", Findings: []gate.Finding{{Effect: "run"}, {Effect: "read", Zone: "project", Target: "/app/a"}}}
	for b.Loop() {
		Open(config.Snapshot{}).Before(context.Background(), gate.Call{}, d)
	}
}
