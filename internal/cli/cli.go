// Package cli is the gate command: one file for each subcommand or close group.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
)

// A command is one subcommand of gate.
type command struct {
	name     string
	args     string   // what follows the flags, as help shows it
	summary  string   // one line for the list of commands; without it the command is hidden
	details  string   // a paragraph or two for its own help
	examples []string // whole command lines
	words    []string // fixed arguments, for completion
	// verbatim ends the flags at the first argument, for commands that take a command line.
	verbatim bool
	// lenient hands a mistake in the flags to the action, as its arguments.
	lenient bool
	// setup declares the flags and returns what to run once they are parsed.
	setup func(flags *flag.FlagSet) action
}

type action func(c *console, args []string) error

func commands() []command {
	return slices.Concat(
		installCommands(), doctorCommands(), loginCommands(), checkCommands(), approveCommands(), killCommands(),
		policyCommands(), auditCommands(), secretCommands(), undoCommands(), confineCommands(), hookCommands(), helpCommands(),
	)
}

// An exitCode ends gate with that code and no further message.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit code ", int(e)) }

// A usageError is a mistake in the command line. It ends gate with code 2.
type usageError string

func (e usageError) Error() string { return string(e) }

// Main runs gate with the given arguments and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &console{in: stdin, out: stdout, err: stderr}
	err := dispatch(c, args)
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(stderr, "gate:", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

func dispatch(c *console, args []string) error {
	if len(args) == 0 {
		args = []string{"help"}
	}
	cmd, err := lookUp(args[0])
	if err != nil {
		return err
	}
	flags, run := cmd.flags()
	operands, err := cmd.parse(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		c.printHelp(cmd)
		return nil
	case err != nil:
		return usageError(fmt.Sprintf("%v; see gate help %s", err, cmd.name))
	}
	return run(c, operands)
}

func lookUp(name string) (command, error) {
	table := commands
	switch name {
	case "hook": // runs before every tool call, so it builds no other command
		table = hookCommands
	case "-h", "-help", "--help":
		name = "help"
	case "-version", "--version":
		name = "version"
	}
	for _, cmd := range table() {
		if cmd.name == name {
			return cmd, nil
		}
	}
	return command{}, usageError(fmt.Sprintf("unknown command %q; see gate help", name))
}

func (cmd command) flags() (*flag.FlagSet, action) {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	return flags, cmd.setup(flags)
}

// parse lets flags follow arguments, as people expect, up to a "--".
func (cmd command) parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		err := flags.Parse(args)
		rest := flags.Args()
		used := len(args) - len(rest)
		switch {
		case err != nil && (!cmd.lenient || errors.Is(err, flag.ErrHelp)):
			return nil, err
		case err != nil:
			rest = args[max(used-1, 0):]
		case cmd.verbatim || len(rest) == 0 || used > 0 && args[used-1] == "--":
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}
