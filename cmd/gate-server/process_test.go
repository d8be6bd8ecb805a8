package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/internal/testkit/apitest"
)

type object = apitest.Object

// The test binary doubles as gate-server.
func TestMain(m *testing.M) {
	if os.Getenv("GATE_TEST_BE_SERVER") == "1" {
		main()
	}
	m.Run()
}

// A process is gate-server, which can be started again on the same address and data.
type process struct {
	t       testing.TB
	dir     string
	flags   []string
	address string
	cmd     *exec.Cmd
	stdout  *bytes.Buffer // complete once cmd has ended
}

func startServer(t testing.TB, flags ...string) *process {
	p := &process{t: t, dir: filepath.Join(t.TempDir(), "data"), flags: flags, address: "127.0.0.1:0"}
	t.Cleanup(p.kill)
	p.start()
	return p
}

func (p *process) start() {
	p.t.Helper()
	p.cmd = exec.Command(os.Args[0], append([]string{"--data", p.dir, "--listen", p.address}, p.flags...)...)
	p.cmd.Env = append(os.Environ(), "GATE_TEST_BE_SERVER=1")
	p.stdout = new(bytes.Buffer)
	p.cmd.Stdout = p.stdout
	stderr, err := p.cmd.StderrPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	log := bufio.NewReader(stderr)
	line, _ := log.ReadBytes('\n')
	var listening struct{ Address string }
	if json.Unmarshal(line, &listening) != nil || listening.Address == "" {
		p.t.Fatalf("the server said: %s", line)
	}
	p.address = listening.Address
	go func() { _, _ = io.Copy(io.Discard, log) }()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// command runs one of gate-server's commands on the same data, and returns its output.
func (p *process) command(words ...string) string {
	p.t.Helper()
	var stdout, stderr bytes.Buffer
	if run(p.t.Context(), append(append(words, "--data", p.dir), p.flags...), &stdout, &stderr) != 0 {
		p.t.Fatal(stderr.String())
	}
	return strings.TrimSpace(stdout.String())
}

// fails is command for one that must fail, and returns its complaint.
func (p *process) fails(words ...string) string {
	p.t.Helper()
	var out bytes.Buffer
	if run(p.t.Context(), append(words, "--data", p.dir), &out, &out) != 1 {
		p.t.Fatalf("%v did not fail: %s", words, &out)
	}
	return out.String()
}

func (p *process) client() apitest.Client { return apitest.Client{URL: "http://" + p.address} }

func (p *process) token() string {
	_, token, _ := strings.Cut(p.command("link"), "/#token=")
	return token
}
