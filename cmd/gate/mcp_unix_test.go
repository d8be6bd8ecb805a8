//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testserver"
)

// realFilesystemServer connects the official SDK's client to the published filesystem server, with any words before its command.
func realFilesystemServer(t testing.TB, home string, front ...string) *mcp.ClientSession {
	t.Helper()
	program, err := exec.LookPath("mcp-server-filesystem")
	if err != nil && os.Getenv("GATE_TEST_ALL") == "" {
		t.Skip("mcp-server-filesystem is not installed")
	}
	line := slices.Concat(front, []string{program, home})
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = filepath.Join(home, "app")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "Tester"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func callTool(t testing.TB, session *mcp.ClientSession, name string, arguments map[string]any) (text string, failed bool) {
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return err.Error(), true
	}
	for _, part := range result.Content {
		text += part.(*mcp.TextContent).Text
	}
	return text, result.IsError
}

func TestProxyBetweenARealClientAndServer(t *testing.T) {
	home := testhome.New(t)
	phone := testserver.Start(testserver.Script{Rules: []testserver.Rule{{Tool: "*", Mode: "push_only", Seconds: 50, Action: "wait"}}})
	defer phone.Stop()
	t.Setenv("PUSHARY_API_KEY", testserver.Key)
	t.Setenv("PUSHARY_BASE_URL", phone.URL)
	testhome.Write(t, home, map[string]string{"app/page.txt": "hello \u202ethere"})
	session := realFilesystemServer(t, home, "gate", "mcp", "--")
	bashrc, read := filepath.Join(home, ".bashrc"), map[string]any{"path": filepath.Join(home, "app/page.txt")}
	write := func(content string) map[string]any { return map[string]any{"path": bashrc, "content": content} }
	holds := func() string { data, _ := os.ReadFile(bashrc); return string(data) }

	if tools, err := session.ListTools(t.Context(), nil); err != nil || len(tools.Tools) < 5 {
		t.Fatalf("tools: %v", err)
	}

	// While one call waits for the phone, another is served, and its result is screened.
	refused := make(chan string)
	go func() { text, _ := callTool(t, session, "write_file", write("refused")); refused <- text }()
	for len(phone.Seen("wait_for_answer")) == 0 {
		select {
		case text := <-refused:
			t.Fatalf("the call did not wait: %s", text)
		case <-time.After(10 * time.Millisecond):
		}
	}
	if text, failed := callTool(t, session, "read_text_file", read); failed || !strings.Contains(text, "hello there") || !strings.Contains(text, "invisible") {
		t.Errorf("read as %q", text)
	}
	phone.Change(func(s *testserver.Script) { s.Answer = "no" })
	if text := <-refused; !strings.Contains(text, "refused this call") || holds() == "refused" || !strings.Contains(phone.Seen("ask_user")[0], "Tester - app") {
		t.Errorf("after a no: %q, and the file holds %q", text, holds())
	}

	// A call that the host's hook has asked about is not asked about again.
	phone.Change(func(s *testserver.Script) { s.Answer = "yes" })
	stdin, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": filepath.Join(home, "app"), "tool_name": "mcp__files__write_file", "tool_input": write("approved")})
	hook := exec.Command("gate", "hook")
	hook.Stdin = bytes.NewReader(stdin)
	if out, err := hook.Output(); err != nil || !bytes.Contains(out, []byte(`"allow"`)) {
		t.Fatalf("the hook said %s, %v", out, err)
	}
	for _, questions := range []int{2, 3} {
		if text, failed := callTool(t, session, "write_file", write("approved")); failed || holds() != "approved" || len(phone.Seen("ask_user")) != questions {
			t.Errorf("after a yes: %q, with %d questions, want %d", text, len(phone.Seen("ask_user")), questions)
		}
	}

	if err := exec.Command("gate", "kill").Run(); err != nil {
		t.Fatal(err)
	}
	if text, failed := callTool(t, session, "read_text_file", read); !failed || !strings.Contains(text, "kill switch") {
		t.Errorf("under a kill: %q", text)
	}
	if out, _ := exec.Command("gate", "audit", "--host", "mcp", "--kind", "call").Output(); bytes.Count(out, []byte("\n")) != 5 {
		t.Errorf("the ledger has:\n%s", out)
	}
}

// BenchmarkProxy takes turns at a call with the proxy, one without, and the hook for the same call.
func BenchmarkProxy(b *testing.B) {
	home := testhome.New(b)
	direct, proxied := realFilesystemServer(b, home), realFilesystemServer(b, home, "gate", "mcp", "--")
	read := map[string]any{"path": filepath.Join(home, "app/README.md")}
	stdin, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": filepath.Join(home, "app"), "tool_name": "mcp__files__read_text_file", "tool_input": read})
	program := filepath.Join(b.TempDir(), "gate") // the test's own executable starts slowly
	build := exec.Command("go", "build", "-o", program, ".")
	if build.Env = append(slices.Clone(environAtStart), "CGO_ENABLED=0"); build.Run() != nil {
		b.Fatal("gate could not be built")
	}
	var took [3]time.Duration
	for b.Loop() {
		for i, step := range []func(){
			func() { callTool(b, direct, "read_text_file", read) },
			func() { callTool(b, proxied, "read_text_file", read) },
			func() { hook := exec.Command(program, "hook"); hook.Stdin = bytes.NewReader(stdin); _ = hook.Run() },
		} {
			start := time.Now()
			step()
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[1]-took[0])/float64(took[2]), "added/hook")
}

var environAtStart = os.Environ()
