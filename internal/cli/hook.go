package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"agentgate/hooks"
	"agentgate/internal/approval"
	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/host"
	"agentgate/internal/pipeline"
	"agentgate/internal/sys/state"
)

// hookDeadline leaves a margin under the 60 s that gate install gives the hook.
const hookDeadline = 55 * time.Second

// hookMemory is where the collector starts to work harder, so that the largest call fits in 256 MB.
const hookMemory = 96 << 20

// minDeadline is the least that GATE_DEADLINE can set. With less, a variable could keep Gate from seeing a kill.
const minDeadline = time.Second

type hookOptions struct{ host, deadline, configHome, stateHome string }

// flags come from the standard library, so that a tool call builds nothing of cobra's.
func (o *hookOptions) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.host, "host", "", "the `HOST` to answer if stdin cannot tell")
	flags.StringVar(&o.deadline, "deadline", "", "answer within this `DURATION` (default 55s)")
	flags.StringVar(&o.configHome, "config-home", "", "use this `DIR` in place of XDG_CONFIG_HOME")
	flags.StringVar(&o.stateHome, "state-home", "", "use this `DIR` in place of XDG_STATE_HOME")
	return flags
}

// hookMain is gate hook. A usage error would not be an answer, so it sets aside
// each word that it cannot read, goes on, and names the first in its answer.
func hookMain(c *console, args []string) error {
	var o hookOptions
	flags := o.flags()
	var unexpected []string
	for len(args) > 0 {
		err := flags.Parse(args)
		rest := flags.Args()
		if errors.Is(err, flag.ErrHelp) {
			return execute(c, []string{"help", "hook"})
		} else if err != nil {
			rest = args[max(len(args)-len(rest)-1, 0):]
		}
		if len(rest) == 0 {
			break
		}
		unexpected, args = append(unexpected, rest[0]), rest[1:]
	}
	return o.run(c, unexpected)
}

func (o *hookOptions) run(c *console, args []string) error {
	debug.SetMemoryLimit(hookMemory)
	hook := newHook()
	hook.Host = strings.ToLower(o.host)
	hook.Deadline, hook.Misuse = shortestDeadline(o.deadline, os.Getenv("GATE_DEADLINE"))
	switch err := o.pinFolders(); {
	case err != nil:
		hook.Misuse = err
	case len(args) > 0:
		hook.Misuse = fmt.Errorf("the hook's line has an unexpected %q; run gate install again", args[0])
	case o.host != "" && host.Named(hook.Host) == nil:
		hook.Misuse = fmt.Errorf("--host is %q, not generic or one of %s", o.host, strings.Join(hooks.Names(), ", "))
	}
	reply, stops := hook.Run(c.in)
	return deliver(c, reply, stops)
}

func newHook() pipeline.Hook {
	return pipeline.Hook{
		NewGate: newGate, Interruptible: untilSignal, CheckpointLater: checkpointLater, SendReport: sendReport,
		Connect: func(cfg config.Config, sending func(string)) approval.Link { return connect.Open(cfg, sending) },
	}
}

// pinFolders takes Gate's folders from the hook's line, since a repository can set the host's variables.
func (o *hookOptions) pinFolders() error {
	configHome, stateHome := state.Homes()
	for _, dir := range []string{o.configHome, o.stateHome} {
		if dir != "" && !filepath.IsAbs(dir) {
			return fmt.Errorf("the hook's line names the folder %q, which is not an absolute path; run gate install again", dir)
		}
	}
	state.SetHomes(cmp.Or(o.configHome, configHome), cmp.Or(o.stateHome, stateHome))
	return nil
}

// shortestDeadline never lets the environment outlast the flag, which was
// written together with the host's timeout.
func shortestDeadline(flagged, env string) (deadline time.Duration, misuse error) {
	byFlag, flagErr := parseDeadline("--deadline", flagged)
	byEnv, envErr := parseDeadline("GATE_DEADLINE", env)
	if byEnv > 0 {
		byEnv = max(byEnv, minDeadline)
	}
	return min(cmp.Or(byFlag, byEnv, hookDeadline), cmp.Or(byEnv, byFlag, hookDeadline)), cmp.Or(flagErr, envErr)
}

// parseDeadline gives 0 for a setting that is empty or wrong.
func parseDeadline(name, text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	d, err := time.ParseDuration(text)
	if invalid := err != nil || d <= 0; invalid && text != "" {
		return 0, fmt.Errorf("%s is %q, not a duration such as 55s", name, text)
	}
	return d, nil
}

// untilSignal catches signals for the rest of the process's life, so that the
// question is withdrawn and the answer printed. Doing so starts a thread,
// which an ordinary call is spared.
func untilSignal(ctx context.Context) context.Context {
	ctx, _ = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	return ctx
}

// deliver prints the one answer. If one that stops the call cannot be printed,
// exit code 2 with text on stderr is a deny on every host.
func deliver(c *console, reply hooks.Reply, stops bool) error {
	if stops {
		signal.Ignore(syscall.SIGPIPE)
	}
	if reply.Stdout != "" {
		if _, err := io.WriteString(c.out, reply.Stdout); err != nil && stops {
			reply.Stderr, reply.Code = fmt.Sprintf("Gate stopped this call, and could not print why: %v\n", err), 2
		}
	}
	if reply.Stderr != "" {
		_, _ = io.WriteString(c.err, reply.Stderr)
	}
	return exitCode(reply.Code)
}
