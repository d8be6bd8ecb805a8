package report

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
	"agentgate/remote"
)

// A Phone can be told how a run went. It returns the host that the notice was sent to.
type Phone interface {
	Connected() bool
	Tell(context.Context, remote.Notice) (host string, err error)
}

// Send tells the phone that a run has finished or waits at the desk, if the
// person has turned that on. It does so once for each state that the run comes to.
func Send(ctx context.Context, cfg config.Config, phone Phone, session string, waiting bool) error {
	if !cfg.Approver.Reports || session == "" || !phone.Connected() {
		return nil
	}
	r := buildSoon(ctx, cfg, session)
	mark, now := state.Path("runs", "reported-"+store.Key(session)), fmt.Sprint(waiting, r.To.UnixNano(), r.Summary())
	before, _ := state.ReadFile(mark, 1<<10)
	if idle := !waiting && r.Calls+len(r.Changed) == 0; idle || string(before) == now {
		return nil
	}
	if err := state.WriteFile(mark, []byte(now)); err != nil {
		return err
	}
	host, err := phone.Tell(ctx, remote.Notice{
		Agent: r.Agent, Project: filepath.Base(r.Project), Session: session, Waiting: waiting, Summary: r.Summary(), Report: r.Text(5),
	})
	if err != nil {
		_ = state.WriteFile(mark, nil) // so that the next event tries again
		return ledger.Note(cfg.Ledger, "report", fmt.Sprintf("the report on run %s may not have reached the phone: %v", session, err))
	}
	return ledger.Note(cfg.Ledger, "report", fmt.Sprintf("sent the report on run %s to %s", session, host))
}

// buildSoon reads only the recent ledger, and leaves half of the time for sending.
func buildSoon(ctx context.Context, cfg config.Config, session string) *Report {
	if end, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(end)/2)
		defer cancel()
	}
	began := time.Now()
	for _, run := range checkpoint.OfSession(store.Open(cfg.Snapshot), session) {
		if first := run.Checkpoints[0].Time; first.Before(began) {
			began = first
		}
	}
	return Build(ctx, cfg, session, began.Add(-24*time.Hour))
}
