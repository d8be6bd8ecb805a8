package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentgate/internal/config"
	"agentgate/internal/sys/cmdline"
	"agentgate/internal/sys/version"
)

// A command is one subcommand of gate. Its help, its completion and its part of docs/reference/commands.md are made from this.
type command struct {
	name     string
	args     string   // what follows the flags, as help shows it
	summary  string   // one line for the list of commands
	details  string   // a paragraph or two for its own help
	examples []string // whole command lines
	words    []string // fixed arguments, for completion
	hidden   bool
	// verbatim ends the flags at the first argument, for commands that take a command line.
	verbatim bool
	// setup declares the flags and returns what to run once they are parsed.
	setup func(flags *pflag.FlagSet) action
}

type action func(c *console, args []string) error

const exitCodes = `  0  Done.
  1  The command failed, or found what it looks for: a fault, a secret, a broken record.
  2  The command line is wrong. From gate hook: a refusal, where the host reads no answer.`

func commands() []command {
	return slices.Concat(
		[]command{setupCommand()},
		installCommands(), doctorCommands(), loginCommands(), checkCommands(), approveCommands(), allowCommands(), awayCommands(), killCommands(),
		policyCommands(), auditCommands(), secretCommands(), undoCommands(), confineCommands(),
		[]command{reportCommand(), mcpCommand(), hookCommand(), versionCommand()},
	)
}

// execute takes the command from the first word alone. Cobra would also find one
// behind flags, where Gate does not look when it judges an agent's use of gate.
func execute(c *console, args []string) error {
	config.PinFolders()
	name, rest := "help", args
	if len(args) > 0 {
		name, rest = args[0], args[1:]
	}
	switch name {
	case "-h", "--help":
		name = "help"
	case "--version":
		name = "version"
	}
	root := rootCommand(c)
	known := slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == name })
	if !known && name != cobra.ShellCompRequestCmd {
		return cmdline.Mistake(root, "unknown command %q", name)
	}
	root.SetArgs(append([]string{name}, rest...))
	root.SetOut(c.out)
	root.SetErr(c.err)
	return root.Execute()
}

func rootCommand(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:     "gate",
		Short:   "Gate judges a coding agent's tool calls before they run",
		Long:    "Exit codes, unless a command's help gives others:\n" + exitCodes,
		Example: cmdline.Examples("gate setup", "gate check 'git push --force'", "gate help install"),
	}
	for _, cmd := range commands() {
		root.AddCommand(cmd.build(c))
	}
	cmdline.Prepare(root)
	return root
}

func (cmd command) build(c *console) *cobra.Command {
	built := &cobra.Command{
		Use: cmd.name, Short: cmd.summary, Long: cmd.details, Example: cmdline.Examples(cmd.examples...),
		Hidden: cmd.hidden, DisableFlagsInUseLine: true,
	}
	if len(cmd.words) > 0 { // unlike ValidArgs, this completes every argument
		built.ValidArgsFunction = cobra.FixedCompletions(cmd.words, cobra.ShellCompDirectiveNoFileComp)
	}
	run := cmd.setup(built.Flags())
	built.RunE = func(_ *cobra.Command, args []string) error { return run(c, args) }
	built.Flags().SetInterspersed(!cmd.verbatim)
	if built.HasFlags() {
		built.Use += " [FLAGS]"
	}
	built.Use = strings.TrimSpace(built.Use + " " + cmd.args)
	return built
}

// hookCommand is here for help and completion. Main goes to hookMain without it.
func hookCommand() command {
	return command{
		name:    "hook",
		summary: "Answer one tool call from an agent host",
		details: "Hosts run this before and after each tool call, with the call as JSON on stdin; gate install sets that up. " +
			"The answer is in the host's own shape. If anything goes wrong, it is a question that names the cause.\n\n" +
			"GATE_DEADLINE sets the deadline too, to a second or more; if both are given, the shorter counts. " +
			`With "gate_self_test": true at the top of the JSON, the call is judged and answered, but nothing is recorded, held, saved or sent.`,
		examples: []string{"gate hook --host claude --deadline 55s < call.json"},
		setup: func(flags *pflag.FlagSet) action {
			flags.AddGoFlagSet(new(hookOptions).flags())
			return hookMain
		},
	}
}

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print Gate's version",
		examples: []string{"gate --version"},
		setup: func(*pflag.FlagSet) action {
			return func(c *console, _ []string) error {
				c.printf("gate %s\n", version.String())
				return nil
			}
		},
	}
}
