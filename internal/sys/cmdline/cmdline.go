// Package cmdline sets cobra up in the same way for gate and gate-server.
//
// Never give cobra a template (SetUsageTemplate and its kin). That links
// text/template's executor, and the linker then keeps every exported method of
// every type, which makes the hook larger and slower to start.
package cmdline

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A UsageError is a mistake in the command line. It ends a program with code 2.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Mistake returns a usage error that points to a command's help.
func Mistake(cmd *cobra.Command, format string, args ...any) error {
	program := cmd.Root().Name()
	return UsageError(fmt.Sprintf(format, args...) + "; see " + program + " help" + strings.TrimPrefix(cmd.CommandPath(), program))
}

// Prepare adds the completion and help commands to a program's root command.
// It leaves the printing of errors to the caller.
func Prepare(root *cobra.Command) {
	cobra.EnableCommandSorting = false // commands are listed in the order in which people need them
	cobra.MousetrapHelpText = ""       // a shortcut in Windows may start either program
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return Mistake(cmd, "%v", err) })
	root.PersistentFlags().BoolP("help", "h", false, "explain the command")
	root.AddCommand(completionCommand(root.Name()))
	root.SetHelpCommand(helpCommand(root.Name()))
	root.InitDefaultHelpCmd()

	// Gate lets an agent ask for help, so --help=false must not run the command.
	check := root.PersistentPreRunE
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case cmd.Flags().Changed("help"):
			return pflag.ErrHelp
		case check != nil:
			return check(cmd, args)
		}
		return nil
	}

	printHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Long = wrap(Description(cmd), 80)
		printHelp(cmd, args)
	})
}

// Description returns a command's summary as a sentence, and then its details.
func Description(cmd *cobra.Command) string {
	return strings.TrimSpace(cmd.Short + ".\n\n" + cmd.Long)
}

// Examples lays command lines out for cobra's help.
func Examples(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return "  " + strings.Join(lines, "\n  ")
}

// helpCommand differs from cobra's own in that an unknown topic is a usage error.
func helpCommand(program string) *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Explain a command",
		Example: Examples(program+" help completion", program+" completion --help"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if topic, rest, _ := cmd.Root().Find(args); len(rest) == 0 {
				for _, sub := range topic.Commands() {
					if !sub.Hidden {
						names = append(names, sub.Name())
					}
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, _, _ := cmd.Root().Find(args)
			if len(args) > 0 && !topic.HasParent() {
				return Mistake(topic, "unknown command %q", args[0])
			}
			topic.InitDefaultHelpFlag()
			topic.InitDefaultVersionFlag()
			return topic.Help()
		},
	}
}

// wrap fills each paragraph to a width. One with indented lines is left as it is laid out.
func wrap(text string, width int) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		if strings.Contains("\n"+paragraph, "\n ") {
			continue
		}
		var lines []string
		for word := range strings.FieldsSeq(paragraph) {
			if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
		paragraphs[i] = strings.Join(lines, "\n")
	}
	return strings.Join(paragraphs, "\n\n")
}
