package mcpproxy

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// A server gets grace to end by itself, and lastGrace once it has been told to. Together they
// are under the four seconds after which the official SDKs' clients kill Gate.
const (
	grace     = 2 * time.Second
	lastGrace = time.Second
)

// Run starts the server and stands between it and the client. When either side
// ends, or ctx does, so does every process that the server started. It returns the server's exit code.
func (p *Proxy) Run(ctx context.Context, server *exec.Cmd, clientIn io.Reader, clientOut io.Writer) (code int, err error) {
	serverIn, err := server.StdinPipe()
	if err != nil {
		return 0, err
	}
	// With a pipe of its own, Wait loses nothing that the server wrote last.
	serverOut, written, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer serverOut.Close()
	server.Stdout, server.WaitDelay = written, grace
	group, err := startGroup(server)
	if written.Close(); err != nil {
		return 0, err
	}
	p.start(clientOut, serverIn)

	signalled := ctx.Done()
	ctx, end := context.WithCancel(ctx)
	var calls sync.WaitGroup
	exited, relayed := make(chan struct{}), make(chan struct{})
	go func() { defer end(); p.fromClient(ctx, clientIn, &calls) }()
	go func() { defer end(); defer close(relayed); p.fromServer(serverOut) }()
	go func() { defer end(); defer close(exited); _ = server.Wait() }() // its exit code is read below

	<-ctx.Done()
	serverIn.Close()
	select {
	case <-exited:
	case <-signalled: // the client meant the signal for the server, and may not wait long
	case <-time.After(grace):
	}
	group.interrupt()
	within(exited, lastGrace)
	group.kill()
	<-exited
	within(relayed, grace)
	calls.Wait() // so that their questions are withdrawn
	return max(server.ProcessState.ExitCode(), 0), nil
}

func within(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
