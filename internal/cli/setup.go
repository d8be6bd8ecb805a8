package cli

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"agentgate/internal/setup"
)

func setupCommand() command {
	return command{
		name:    "setup",
		summary: "Guard your agents and connect your phone, step by step",
		details: "Registers Gate in the agents on this machine, offers the ways to a phone, and asks whether to park questions that nobody answers. " +
			"It ends when the phone has answered a test question, or says what is left. You can stop it and run it again; what is done stays as it is.\n\n" +
			"--phone server runs gate-server here as a service, behind Tailscale or at --url, unless a server already answers at --url. " +
			"--url alone connects to a server that already runs.\n\n" +
			"Without a terminal it asks nothing and waits for nobody. It exits with 1 if a step failed.",
		examples: []string{
			"gate setup", "gate setup --phone ntfy", "gate setup --phone server --url https://gate.example.com",
			"gate setup --phone server --dry-run", "gate setup --phone none",
		},
		setup: func(flags *pflag.FlagSet) action {
			var o setup.Options
			flags.StringVar(&o.Phone, "phone", "", "the `WAY` to the phone: ntfy, server or none")
			flags.StringVar(&o.URL, "url", "", "the `ADDRESS` of the server, or of an ntfy server other than ntfy.sh")
			flags.IntVar(&o.Port, "port", 0, "the loopback `PORT` of the server on this machine; 4283 unless it was set before")
			flags.BoolVar(&o.NoKeychain, "no-keychain", false, "keep the key in a private file")
			flags.BoolVar(&o.DryRun, "dry-run", false, "show the changes and make none")
			return func(c *console, args []string) error { return runSetup(c, args, o) }
		},
	}
}

func runSetup(c *console, args []string, o setup.Options) error {
	if len(args) > 0 {
		return usageError("gate setup takes no arguments; see gate help setup")
	}
	guard := func() error {
		err := (&installer{dryRun: o.DryRun}).install(c, nil)
		if _, told := errors.AsType[exitCode](err); err != nil && !told {
			c.printf("%v\n", err)
		}
		return err
	}
	err := setup.Run(context.Background(), o, c.forSetup(), guard)
	if errors.Is(err, setup.ErrUnfinished) {
		return exitCode(1)
	}
	return err
}

func (c *console) forSetup() setup.Console {
	if !c.interactive() {
		return setup.Console{Out: c.out}
	}
	return setup.Console{Out: c.out, Ask: c.prompt}
}

// uninstallAction takes Gate out of the hosts, and then offers to take away what gate setup added.
func uninstallAction(flags *pflag.FlagSet) action {
	in := newInstaller(flags)
	agreed := flags.Bool("service", false, "remove gate-server's service too, without asking")
	return func(c *console, names []string) error {
		err := in.uninstall(c, names)
		whole := len(names) == 0 && !in.inProject
		if err == nil && (whole || *agreed) {
			err = setup.OfferRemoval(context.Background(), c.forSetup(), *agreed, in.dryRun)
		}
		return err
	}
}
