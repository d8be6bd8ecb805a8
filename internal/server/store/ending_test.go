package store

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata"

	"agentgate/internal/sys/wire"
)

func testGrace(f *fixture) {
	r := f.request("s", "terraform destroy")
	r.Content.Attended = true
	q, _, err := f.Ask(f.ctx, r)
	f.ok(err)
	at := q.WaitEndsAt()
	f.now = func() time.Time { return time.UnixMilli(at) }
	f.equal([]int{len(must(f.Expire(f.ctx))), len(must(f.Ended(f.ctx, Everyone, time.Minute, 10)))}, []int{0, 0})
	at += Grace.Milliseconds()
	f.equal(must(f.Ended(f.ctx, Everyone, time.Minute, 10))[0].Ending, timedOut) // even before it is recorded
	f.equal(must(f.Expire(f.ctx))[0].Ending, timedOut)

	approved := wire.Ending{Status: Approved, Cause: wire.BySilence}
	at += correctable.Milliseconds()
	f.equal(len(must(f.Withdraw(f.ctx, f.machine.ID, q.ID, &approved))), 0)
	f.equal(len(must(f.Ended(f.ctx, Everyone, time.Minute, 10))), 0)
	at--
	must(f.Withdraw(f.ctx, f.machine.ID, q.ID, &approved))
	f.equal(must(f.AnyQuestion(f.ctx, q.ID)).Ending, approved)
}

func testWithdrawalAtTheLastMoment(f *fixture) {
	early, late := f.ask("s", "rm a"), f.ask("s", "rm b")
	f.equal(must(f.Withdraw(f.ctx, f.machine.ID, early.ID, nil))[0].Ending, wire.Ending{Status: Withdrawn, Cause: wire.ByHook})
	f.pass(time.Minute - time.Second)
	f.equal(must(f.Withdraw(f.ctx, f.machine.ID, late.ID, nil))[0].Ending, timedOut)
}

func testMissedHooks(f *fixture) {
	dead, back, answered, present := f.ask("s", "rm a"), f.ask("s", "rm b"), f.ask("s", "rm c"), f.ask("s", "rm d")
	f.ok(f.Miss(f.ctx, []string{dead.ID, back.ID, answered.ID}))
	f.ok(f.Find(f.ctx, []string{back.ID}))
	must(f.Answer(f.ctx, answered.ID, Answer{Value: "yes"}))
	f.equal(len(must(f.AbandonAll(f.ctx, time.Hour))), 0)
	f.pass(time.Hour)
	f.equal(must(f.AbandonAll(f.ctx, time.Hour))[0].Ending, gone)
	f.equal([]Status{f.status(dead), f.status(back), f.status(answered), f.status(present)}, []Status{Withdrawn, Pending, Approved, Pending})
}

func testDaysAcrossDaylightSaving(f *fixture) {
	for name, c := range map[string]struct {
		month      time.Month
		day, hours int
	}{"Europe/Berlin": {time.October, 31, 25}, "America/New_York": {time.March, 14, 23}, "America/Santiago": {time.September, 5, 23}} {
		zone := must(time.LoadLocation(name))
		for day := c.day - 1; day <= c.day+1; day++ {
			for _, hour := range []int{1, 23} {
				f.now = func() time.Time { return time.Date(2027, c.month, day, hour, 30, 0, 0, zone) }
				f.ok(third(f.Ask(f.ctx, Request{Machine: f.machine, Content: Content{Type: Notice}})))
			}
		}
		days := must(f.Days(f.ctx, Everyone, 3, zone))
		f.equal([]any{days[1].Date, days[1].To - days[1].From}, []any{time.Date(2027, c.month, c.day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), int64(c.hours) * 3600_000})
		for _, day := range days {
			f.equal(day.Counts, map[Status]int{Told: 2})
		}
	}
}

func testRetentionInBatches(f *fixture) {
	must(f.writer.Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
		INSERT INTO questions (id, seq, machine_id, machine, session, status, content, created_at, expires_at, settled_at)
		SELECT CAST(i AS TEXT), -i, '', '', '', 'denied', '', 1, 1, 1 FROM n`, 2*pruneBatch+1))
	left := func() int { return must(one(f.ctx, f.reader, column[int], `SELECT COUNT(*) FROM questions`)) }
	stopped, stop := context.WithCancel(f.ctx)
	stop()
	f.is(f.Prune(stopped, time.Hour), context.Canceled)
	f.equal(left(), pruneBatch+1) // all that another writer had to wait for
	f.ok(f.Prune(f.ctx, time.Hour))
	f.equal(left(), 0)
}

func TestDatabaseFileIsWholeAfterACheckpoint(t *testing.T) {
	f := newFixture(t, "")
	f.ok(f.Checkpoint(f.ctx))
	from := f.dir
	f.dir = t.TempDir()
	for _, name := range backupFiles {
		f.ok(os.WriteFile(filepath.Join(f.dir, name), must(os.ReadFile(filepath.Join(from, name))), 0o600))
	}
	f.equal(must(f.open().MachineByKey(f.ctx, f.key)).ID, f.machine.ID)
}
