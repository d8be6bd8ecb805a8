package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// A command is a program's name and arguments, with the folder, input and variables that it gets.
type command struct {
	shell.Command
	name  string   // the program: its base name, in lower case
	shown []string // see words
}

func newCommand(c shell.Command) command {
	if len(c.Args) == 0 {
		return command{Command: c}
	}
	return command{Command: c, name: programName(c.Args[0])}
}

// words returns the command as rules match it and people see it: its name, then its arguments.
func (c *command) words() []string {
	if c.shown == nil && len(c.Args) > 0 {
		c.shown = append([]string{c.name}, c.Args[1:]...)
	}
	return c.shown
}

// readAs replaces the arguments with others that mean the same. Its words stay as they were given.
func (c *command) readAs(args []string) {
	c.shown = c.words()
	c.Args = args
}

func programName(arg string) string {
	name := strings.ToLower(arg[max(strings.LastIndexByte(arg, '/'), strings.LastIndexByte(arg, '\\'))+1:])
	name = strings.TrimPrefix(name, "=") // zsh's =rm
	switch path.Ext(name) {
	case ".exe", ".cmd", ".com", ".bat":
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// isLocalFile reports whether the name may belong to a file of the project's own.
func (c *command) isLocalFile() bool {
	given := c.Args[0]
	return strings.Contains(given, "/") && !slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}, path.Dir(given))
}

// parse splits the arguments. values lists the options that take one.
func (c *command) parse(values string) argv.Args {
	return argv.Syntax{Values: values}.Parse(c.Args[1:])
}

// parseInOrder is like parse, but options end at the first operand.
func (c *command) parseInOrder(values string) argv.Args {
	return argv.Syntax{Values: values, InOrder: true}.Parse(c.Args[1:])
}

// setHere returns a variable's value if the call itself spells it out.
func (c *command) setHere(name string) string {
	if value := c.Env(name); !gap.In(value) {
		return value
	}
	return ""
}

// expandTilde is for a path that the shell did not see as one, as in of=~/x.
func (c *command) expandTilde(p string) string {
	if p == "~" || strings.HasPrefix(p, "~/") {
		return c.Env("HOME") + p[1:]
	}
	return p
}

// parseWindows splits the arguments of a Windows program or a cmdlet.
func (c *command) parseWindows(values string) argv.Args {
	args := slices.Clone(c.Args[1:])
	for i, arg := range args {
		if strings.HasPrefix(arg, "//") && !strings.Contains(arg[2:], "/") { // as Git Bash needs a switch spelled
			args[i] = arg[1:]
		}
	}
	return argv.Syntax{Style: argv.Windows, Values: values}.Parse(args)
}

// ownOptions parses an interpreter's options, which end at its script or after one of last.
func (c *command) ownOptions(values, optional, last string) (args argv.Args, rest []string) {
	syntax := argv.Syntax{Values: values, Optional: optional, InOrder: true}
	args = syntax.Parse(c.Args[1:])
	if found := args.Find(last); len(found) > 0 {
		end := found[0].At + 1
		if end < len(args.Raw) && args.Raw[end] == found[0].Value {
			end++
		}
		return syntax.Parse(args.Raw[:end]), args.Raw[end:]
	}
	return args, args.Words()
}
