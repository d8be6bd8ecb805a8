//go:build unix

package checkpoint

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
	"agentgate/internal/undo/store"
)

// A cost is wall time, and the processor time of this process and its children.
type cost struct{ wall, cpu time.Duration }

func (c *cost) add(step func()) {
	cpu := func() time.Duration {
		var self, children syscall.Rusage
		_, _ = syscall.Getrusage(syscall.RUSAGE_SELF, &self), syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
		return time.Duration(self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano())
	}
	began, used := time.Now(), cpu()
	step()
	c.wall, c.cpu = c.wall+time.Since(began), c.cpu+cpu()-used
}

// BenchmarkCheckpoint takes turns between git status followed by cp of the
// unsaved files, a run's first checkpoint, and a later one after ten edits.
func BenchmarkCheckpoint(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("repository=", files), func(b *testing.B) {
			dir := testhome.Large(b, testhome.Empty(b), files)
			for _, unsaved := range []int{10, 1000} {
				b.Run(fmt.Sprint("unsaved=", unsaved), func(b *testing.B) { compareWithGit(b, dir, unsaved) })
			}
		})
	}
}

func compareWithGit(b *testing.B, dir string, unsaved int) {
	write := func(count, version int) {
		for n := range count {
			testhome.Write(b, dir, map[string]string{fmt.Sprint("unsaved/", n): fmt.Sprintf("%2000d%2000d", n, version)})
		}
		time.Sleep(50 * time.Millisecond) // as between two turns
	}
	write(unsaved, 0)
	testhome.Git(b, dir, "status")
	var plain, first, later cost
	call, copied := gate.Call{Session: "s", Dir: dir}, filepath.Join(os.TempDir(), "copied")
	for i := 1; b.Loop(); i++ {
		testtree.Must(b, os.RemoveAll(state.Path("snapshots")), os.RemoveAll(copied))
		plain.add(func() {
			testhome.Git(b, dir, "--no-optional-locks status --porcelain --ignored=matching")
			testtree.Must(b, exec.Command("cp", "-r", filepath.Join(dir, "unsaved"), copied).Run())
		})
		first.add(func() { Keeper{}.AtPrompt(b.Context(), call) })
		write(10, i)
		later.add(func() { Keeper{}.AtPrompt(b.Context(), call) })
		if got := moments(Keeper{}); got != "prompt, prompt" {
			b.Fatal(got)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(plain.cpu.Seconds()*1000/float64(b.N), "git+cp-cpu-ms")
	for name, c := range map[string]cost{"first": first, "later": later} {
		b.ReportMetric(float64(c.cpu)/float64(plain.cpu), name+"/git+cp-cpu")
		b.ReportMetric(float64(c.wall)/float64(plain.wall), name+"/git+cp-wall")
	}
}

// BenchmarkOrdinaryCall is what each later call of a turn pays.
func BenchmarkOrdinaryCall(b *testing.B) {
	dir := filepath.Join(testhome.New(b), "app")
	call, d := gate.Call{Session: "s", Dir: dir}, opaque(dir)
	for b.Loop() {
		Keeper{}.BeforeCall(b.Context(), call, d)
	}
	if runs := Runs(store.Open(config.Snapshot{})); len(runs[0].Checkpoints) != 1 {
		b.Fatal(moments(Keeper{}))
	}
}

// BenchmarkStored shows how a turn's checkpoints, and the list of runs, grow with what the store already holds.
func BenchmarkStored(b *testing.B) {
	for _, stored := range [][2]int{{10, 10}, {100, 10}, {10, 100}} {
		b.Run(fmt.Sprintf("runs=%d/checkpoints=%d", stored[0], stored[1]), func(b *testing.B) {
			dir, edits := filepath.Join(testhome.New(b), "app"), 0
			turn := func(session int) {
				call := gate.Call{Session: fmt.Sprint(session), Dir: dir}
				for _, take := range []func(context.Context, gate.Call){Keeper{}.AtPrompt, Keeper{}.AtFinish} {
					edits++
					testhome.Write(b, dir, map[string]string{"src/app.js": fmt.Sprint(edits)})
					take(b.Context(), call)
				}
			}
			for i := range stored[0] * stored[1] / 2 {
				turn(i / (stored[1] / 2))
			}
			b.Run("list", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if runs := Runs(store.Open(config.Snapshot{})); len(runs) != stored[0] {
						b.Fatal(len(runs), "runs")
					}
				}
			})
			b.Run("turn", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					turn(0)
				}
			})
		})
	}
}
