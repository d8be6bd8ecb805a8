package store

import (
	"path/filepath"
	"testing"
	"time"
)

func TestRestoredDatabaseClaimsNoKillAndReusesNoCursor(t *testing.T) {
	f, file := newFixture(t, ""), filepath.Join(t.TempDir(), "backup")
	must(f.Kill(f.ctx, Scope{}, f.device))
	kills := must(f.Kills(f.ctx, ""))
	holding, _ := f.machine.Holds(kills, "")
	f.ok(f.Confirm(f.ctx, []Holding{holding}))
	f.ok(Backup(f.ctx, f.dir, file))
	f.ok(f.Resume(f.ctx, Scope{}, func(Kill) bool { return true }))
	read := must(f.LastRecord(f.ctx))

	f.dir = filepath.Join(t.TempDir(), "restored")
	f.ok(Restore(f.ctx, file, f.dir))
	f.Store = f.open()
	f.equal(must(f.MachineByKey(f.ctx, f.key)).Has(kills[0]), false)
	f.equal(must(f.LastRecord(f.ctx)) > read, true)
}

func TestRecordsEndWithRetentionAndTheirCursorGoesOn(t *testing.T) {
	f := newFixture(t, "")
	last := must(f.LastRecord(f.ctx))
	f.pass(48 * time.Hour)
	f.ok(f.Prune(f.ctx, 24*time.Hour))
	must(f.Kill(f.ctx, Scope{}, f.device))
	records, through, err := f.Records(f.ctx, 0, last+10, 10)
	f.equal([]any{last > 1, len(records), through, err}, []any{true, 2, last + 1, nil})
}
