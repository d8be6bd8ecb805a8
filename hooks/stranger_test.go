package hooks_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentgate/gate"
	"agentgate/hooks"
)

func TestAnUnknownAgentIsRefusedInEveryShape(t *testing.T) {
	const call = `"tool_name":"run","tool_input":{"command":"ls"}}`
	for agent, payload := range map[string]string{
		"Auggie":      `{"hook_event_name":"PreToolUse","conversation_id":"c","workspace_roots":["/app"],"is_mcp_tool":false,` + call,
		"Junie":       `{"hook_event_name":"PreToolUse","project_path":"/app",` + call,
		"Hermes":      `{"hook_event_name":"pre_tool_call",` + call,
		"Kiro":        `{"hook_event_name":"preToolUse",` + call,
		"Crush":       `{"event":"PreToolUse",` + call,
		"Antigravity": `{"toolCall":{"name":"run_command","args":{"CommandLine":"ls"}},"conversationId":"c"}`,
		"with a time": `{"timestamp":1,"run":"ls"}`,
		"with a tool": `{"toolName":"bash","input":{"command":"ls"}}`,
	} {
		for _, named := range append(hooks.Names(), "") {
			r, err := hooks.Read(strings.NewReader(payload), named)
			if err == nil || !strings.Contains(err.Error(), "--host generic") || r.Call.Host != "unknown" || r.Stage != hooks.Before {
				t.Fatalf("%s, named %q: host %s, stage %d, %v", agent, named, r.Call.Host, r.Stage, err)
			}
			reply := r.Answer(gate.Decision{Verdict: gate.Ask, Reason: "why"})
			verdicts := gjson.Get(reply.Stdout, "[decision,permission,permissionDecision,hookSpecificOutput.permissionDecision,cancel]").Raw
			if reply.Code != 2 || reply.Stderr != "why\n" || verdicts != `["deny","deny","deny","deny",true]` {
				t.Errorf("%s, named %q: %+v", agent, named, reply)
			}
		}
	}
}

func TestAnUnknownAgentMayFinish(t *testing.T) {
	for _, event := range []string{"Stop", "PostToolUse", "on_session_end"} {
		r, _ := hooks.Read(strings.NewReader(`{"hook_event_name":"`+event+`","workspace_roots":[],"project_path":"/app"}`), "")
		if reply := r.Answer(gate.Decision{}); r.Stage != hooks.Unrelated || reply.Code != 0 {
			t.Errorf("%s: stage %d, %+v", event, r.Stage, reply)
		}
	}
}

func TestALineThatNamesAHostWithSettingsOfItsOwnIsBelieved(t *testing.T) {
	r, err := hooks.Read(strings.NewReader(event("claude", "Read", `{"file_path":".env"}`)), "droid")
	if reply := r.Answer(gate.Decision{Verdict: gate.Ask}); err != nil || reply.Code != 2 {
		t.Errorf("Droid would run this: %+v, %v", reply, err)
	}
}

func TestQwenBeginsATurnOnlyWithAPrompt(t *testing.T) {
	for prompt, want := range map[string]hooks.Turn{"go": hooks.TurnBegins, "": hooks.MidTurn} {
		r := read(t, `{"hook_event_name":"UserPromptSubmit","timestamp":"t","permission_mode":"yolo","prompt":"`+prompt+`"}`)
		if r.Turn != want || r.Stage != hooks.Unrelated {
			t.Errorf("%q: turn %d, stage %d", prompt, r.Turn, r.Stage)
		}
	}
}
