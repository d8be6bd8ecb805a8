package hooks_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"agentgate/gate"
	"agentgate/hooks"
)

func FuzzGenericJudgesWhatAnyParserReads(f *testing.F) {
	f.Add(`{"version":1,"cwd":"/app","action":{"kind":"shell","command":"rm \u0061"}}`)
	f.Add(`{"version":1,"action":{"kind":"shell","command":"ls","command":"rm a"}}`)
	f.Add(`{"version":1,"can_ask":false,"action":{"kind":"delete","path":"a"}}`)
	f.Add(`{"version":1,"action":{"kind":"tool","name":"run","input":{"cmd":"ls"}}}`)
	f.Add(`{"version":2,"event":"before","action":{"kind":"fetch"`)
	f.Fuzz(func(t *testing.T, stdin string) {
		r, err := hooks.Read(strings.NewReader(stdin), "generic")
		var answer struct {
			Version int
			Verdict string
		}
		reply := r.Answer(gate.Decision{Verdict: gate.Deny, Reason: stdin})
		if json.Unmarshal([]byte(reply.Stdout), &answer) != nil || answer.Version != 1 || reply.Code != 0 || (answer.Verdict == "deny") != (r.Stage == hooks.Before) {
			t.Fatalf("at stage %d, a deny became %+v", r.Stage, reply)
		}
		var sent map[string]any
		if err != nil || r.Stage != hooks.Before || json.Unmarshal([]byte(stdin), &sent) != nil {
			return
		}
		action, _ := sent["action"].(map[string]any)
		judged := r.Call.Actions[0]
		if sent["version"] != 1.0 || action["kind"] != string(judged.Kind) || r.CanAsk == (sent["can_ask"] == false) {
			t.Fatalf("judged as %+v, and CanAsk is %v", judged, r.CanAsk)
		}
		// Parsers mend broken Unicode each in their own way.
		command, _ := action["command"].(string)
		if judged.Kind == gate.RunCommand && command != judged.Command && !strings.ContainsRune(command, utf8.RuneError) {
			t.Fatalf("%q is judged as %q", command, judged.Command)
		}
	})
}

func FuzzACommandIsJudgedAsItsHostSentIt(f *testing.F) {
	payloads := map[string]string{}
	for _, host := range []string{"opencode", "pi", "qwen", "kimi", "droid", "cline"} {
		payloads[host] = sample(f, host+"/shell")
	}
	for _, command := range []string{"git reset --hard", `["ls"]`, `{"command":"ls"}`, "echo \"a\\\"\r\n\u2028", `","hook_event_name":"Stop`} {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if !utf8.ValidString(command) {
			return
		}
		quoted, _ := json.Marshal(command)
		for host, payload := range payloads {
			r, err := hooks.Read(strings.NewReader(strings.ReplaceAll(payload, `"go test ./..."`, string(quoted))), "")
			if r.Call.Host != host || r.Stage != hooks.Before {
				t.Fatalf("%s is taken for %s, at stage %d", host, r.Call.Host, r.Stage)
			}
			if err != nil || len(r.Call.Actions) != 1 || r.Call.Actions[0].Kind != gate.RunCommand || r.Call.Actions[0].Command != command {
				t.Fatalf("%s: judged as %+v, %v", host, r.Call.Actions, err)
			}
		}
	})
}
