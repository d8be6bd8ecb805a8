package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/run/report"
)

type reportFlags struct{ json, markdown, exitCode bool }

func reportCommand() command {
	return command{
		name: "report", args: "[RUN]", summary: "Show what an agent run did",
		details: "One screen says what still waits for you, what was refused, what was approved and by whom, what went ahead because it was saved, " +
			"what left the machine and what changed, each with the command that deals with it. " +
			"RUN is the host's session id, or a run's id from gate audit or gate rewind --list. Without it, the run is the latest in this project, or else the latest of all.",
		examples: []string{"gate report", "gate report --json", "gate report --markdown --exit-code"},
		setup: func(flags *pflag.FlagSet) action {
			var f reportFlags
			flags.BoolVar(&f.json, "json", false, "print all of it as JSON")
			flags.BoolVar(&f.markdown, "markdown", false, "print it as Markdown, for a job's summary")
			flags.BoolVar(&f.exitCode, "exit-code", false, "exit with 3 if a call was refused or still waits")
			return func(c *console, args []string) error {
				if both := f.json && f.markdown; both || len(args) > 1 {
					return usageError("give at most one run, and --json or --markdown but not both")
				}
				return showReport(c, f, strings.Join(args, ""))
			}
		},
	}
}

func sendReport(ctx context.Context, cfg config.Config, session string, waiting bool) error {
	return report.Send(ctx, cfg, connect.Open(cfg, nil), session, waiting)
}

func showReport(c *console, f reportFlags, id string) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	dir, _ := realWorkingDir() // without one, the latest run of all
	session, err := report.Find(cfg, id, dir)
	if errors.Is(err, report.ErrNoRun) {
		return errors.New(err.Error() + "; gate doctor shows whether the hook is called")
	} else if err != nil {
		return err
	}
	ctx := context.Background()
	r := report.Build(ctx, cfg, session, time.Time{})
	const linesPerHeading = 8
	switch {
	case f.json:
		err = c.printJSON(r)
	case f.markdown:
		c.printf("%s", r.Markdown())
	default:
		c.printf("%s", r.Text(linesPerHeading))
	}
	if err == nil && c.interactive() { // a script or an agent is not the person
		err = r.Seen(ctx, cfg.Snapshot)
	}
	if err == nil && f.exitCode && r.NeedsAttention() {
		return exitCode(3)
	}
	return err
}
