package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"agentgate/internal/testkit/testhome"
)

// TestRealAgents runs the transcripts in testdata/agents with each real agent
// CLI on PATH, fed by a scripted model. It first moves to a network namespace
// of its own, so that the agents can reach nothing else.
func TestRealAgents(t *testing.T) {
	const inside = "GATE_TEST_OFFLINE"
	for _, host := range []string{"claude", "codex", "gemini", "copilot"} {
		t.Run(host, func(t *testing.T) {
			if os.Getenv(inside) != "" {
				runAgentScripts(t, host)
				return
			}
			for _, program := range []string{host, "unshare", "ip"} {
				if _, err := exec.LookPath(program); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
					t.Skip(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), "unshare", "-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "sh",
				os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^TestRealAgents$/^"+host+"$")
			cmd.Env = append(os.Environ(), inside+"=1")
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}

func runAgentScripts(t *testing.T, host string) {
	params := scriptParams(t, "testdata/agents")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("HOST", host)
		env.Setenv("SHELL", "/bin/bash")
		testhome.Write(t, filepath.Join(env.WorkDir, "dev"), map[string]string{".gemini/settings.json": geminiSettings})
		return setup(env)
	}
	params.Condition = func(name string) (bool, error) { return name == "host:"+host, nil }
	// agent COMMAND... has the agent try each command, and prints what the model was last told.
	params.Cmds["agent"] = func(ts *testscript.TestScript, _ bool, commands []string) {
		model := &scriptedModel{commands: commands}
		server := httptest.NewServer(model)
		defer server.Close()
		ts.Check(ts.Exec("timeout", append([]string{"90", "env"}, agentLine(host, server.URL)...)...))
		server.Close()
		if model.turn <= len(commands) {
			ts.Fatalf("the agent stopped after %d turns", model.turn)
		}
		emit(ts, model.told)
	}
	testscript.Run(t, params)
}

const geminiSettings = `{"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false},
	"security": {"auth": {"selectedType": "gemini-api-key"}}}`

// agentLine runs an agent unattended, with its own prompts off, so that only Gate can stop a call.
func agentLine(host, url string) []string {
	switch host {
	case "claude":
		return []string{
			"ANTHROPIC_API_KEY=none", "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"claude", "-p", "go", "--allowedTools", "Bash", "mcp__tracker__look",
		}
	case "codex":
		return []string{
			"MOCK_KEY=none", "codex", "exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "-m", "gpt-5.5",
			"-c", "model_provider=mock", "-c", "web_search=disabled", "-c", "analytics.enabled=false",
			"-c", "features={plugins=false,remote_plugin=false,apps=false,daemon_auto_start=false,daemon_updates=false}",
			"-c", `model_providers.mock={name="mock",base_url="` + url + `/v1",env_key="MOCK_KEY",wire_api="responses"}`, "go",
		}
	case "gemini":
		return []string{
			"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_CLI_TRUST_WORKSPACE=true",
			"gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "go",
		}
	}
	return []string{
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=gpt-4.1",
		"copilot", "--allow-all-tools", "--allow-all-paths", "-p", "go",
	}
}

// lookUp, in a command's place, calls the tool "look" of the MCP server "tracker".
const lookUp = `"MCP"`

// A scriptedModel calls the shell tool once for each command, and then says that it is done.
type scriptedModel struct {
	sync.Mutex
	commands []string
	turn     int
	told     string
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.Lock()
	defer m.Unlock()
	var command string
	if m.turn < len(m.commands) {
		command = strconv.Quote(m.commands[m.turn])
	}
	id := strconv.FormatInt(time.Now().UnixNano(), 36)
	var events []string
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/responses"):
		events = responsesTurn(id, command)
	case strings.HasSuffix(path, "/chat/completions"):
		events = completionsTurn(id, command)
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = geminiTurn(command)
	case strings.HasSuffix(path, "/messages"):
		events = messagesTurn(id, command)
	default:
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	m.turn, m.told = m.turn+1, string(body)
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name := gjson.Get(event, "type").Str; name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func responsesTurn(id, command string) []string {
	item := `{"type":"message","role":"assistant","id":"m","content":[{"type":"output_text","text":"done"}]}`
	if command == lookUp {
		item = `{"type":"function_call","call_id":"` + id + `","namespace":"mcp__tracker","name":"look","arguments":"{}"}`
	} else if command != "" {
		arguments := `{"cmd":` + command + `}`
		if dir, rest, ok := strings.Cut(command, " => "); ok { // FOLDER => COMMAND has the tool start there
			arguments = `{"workdir":` + dir + `","cmd":"` + rest + `}`
		}
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":"exec_command","arguments":%q}`, id, arguments)
	}
	return []string{
		`{"type":"response.created","response":{"id":"` + id + `"}}`,
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"` + id + `","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`,
	}
}

func completionsTurn(id, command string) []string {
	delta, finish := `"content":"done"`, "stop"
	tool, arguments := "bash", `{"description":"A step","command":`+command+`}`
	if command == lookUp {
		tool, arguments = "tracker-look", "{}"
	}
	if command != "" {
		delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]`, id, tool, arguments)
		finish = "tool_calls"
	}
	return []string{
		fmt.Sprintf(`{"id":%q,"object":"chat.completion.chunk","model":"gpt-4.1","choices":[{"index":0,"delta":{"role":"assistant",%s},"finish_reason":%q}]}`,
			id, delta, finish),
		"[DONE]",
	}
}

func messagesTurn(id, command string) []string {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`, "end_turn"
	tool, input := "Bash", `{"command":`+command+`}`
	if command == lookUp {
		tool, input = "mcp__tracker__look", "{}"
	}
	if command != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, id, tool)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, input), "tool_use"
	}
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	return []string{
		`{"type":"message_start","message":{"id":"msg_` + id + `","type":"message","role":"assistant","model":"mock","content":[],` + usage + `}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},` + usage + `}`,
		`{"type":"message_stop"}`,
	}
}

func geminiTurn(command string) []string {
	part := `{"text":"done"}`
	if command == lookUp {
		part = `{"functionCall":{"name":"mcp_tracker_look","args":{}}}`
	} else if command != "" {
		part = `{"functionCall":{"name":"run_shell_command","args":{"command":` + command + `}}}`
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`}
}
