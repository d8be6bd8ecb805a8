package hooks_test

import (
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/hooks"
)

func TestAPromptAndAFinishAreKnownAndNeverRefused(t *testing.T) {
	const common = `"session_id":"s","cwd":"/app"`
	for _, c := range []struct {
		payload string
		turn    hooks.Turn
		stdout  string
	}{
		{`{"hook_event_name":"UserPromptSubmit",` + common + `,"prompt":"go"}`, hooks.TurnBegins, ""},
		{`{"hook_event_name":"Stop",` + common + `,"turn_id":"1","stop_hook_active":false}`, hooks.TurnEnds, ""},
		{`{"hook_event_name":"Stop",` + common + `,"timestamp":"2026-01-01T00:00:00Z"}`, hooks.TurnEnds, ""},
		{`{"hook_event_name":"BeforeAgent",` + common + `,"timestamp":"2026-01-01T00:00:00Z"}`, hooks.TurnBegins, ""},
		{`{"hook_event_name":"AfterAgent",` + common + `,"timestamp":"2026-01-01T00:00:00Z"}`, hooks.TurnEnds, ""},
		{`{"hook_event_name":"beforeSubmitPrompt","cursor_version":"3","conversation_id":"s","workspace_roots":["/app"]}`, hooks.TurnBegins, `{"continue":true}`},
		{`{"hook_event_name":"stop","cursor_version":"3","conversation_id":"s","status":"completed"}`, hooks.TurnEnds, ""},
		{`{"sessionId":"s","timestamp":1,"cwd":"/app","prompt":"go"}`, hooks.TurnBegins, ""},
		{`{"sessionId":"s","timestamp":1,"cwd":"/app","stopReason":"end_turn"}`, hooks.TurnEnds, ""},
		{`{"agent_action_name":"pre_user_prompt","trajectory_id":"s","tool_info":{"user_prompt":"go"}}`, hooks.TurnBegins, ""},
		{`{"agent_action_name":"post_cascade_response","trajectory_id":"s","tool_info":{"response":"done"}}`, hooks.TurnEnds, ""},
		{`{"hook_event_name":"AfterAgent",` + common + `,"prompt_response":"cut sh`, hooks.TurnEnds, ""},
	} {
		r, _ := hooks.Read(strings.NewReader(c.payload), "")
		reply := r.Answer(gate.Decision{Verdict: gate.Deny, Reason: "killed"})
		if stdout := strings.TrimSuffix(strings.TrimSpace(reply.Stdout), "{}"); r.Turn != c.turn || r.Call.Session != "s" || stdout != c.stdout || reply.Code != 0 {
			t.Errorf("%s: turn %d, session %q, reply %+v", c.payload, r.Turn, r.Call.Session, reply)
		}
	}
}

func TestACallIsNotTakenForAPromptOrAFinish(t *testing.T) {
	for _, payload := range []string{
		`{"hook_event_name":"SubagentStop","session_id":"s"}`,
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls","hook_event_name":"Stop"}}`,
		`{"sessionId":"s","timestamp":1,"toolName":"bash","toolArgs":{"command":"ls"},"prompt":"go"}`,
	} {
		if r, _ := hooks.Read(strings.NewReader(payload), ""); r.Turn != hooks.MidTurn {
			t.Errorf("%s: turn %d", payload, r.Turn)
		}
	}
}
