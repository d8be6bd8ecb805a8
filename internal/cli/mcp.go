package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/pflag"

	"agentgate/internal/mcpproxy"
)

func mcpCommand() command {
	return command{
		name: "mcp", args: "-- SERVER [ARG...]", verbatim: true,
		summary: "Guard the tool calls to an MCP server, for a client that has no hooks",
		details: "Starts the server, which must speak over stdin and stdout, and stands between it and the client. Each tool call is judged, " +
			"asked about, recorded and stopped by the kill switch as a hook's call is, and each result is screened. Put it in front of the server's command in the client's settings.",
		examples: []string{"gate mcp -- npx -y @modelcontextprotocol/server-filesystem ."},
		setup: func(flags *pflag.FlagSet) action {
			deadline := flags.String("deadline", "", "stop waiting for a person after this `DURATION` (default 55s)")
			return func(c *console, args []string) error { return proxyMCP(c, args, *deadline) }
		},
	}
}

func proxyMCP(c *console, args []string, deadline string) error {
	if len(args) == 0 {
		return usageError("name the server's command, as in: gate mcp -- npx SERVER")
	}
	hook := newHook()
	var err error
	if hook.Deadline, err = shortestDeadline(deadline, os.Getenv("GATE_DEADLINE")); err != nil {
		return usageError(err.Error())
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a client that has gone must not end Gate before the server
	server := exec.Command(args[0], args[1:]...)
	server.Stderr = c.err
	proxy := mcpproxy.Proxy{Name: filepath.Base(args[0]), Dir: dir, Hook: hook}
	code, err := proxy.Run(untilSignal(context.Background()), server, c.in, c.out)
	if err != nil {
		return fmt.Errorf("the server could not be started: %w", err)
	}
	return exitCode(code)
}
