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
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/pipeline"
)

// hookDeadline leaves a margin under the 60 s that gate install gives the hook.
const hookDeadline = 55 * time.Second

// hookMemory is where the collector starts to work harder, so that the largest call fits in 256 MB.
const hookMemory = 96 << 20

// hookFlags come from the standard library, so that a tool call builds nothing of cobra's.
func hookFlags() (flags *flag.FlagSet, host, deadline *string) {
	flags = flag.NewFlagSet("hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	host = flags.String("host", "", "the `HOST` to answer if stdin cannot tell")
	deadline = flags.String("deadline", "", "answer within this `DURATION` (default 55s)")
	return flags, host, deadline
}

// hookMain is gate hook. A usage error would not be an answer, so it sets aside
// each word that it cannot read, goes on, and names the first in its answer.
func hookMain(c *console, args []string) error {
	flags, host, deadline := hookFlags()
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
	return runHook(c, *host, *deadline, unexpected)
}

func runHook(c *console, host, deadline string, args []string) error {
	debug.SetMemoryLimit(hookMemory)
	hook := pipeline.Hook{Host: strings.ToLower(host), SelfTest: os.Getenv("GATE_SELFTEST") == "1", Interruptible: untilSignal}
	hook.Deadline, hook.Misuse = shortestDeadline(deadline, os.Getenv("GATE_DEADLINE"))
	switch {
	case len(args) > 0:
		hook.Misuse = fmt.Errorf("the hook's line has an unexpected %q; run gate install again", args[0])
	case host != "" && !slices.Contains(hooks.Names(), hook.Host):
		hook.Misuse = fmt.Errorf("--host is %q, not one of %s", host, strings.Join(hooks.Names(), ", "))
	}
	hook.NewGate = func(cfg config.Config, cfgErr error) *gate.Gate {
		g := newGate(cfg, cfgErr)
		connect.Attach(g, cfg)
		return g
	}
	reply, stops := hook.Run(c.in)
	return deliver(c, reply, stops)
}

// shortestDeadline never lets the environment outlast the flag, which was
// written together with the host's timeout.
func shortestDeadline(flagged, env string) (deadline time.Duration, misuse error) {
	for _, setting := range [][2]string{{"--deadline", flagged}, {"GATE_DEADLINE", env}} {
		name, text := setting[0], strings.TrimSpace(setting[1])
		if text == "" {
			continue
		}
		if d, err := time.ParseDuration(text); err != nil || d <= 0 {
			misuse = fmt.Errorf("%s is %q, not a duration such as 55s", name, text)
		} else {
			deadline = min(d, cmp.Or(deadline, d))
		}
	}
	return cmp.Or(deadline, hookDeadline), misuse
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
