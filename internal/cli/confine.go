package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/sandbox"
	"agentgate/internal/sys/git"
)

// The exit codes of gate run's own failures, as timeout(1) has them.
const (
	exitTimedOut    exitCode = 124
	exitNotConfined exitCode = 125
	exitCannotRun   exitCode = 126
	exitNotFound    exitCode = 127
)

func confineCommands() []command {
	return []command{shadowCommand(), {
		name: "run", args: "-- COMMAND…", summary: "Run a command or an agent in the system's sandbox", verbatim: true,
		details: "The command can write only to the project, temporary folders and build caches, and cannot read keys or credentials. " +
			"A known agent also gets its own state folder and sign-in. Where the system cannot enforce this, nothing is run.",
		examples: []string{"gate run -- claude", "gate run --no-network --timeout 10m -- npm test", "gate run --print"},
		setup: func(flags *pflag.FlagSet) action {
			var o sandbox.Options
			flags.StringVar(&o.Project, "project", "", "the project's `FOLDER` (default: the git work tree, or the current folder)")
			flags.StringVar(&o.Agent, "agent", "", "give the state and sign-in of this `AGENT`, when a wrapper such as npx starts it")
			flags.BoolVar(&o.NoNetwork, "no-network", false, "cut the network, loopback included")
			flags.BoolVar(&o.NoHook, "no-hook", false, "no gate hook runs inside: close Gate's keys and records too")
			flags.StringArrayVar(&o.Writable, "write", nil, "also allow writes to this `FOLDER` (repeatable)")
			timeout := flags.Duration("timeout", 0, "end the command's process group after this `DURATION`")
			show := flags.Bool("print", false, "print what would be writable and unreadable, and run nothing")
			return func(c *console, args []string) error {
				switch {
				case len(args) == 0 && !*show:
					return usageError("name a command, as in: gate run -- npm test")
				case *timeout < 0:
					return usageError("--timeout must not be negative")
				case *timeout > 0 && !*show:
					return confineFailure(c, runTimed(c, o, *timeout, args))
				}
				return confineFailure(c, runConfined(c, o, args, *show))
			}
		},
	}}
}

func runConfined(c *console, o sandbox.Options, args []string, show bool) error {
	if err := sandbox.Supported(); err != nil {
		return err
	}
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	dir, err := realWorkingDir()
	if err != nil {
		return err
	}
	root, _ := git.Root(dir)
	if home, _ := os.UserHomeDir(); root == home { // a repository of dotfiles is no project
		root = ""
	}
	o.Project = cmp.Or(o.Project, root, dir)
	o.Writable, o.NoNetwork = append(o.Writable, cfg.Sandbox.Writable...), o.NoNetwork || cfg.Sandbox.NoNetwork
	if len(args) > 0 {
		o.Agent, o.Command = cmp.Or(o.Agent, sandbox.AgentOf(args[0])), args
	}
	policy, err := sandbox.New(o)
	switch {
	case err != nil:
		return err
	case show:
		return c.printJSON(policy)
	}
	if !o.NoHook {
		connect.KeepWatching(cfg) // a hook inside the sandbox cannot start the kill watcher
	}
	return policy.Exec(args)
}

// runTimed stays outside the sandbox, where the command cannot stop its clock,
// and has a second gate run confine itself.
func runTimed(c *console, o sandbox.Options, timeout time.Duration, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	line := []string{"run", "--project=" + o.Project, "--agent=" + o.Agent, fmt.Sprint("--no-network=", o.NoNetwork), fmt.Sprint("--no-hook=", o.NoHook)}
	for _, dir := range o.Writable {
		line = append(line, "--write="+dir)
	}
	cmd := exec.Command(self, slices.Concat(line, []string{"--"}, args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	code, timedOut, err := sandbox.Supervise(cmd, timeout)
	switch {
	case err != nil:
		return err
	case timedOut:
		fmt.Fprintf(c.err, "gate: %s ran out of time after %s\n", visibleName(args[0]), timeout)
		return exitTimedOut
	}
	return exitCode(code)
}

// confineFailure gives gate run's own failures codes that commands seldom use.
func confineFailure(c *console, err error) error {
	if _, ok := errors.AsType[exitCode](err); ok || err == nil {
		return err
	}
	fmt.Fprintln(c.err, "gate:", err)
	_, lookup := errors.AsType[*exec.Error](err)
	failed, _ := errors.AsType[*fs.PathError](err)
	switch {
	case lookup && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)):
		return exitNotFound
	case lookup || failed != nil && failed.Op == "exec":
		return exitCannotRun
	}
	return exitNotConfined
}
