package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/config"
	"agentgate/internal/sys/detach"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
)

// checkpointCommand is the work on the store that outlasts the process that asks for it.
func checkpointCommand() command {
	return command{
		name: "checkpoint", args: "RUN", summary: "Take a checkpoint in the background", hidden: true,
		details:  "The hook starts this at most once a minute for a run. With --guard, a restore starts it, to be taken back if it is killed.",
		examples: []string{"gate checkpoint 5be1a07c33f2"},
		setup: func(flags *pflag.FlagSet) action {
			guard := flags.Bool("guard", false, "at the end of stdin, take back a restore that was cut short")
			return func(c *console, args []string) error {
				cfg, err := config.Load()
				switch {
				case *guard:
					_, _ = io.Copy(io.Discard, c.in)
					_, err = store.Open(cfg.Snapshot).Recover()
					return err
				case len(args) != 1:
					return usageError("give a run's id")
				case err != nil:
					return err
				}
				return checkpoint.Keeper{Settings: cfg.Snapshot}.Meanwhile(context.Background(), args[0])
			}
		},
	}
}

// checkpointLater starts a checkpoint that the hook does not wait for. If it cannot, the next one is a minute away.
func checkpointLater(runID string) {
	if cmd, err := detach.Gate("checkpoint", runID); err == nil && cmd.Start() == nil {
		_ = cmd.Process.Release()
	}
}

// standGuard starts a process that takes a restore back at once if this one is
// killed. Without one, the next gate undo, rewind or review does.
func standGuard() (standDown func()) {
	cmd, err := detach.Gate("checkpoint", "--guard")
	if err != nil {
		return func() {}
	}
	lifeline, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() { _, _, _ = cmd.Process.Kill(), lifeline.Close(), cmd.Wait() }
}

func diagnoseCheckpoints(cfg config.Snapshot) diagnosis {
	if cfg.Off {
		return diagnosis{"checkpoints", "warn", "snapshots are off, so no call or run can be taken back", "Remove off = true under [snapshot]."}
	}
	runs := checkpoint.Runs(store.Open(cfg))
	if len(runs) == 0 {
		return diagnosis{"checkpoints", "ok", "none yet; the first is taken when an agent starts work", ""}
	}
	seen := map[string]bool{}
	for _, run := range runs { // the latest in each folder, whose first checkpoint a rewind goes back to
		if seen[run.Root] {
			continue
		}
		seen[run.Root] = true
		for _, record := range []store.Record{run.Checkpoints[0], run.Latest()} {
			if flaw := checkpoint.Flaw(record); flaw != "" && !record.Pruned {
				detail := fmt.Sprintf("checkpoint %d of run %s in %s is %s", record.Checkpoint.Number, run.ID, run.Root, flaw)
				return diagnosis{"checkpoints", "warn", detail, "See gate rewind --list there. Raise snapshot.max_mb, or move large data out of the project."}
			}
		}
	}
	latest := runs[0]
	return diagnosis{"checkpoints", "ok", fmt.Sprintf("the latest is whole, from %s in %s", latest.Latest().Time.Local().Format(time.DateTime), latest.Root), ""}
}
