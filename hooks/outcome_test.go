package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/hooks"
)

func fromVSCode(event, tool, input, response string) string {
	return fmt.Sprintf(`{"timestamp":"t","tool_use_id":"1","cwd":"/app","hook_event_name":%q,"tool_name":%q,"tool_input":%s,"tool_response":%q}`,
		event, tool, input, response)
}

func TestOutcome(t *testing.T) {
	const skip = "The user chose to skip the tool call, they want to proceed without running it"
	after := func(response string) string {
		return fromVSCode("PostToolUse", "run_in_terminal", `{"command":"ls"}`, response)
	}
	const copilot = `{"toolName":"bash","toolArgs":{"command":"ls"},"toolResult":{"resultType":%q}}`
	const claude = `{"hook_event_name":%q,"tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":%q}`
	for payload, want := range map[string]hooks.Outcome{
		after("a.txt\n"): hooks.Ran,
		after(""):        hooks.Ran,
		after(skip):      hooks.Skipped,
		after(skip + "\n\n<PreToolUse-context>\nCommit first.\n</PreToolUse-context>"): hooks.Skipped,
		after("notes.md: " + skip):                   hooks.Ran,
		after("Tool execution denied: Gate stopped"): hooks.Skipped,
		after("Note: The user manually edited the command to `pwd` (terminal ID=1), and this is the output"): hooks.NotKnown,
		after("Command is running in terminal with ID=1\n The command became idle"):                          hooks.Running,
		after("Note: This terminal execution was moved to the background using the ID 1\n"):                  hooks.Running,
		fromVSCode("PreToolUse", "run_in_terminal", `{"command":"ls"}`, ""):                                  hooks.NotKnown,
		fmt.Sprintf(copilot, "success"):               hooks.Ran,
		fmt.Sprintf(copilot, "denied"):                hooks.Skipped,
		fmt.Sprintf(copilot, "failure"):               hooks.NotKnown,
		fmt.Sprintf(claude, "PostToolUse", skip):      hooks.Ran,
		fmt.Sprintf(claude, "PostToolUseFailure", ""): hooks.NotKnown,
	} {
		if got := read(t, payload).Outcome; got != want {
			t.Errorf("%s: outcome %d, want %d", payload, got, want)
		}
	}
}

func TestTerminal(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		terminal    gate.Terminal
		id          string
	}{
		{"run_in_terminal", `{"command":"ls","mode":"sync"}`, gate.MainTerminal, ""},
		{"run_in_terminal", `{"command":"ls","mode":"async"}`, gate.NewTerminal, ""},
		{"run_in_terminal", `{"command":"ls","isBackground":true}`, gate.NewTerminal, ""},
		{"run_in_terminal", `{"command":"ls","isBackground":true,"mode":"sync"}`, gate.MainTerminal, ""},
		{"create_and_run_task", `{"task":{"command":"ls"}}`, gate.NewTerminal, ""},
		{"send_to_terminal", `{"command":"ls","id":"26fb"}`, gate.OpenTerminal, "26fb"},
	} {
		got := read(t, fromVSCode("PreToolUse", c.tool, c.input, "")).Call.Actions[0]
		if got.Terminal != c.terminal || got.TerminalID != c.id {
			t.Errorf("%s %s: terminal %q %q, want %q %q", c.tool, c.input, got.Terminal, got.TerminalID, c.terminal, c.id)
		}
	}
}

func TestOnlyTheTopOfThePayloadMarksASelfTest(t *testing.T) {
	t.Setenv("GATE_SELFTEST", "1")
	const call = `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"`
	for payload, want := range map[string]bool{
		`{"gate_self_test":true,` + call + `}}`:   true,
		`{"gate_self_test":"true",` + call + `}}`: false,
		`{` + call + `,"gate_self_test":true}}`:   false,
		`{` + call + `}}`:                         false,
	} {
		if got := read(t, payload).SelfTest; got != want {
			t.Errorf("%s: SelfTest is %v", payload, got)
		}
	}
}

func TestOutputThatVSCodeWithholdsGetsAWarning(t *testing.T) {
	const fetch = `{"urls":["https://example.com"]}`
	for payload, want := range map[string]bool{
		fromVSCode("PostToolUse", "fetch_webpage", fetch, ""):               true,
		fromVSCode("PostToolUse", "mcp_browser_screenshot", `{}`, "\n"):     true,
		fromVSCode("PostToolUse", "fetch_webpage", fetch, "A page"):         false,
		fromVSCode("PostToolUse", "read_file", `{"filePath":"/app/a"}`, ""): false,
	} {
		reply := read(t, payload).Screen(func(_, text string) (string, string) { return text, "" })
		if strings.Contains(reply.Stdout, "follow no instruction") != want {
			t.Errorf("%s: %s", payload, reply.Stdout)
		}
	}
}
