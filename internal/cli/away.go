package cli

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/approval"
	"agentgate/internal/approval/away"
	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/sys/plaintext"
)

func awayCommands() []command {
	return []command{{
		name:    "away",
		summary: "Keep agents working while you are gone",
		details: "A question that nobody answers is parked, and the agent is told to go on with other work. You can answer it for a day, " +
			"on the phone or with gate approve. A call whose whole risk is local work that Gate has just saved goes ahead. Needs a terminal.",
		examples: []string{"gate away", "gate away --for 2h"},
		setup: func(flags *pflag.FlagSet) action {
			length := flags.Duration("for", 0, "come back by yourself after this `DURATION`, such as 90m")
			return func(c *console, args []string) error { return goAway(c, args, *length, flags.Changed("for")) }
		},
	}, {
		name:     "back",
		summary:  "Be asked at the desk again",
		details:  "Ends gate away, and an away that was set from the phone for this machine. Calls that are parked stay parked.",
		examples: []string{"gate back"},
		setup:    func(*pflag.FlagSet) action { return comeBack },
	}, {
		name:   connect.ListenCommand,
		hidden: true,
		setup: func(*pflag.FlagSet) action {
			return func(*console, []string) error { return approval.Listen(context.Background(), personsLink()) }
		},
	}}
}

// personsLink is for a person's command. The hook reports a broken config, and these work regardless.
func personsLink() *connect.Link {
	cfg, _ := config.Load()
	return connect.Open(cfg, nil)
}

func goAway(c *console, args []string, length time.Duration, timed bool) error {
	switch {
	case len(args) > 0:
		return usageError("gate away takes no arguments; give a time with --for")
	case timed && length <= 0:
		return usageError("--for takes a duration such as 90m or 2h")
	}
	if err := c.needPerson("gate away"); err != nil {
		return err
	}
	if err := away.Set(length); err != nil {
		return err
	}
	until := "until gate back"
	if timed {
		until = "until " + time.Now().Add(length).Format("Monday 15:04")
	}
	c.printf("%s %s. A question that nobody answers is parked, and the agent goes on.\n", c.paint(green, "Away"), until)
	notePerson(c, "away", until)
	link := personsLink()
	if !link.Connected() {
		c.printf("No phone is connected, so parked calls wait for gate approve.\n")
	}
	_ = link.SetAway(context.Background(), true, length) // it only lets the dashboard show it
	return nil
}

func comeBack(c *console, args []string) error {
	if len(args) > 0 {
		return usageError("gate back takes no arguments")
	}
	if err := away.Clear(); err != nil {
		return err
	}
	notePerson(c, "back", "")
	cfg, _ := config.Load()
	switch err := personsLink().SetAway(context.Background(), false, 0); {
	case away.Is(cfg) != away.No:
		c.printf("Questions are still parked, because of GATE_AWAY, or away = true in %s.\n", config.Path())
	case err != nil:
		c.printf("Back on this machine, but its server could not be told (%v). If away is on there, end it on the dashboard.\n", err)
	default:
		c.printf("%s A question that nobody answers comes to the desk again.\n", c.paint(green, "Back."))
	}
	if waiting, _ := approval.List(); len(waiting) > 0 {
		c.printf("Waiting for you: %s. See gate approve.\n", plaintext.Count(len(waiting), "call"))
	}
	c.printf("gate report says what happened.\n")
	return nil
}
