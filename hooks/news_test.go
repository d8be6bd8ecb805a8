package hooks_test

import (
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/hooks"
)

func TestNewsReachesTheAgentOnlyWhereTheHostPassesItOn(t *testing.T) {
	const news = "The person said yes."
	for name, want := range map[string]bool{
		"claude/shell": true, "codex/shell": true, "vscode/shell": true,
		"gemini/shell": false, "copilot/shell": false, "cursor/shell": false, "windsurf/shell": false,
		"claude/post-tool": true, "codex/post-tool": true, "vscode/post-tool": true, "gemini/post-tool": true, "copilot/post-tool": true,
		"cursor/post-tool": true, "windsurf/post-tool": false, "claude/prompt": false, "claude/permission-request": false,
	} {
		r := read(t, sample(t, name))
		for _, verdict := range []gate.Verdict{gate.Pass, gate.Allow, gate.Ask, gate.Deny} {
			reply := r.Tell(news).Answer(gate.Decision{Verdict: verdict})
			if r.CanTell() != want || strings.Contains(reply.Stdout+reply.Stderr, news) != want {
				t.Errorf("%s, %s: CanTell is %v, and the answer %+v", name, verdict, r.CanTell(), reply)
			}
			if permits := verdict == gate.Pass && strings.Contains(reply.Stdout, "ecision"); permits {
				t.Errorf("%s: news became a verdict: %s", name, reply.Stdout)
			}
		}
		if strings.Contains(r.Answer(gate.Decision{Verdict: gate.Pass}).Stdout, news) {
			t.Errorf("%s: Tell changed the request itself", name)
		}
	}
}

func TestResume(t *testing.T) {
	const block = `{"decision":"block","reason":"Go on."}`
	for payload, want := range map[string]string{
		`{"hook_event_name":"Stop","stop_hook_active":false}`:                                 block,
		`{"hook_event_name":"Stop","stop_hook_active":true}`:                                  "",
		`{"hook_event_name":"Stop"}`:                                                          "",
		`{"hook_event_name":"SubagentStop","stop_hook_active":false}`:                         "",
		`{"hook_event_name":"Stop","turn_id":"t","stop_hook_active":false}`:                   block,
		`{"hook_event_name":"AfterAgent","timestamp":"t","stop_hook_active":false}`:           `{"decision":"deny","reason":"Go on."}`,
		`{"hook_event_name":"stop","cursor_version":"3","status":"completed","loop_count":0}`: `{"followup_message":"Go on."}`,
		`{"hook_event_name":"stop","cursor_version":"3","status":"aborted","loop_count":0}`:   "",
		`{"hook_event_name":"stop","cursor_version":"3","status":"completed","loop_count":1}`: "",
		`{"agent_action_name":"post_cascade_response"}`:                                       "",
	} {
		if reply, ok := read(t, payload).Resume("Go on."); strings.TrimSpace(reply.Stdout) != want || ok != (want != "") {
			t.Errorf("%s: %q, %v", payload, reply.Stdout, ok)
		}
	}
}

func TestVSCodesFinishIsKnownByTheHooksLine(t *testing.T) {
	r, err := hooks.Read(strings.NewReader(`{"timestamp":"t","hook_event_name":"Stop","session_id":"s","stop_hook_active":false}`), "vscode")
	reply, _ := r.Resume("Go on.")
	if want := `{"hookSpecificOutput":{"hookEventName":"Stop","decision":"block","reason":"Go on."}}` + "\n"; err != nil || r.Call.Host != "vscode" || reply.Stdout != want {
		t.Errorf("%s answers %q, %v", r.Call.Host, reply.Stdout, err)
	}
}

func TestAtDesk(t *testing.T) {
	for payload, want := range map[string]bool{
		sample(t, "codex/permission-request"):                                                     true,
		sample(t, "claude/shell"):                                                                 false,
		`{"hook_event_name":"Notification","notification_type":"permission_prompt"}`:              true,
		`{"hook_event_name":"Notification","notification_type":"idle_prompt"}`:                    false,
		`{"hook_event_name":"Notification","timestamp":"t","notification_type":"ToolPermission"}`: true,
	} {
		if got := read(t, payload).AtDesk; got != want {
			t.Errorf("%s: AtDesk is %v", payload, got)
		}
	}
}
