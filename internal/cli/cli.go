// Package cli is the gate command: one file for each subcommand or close group.
package cli

import (
	"errors"
	"fmt"
	"io"

	"agentgate/internal/sys/cmdline"
)

// An exitCode ends gate with that code and no further message.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit code ", int(e)) }

type usageError = cmdline.UsageError

// Main runs gate with the given arguments and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &console{in: stdin, out: stdout, err: stderr}
	var err error
	if len(args) > 0 && args[0] == "hook" { // runs before every tool call, so it builds no command
		err = hookMain(c, args[1:])
	} else {
		err = execute(c, args)
	}
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(stderr, "gate:", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}
