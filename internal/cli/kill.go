package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/host"
	"agentgate/internal/ledger"
	"agentgate/internal/run"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/checkpoint"
	"agentgate/policycache"
	"agentgate/redact"
)

func killCommands() []command {
	return []command{{
		name:    "kill",
		args:    "[SESSION]",
		summary: "Stop every agent on this machine, or one run",
		details: "Every tool call is refused until gate resume. No server is needed. A command that is already running goes on.\n\n" +
			"SESSION is a run's id as gate audit, gate review --list or the dashboard shows it, or the host's whole session id.",
		examples: []string{"gate kill"},
		setup:    func(*pflag.FlagSet) action { return killAgents },
	}, {
		name:     "resume",
		args:     "[SESSION]",
		summary:  "Let agents work again after gate kill",
		details:  "Needs a terminal, so that an agent cannot do it. A kill that was set on a server is lifted there.",
		examples: []string{"gate resume"},
		setup:    func(*pflag.FlagSet) action { return resumeAgents },
	}, {
		name:    connect.WatchCommand,
		summary: "Follow the server's kill switch; the hook starts this",
		hidden:  true,
		setup: func(*pflag.FlagSet) action {
			return func(*console, []string) error {
				cfg, _ := config.Load() // the hook reports a broken config; kills matter regardless
				return connect.Watch(context.Background(), cfg)
			}
		},
	}}
}

func killAgents(c *console, args []string) error {
	scope, who, seen, err := killScope(args)
	if err != nil {
		return err
	}
	if err := connect.LocalSwitch().SetKilled(scope, true); err != nil {
		return err
	}
	if seen {
		c.printf("%s %s. Each tool call is refused until gate resume.\n", c.paint(red, "Stopped"), who)
	} else {
		c.printf("Gate has not seen %s, so nothing that runs now may be stopped. A session with exactly that id is refused until gate resume.\n"+
			"gate audit shows each run's id, and gate kill alone stops every agent.\n", who)
	}
	notePerson(c, "kill", who)
	return nil
}

func resumeAgents(c *console, args []string) error {
	scope, who, _, err := killScope(args)
	if err != nil {
		return err
	}
	if err := c.needPerson("gate resume"); err != nil {
		return err
	}
	local := connect.LocalSwitch()
	switch {
	case scope == policycache.Everything && local.AnyKilled():
		err = local.LiftAll()
	case !local.Killed(scope):
		c.printf("gate kill had not stopped %s.\n", who)
		tellOfServerKill(c)
		return nil
	case local.Killed(policycache.Everything):
		return usageError("every agent is stopped, not one run; use gate resume alone")
	default:
		err = local.SetKilled(scope, false)
	}
	if err != nil {
		return err
	}
	c.printf("%s %s.\n", c.paint(green, "Resumed"), who)
	notePerson(c, "resume", who)
	tellOfServerKill(c)
	return nil
}

func tellOfServerKill(c *console) {
	cfg, _ := config.Load()
	if account, err := connect.Find(cfg); err == nil && account.Cache().AnyKilled() {
		c.printf("A kill from %s was on when last heard of. It can only be lifted there.\n", account.URL)
	}
}

// notePerson records what a person did. That stands even if it cannot be recorded.
func notePerson(c *console, kind, text string) {
	cfg, _ := config.Load()
	if err := ledger.Note(cfg.Ledger, kind, text); err != nil {
		fmt.Fprintln(c.err, "gate: not recorded in the ledger:", err)
	}
}

// killScope returns the session that the arguments name, and whether Gate has seen it.
func killScope(args []string) (scope, who string, seen bool, err error) {
	switch {
	case len(args) > 1:
		return "", "", false, usageError("name one session, or none for every agent")
	case len(args) == 0 || args[0] == "":
		return policycache.Everything, "the agents on this machine", true, nil
	}
	scope, seen = sessionOf(args[0])
	return scope, "the run " + redact.Visible(args[0]), seen, nil
}

// sessionOf finds the host's session behind any id by which Gate shows a run.
func sessionOf(id string) (session string, seen bool) {
	for _, h := range host.Callers() {
		if run.Load(state.Path("runs"), h.Name+" "+id).Project != "" {
			return id, true
		}
	}
	cfg, _ := config.Load()
	if session, ok := checkpoint.SessionOf(cfg.Snapshot, id); ok {
		return session, true
	}
	if reader, err := ledger.Open(); err == nil {
		if events, _ := reader.Last(1, func(e ledger.Event) bool { return e.IsOfRun(id) }); len(events) > 0 {
			return events[0].Session, true
		}
	}
	return id, false
}
