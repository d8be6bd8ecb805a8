package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/shadow"
	"agentgate/redact"
)

// newGate returns a judge under the user's settings that reaches nobody.
func newGate(cfg config.Config, cfgErr error) *gate.Gate {
	g := &gate.Gate{Policy: func(project string) (gate.Policy, error) {
		main, isShadow := shadow.MainTree(project)
		if !isShadow {
			policy, err := cfg.For(project)
			return policy, cmp.Or(cfgErr, err)
		}
		policy, err := cfg.For(main)
		policy.Protected = []string{main}
		return policy, cmp.Or(cfgErr, err)
	}}
	g.Runs = state.Path("runs")
	return g
}

func checkCommands() []command {
	return []command{{
		name: "check", args: "COMMAND", verbatim: true,
		summary: "Explain what Gate would say about a command",
		details: "Shows the verdict, each effect with what is at stake, and the rule behind it. For a question it also shows the narrowest " +
			"rule that would silence it. The command is never run and nobody is contacted. With - it is read from stdin.",
		examples: []string{"gate check 'git reset --hard'", "gate check --json 'rm -rf build'", "gate check --shell powershell 'Remove-Item -Recurse ~'"},
		setup: func(flags *pflag.FlagSet) action {
			asJSON := flags.Bool("json", false, "print the decision as JSON")
			shell := flags.String("shell", "", "the command's `LANGUAGE`: sh, zsh, powershell or cmd")
			byExit := flags.Bool("exit-code", false, "exit with 0 for pass or allow, 3 for ask and 4 for deny")
			return func(c *console, args []string) error { return check(c, args, gate.Shell(*shell), *asJSON, *byExit) }
		},
	}}
}

func check(c *console, args []string, shell gate.Shell, asJSON, byExit bool) error {
	// After a quoted command, these two are still Gate's.
	isOthers := func(arg string) bool { return arg != "--json" && arg != "--exit-code" }
	if len(args) > 1 && strings.Contains(args[0], " ") && !slices.ContainsFunc(args[1:], isOthers) {
		args, asJSON, byExit = args[:1], asJSON || slices.Contains(args, "--json"), byExit || slices.Contains(args, "--exit-code")
	}
	text := strings.Join(args, " ")
	switch {
	case !slices.Contains([]gate.Shell{gate.AnyShell, gate.POSIX, gate.Zsh, gate.PowerShell, gate.Cmd}, shell):
		return usageError("--shell is sh, zsh, powershell or cmd")
	case text == "":
		return usageError("name a command, as in: gate check 'git reset --hard'")
	case text == "-":
		data, err := io.ReadAll(io.LimitReader(c.in, 2<<20)) // enough to be told that it is too long
		if err != nil {
			return err
		}
		text = strings.ReplaceAll(plaintext.Decode(data), "\r\n", "\n")
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	call := gate.Call{Dir: dir, Actions: []gate.Action{{Kind: gate.RunCommand, Command: text, Shell: shell}}}
	d := newGate(config.Load()).Check(context.Background(), call).Redacted()
	if asJSON {
		err = c.printJSON(d)
	} else {
		explain(c, d)
	}
	if err != nil || !byExit {
		return err
	}
	return exitCode([...]int{gate.Ask: 3, gate.Deny: 4}[d.Verdict])
}

func explain(c *console, d gate.Decision) {
	c.printf("%s  %s\n", c.paint(verdictColour(d.Verdict), d.Verdict.String()), cmp.Or(d.Reason, "Gate has no objection; the host's own rules apply."))
	var exceptions []string
	command := "\x00"
	for _, f := range d.Findings {
		if f.Command != command {
			command = f.Command
			c.printf("\n  %s\n", c.paint(bold, redact.Visible(cmp.Or(command, "(the line itself)"))))
		}
		if f.Effect != "run" || f.Verdict != gate.Pass || len(d.Findings) == 1 {
			c.printf("    %s  %s  %s\n", c.paint(verdictColour(f.Verdict), f.Level), f.Summary, c.paint(faint, "["+cmp.Or(f.Rule, f.Effect)+"]"))
		}
		if f.Exception != "" && !slices.Contains(exceptions, f.Exception) {
			exceptions = append(exceptions, f.Exception)
		}
	}
	if d.Verdict != gate.Ask {
		return
	}
	if own, _ := config.LoadRepository(d.Project); own.Text() != "" && !own.Trusted() {
		c.printf("\nThis project's .gate.toml only tightens until you run gate trust.\n")
	}
	if len(exceptions) > 0 {
		c.printf("\nTo stop being asked, add to rules = [ … ] in %s:\n", config.Path())
		for _, exception := range exceptions {
			c.printf("  %s,\n", redact.Visible(exception))
		}
	}
}

func verdictColour(v gate.Verdict) colour {
	switch v {
	case gate.Deny:
		return red
	case gate.Ask:
		return yellow
	}
	return green
}
