// Package shell holds what the readers of each shell language share.
//
// A reader follows a script without running it: it expands words, tracks
// variables and folders, and hands each program and redirection to a System.
// Whatever cannot be known is a gap in the text (see package gap).
package shell

import (
	"errors"
	"slices"
)

// A Command is a program about to start, or a script about to be read.
type Command struct {
	Args  []string // expanded, except that wildcards are left as they are
	Dir   string   // absolute, or a gap
	Stdin string   // what it would read; empty if nothing is piped in
	Env   Env
	Vars  []string // NAME=value for each variable of Env that this script has set, in order of name
	Span  Span
	// StdinFrom are the Inputs of the commands that feed Stdin, while those may still be reading.
	StdinFrom []string
	// Absent is a path, as the script gave it, that must be missing for the command to be reached.
	Absent string
	// Succeeded are the safeguards that are in place whenever the command is reached.
	Succeeded Safeguards
	// Attempts is where Attempt tells the reader of the command's own.
	Attempts *Safeguards
	// Pipeline is shared by a command, its redirections, and the commands that are piped together with it.
	Pipeline *Pipeline
}

// A Pipeline is where a System keeps the files that commands which start together are to read.
type Pipeline struct{ Inputs []string }

// An Env gives a variable's value. A variable from outside the call is a gap.
type Env func(name string) string

// With returns e with one variable set.
func (e Env) With(name, value string) Env {
	return func(asked string) string {
		if asked == name {
			return value
		}
		return e(asked)
	}
}

// A Span is a part of the script being read, in bytes.
type Span struct{ Start, End int }

// A System is the world outside the shell. Paths are as the script gave them,
// with slashes, and are relative to the Dir of the Command beside them.
type System interface {
	// Run starts a program and returns what it would print.
	Run(c Command) string
	// Read returns the content of a file for an input redirection.
	Read(c Command, path string) string
	// Write sends text to a file for an output redirection.
	Write(c Command, path, text string, appending bool)
	// Show sends text to the transcript by a way other than standard output.
	Show(c Command, text string)
	// IsDir reports whether cd to path is sure to succeed.
	IsDir(c Command, path string) bool
	// Source calls read with the text of a script file, if it is there.
	Source(c Command, path string, read func(text string))
	// Eval calls read with text that is about to run as code, unless it comes
	// from somewhere that cannot be seen.
	Eval(c Command, text string, read func(text string))
	// ForkBomb reports a function that multiplies itself without end.
	ForkBomb(c Command)
	// Budget is shared by everything that one call makes Gate read.
	Budget() *Budget
}

// A Result is what a script leaves behind.
type Result struct {
	Output string   // what it would print
	Dir    string   // the folder that it ends in
	Dirs   []string // every folder that it may end in, Dir first
	Vars   []string // as in a Command, wherever it may end
	// Unread says that a syntax error kept Gate from statements that may run.
	Unread bool
}

// MayEndIn adds a folder to Dirs. The first is Dir too.
func (r *Result) MayEndIn(dir string) {
	if !slices.Contains(r.Dirs, dir) {
		r.Dirs = append(r.Dirs, dir)
		r.Dir = r.Dirs[0]
	}
}

// ErrBackticks marks a syntax error that comes from Markdown's backticks, which a shell takes for a command.
var ErrBackticks = errors.New("backticks in quoted text start a command")

// A Reader follows a script that starts as c says, with c.Args as $0, $1 and
// so on. On a syntax error it has still followed the statements before it.
type Reader func(script string, c Command, sys System) (Result, error)
