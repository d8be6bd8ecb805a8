package hooks_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"agentgate/gate"
	"agentgate/hooks"
)

func TestStdinAsHostsSendIt(t *testing.T) {
	clean := sample(t, "claude/shell", "go test", `echo \"}\" \\`)
	for name, stdin := range map[string]io.Reader{
		"BOM and CRLF":    strings.NewReader("\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")),
		"two BOMs":        strings.NewReader("\ufeff\ufeff\n" + clean),
		"byte by byte":    iotest.OneByteReader(strings.NewReader("\ufeff" + clean)),
		"EOF with data":   iotest.DataErrReader(strings.NewReader(strings.TrimSpace(clean))),
		"never read past": io.MultiReader(strings.NewReader(clean), iotest.ErrReader(os.ErrDeadlineExceeded)),
	} {
		r, err := hooks.Read(stdin, "")
		if want := `shell sh echo "}" \ ./...`; err != nil || describe(r) != want {
			t.Errorf("%s: %s, %v", name, describe(r), err)
		}
	}
}

func TestStdinThatCannotBeJudged(t *testing.T) {
	for _, c := range []struct{ stdin, cause string }{
		{"", "stdin is empty"},
		{"\ufeff \n", "stdin is empty"},
		{"\xff\xfe{\x00", "not a JSON object in UTF-8"},
		{"[]", "not a JSON object"},
		{"{}", "names no tool"},
		{`{"tool_name":"Bash"`, "ends in the middle"},
		{`{"tool_name":Bash}`, "not valid"},
		{`{"x":` + strings.Repeat("[", 1e6), "nests more than 128 deep"},
		{`{"x":"` + strings.Repeat("a", 32<<20), "over 32 MiB"},
		{`{"x":[` + strings.Repeat("0,", 200_000) + "0]}", "more than 200000 values"},
		{event("codex", "apply_patch", `"`+strings.Repeat(`*** Add File: a\n`, 10_001)+`"`), "more than 10000 files"},
		{strings.Repeat(" ", 32<<20+1), "over 32 MiB"},
		{event("claude", "Bash", `{"command":"ls","command":"rm x"}`), `"command" twice`},
		{event("claude", "Bash", `{"command":"ls","\u0063ommand":"rm x"}`), `"command" twice`},
		{event("claude", "Bash", `{"command":"ls"}`, `,"tool_input":{"command":"rm x"}`), `"tool_input" twice`},
		{event("copilot", "Bash", strconv.Quote(`{"command":"ls","command":"rm x"}`)), `"command" twice`},
		{event("copilot", "Bash", strconv.Quote(`{"command":"ls"}{"command":"rm x"}`)), "not valid"},
		{event("claude", "Bash", `{"command":7}`), `"command" is not text`},
		{event("claude", "Bash", `{"command":null}`), `"command" is missing`},
		{event("claude", "Bash", `[]`), `"command" is missing`},
		{event("claude", "Write", `{"content":"x"}`), `"file_path" is missing`},
		{event("claude", "Read", `{"file_path":"a","path":".env"}`), `"file_path" and "path" differ`},
		{event("codex", "apply_patch", `{"command":"--- a\n+++ b"}`), "names no file"},
		{event("vscode", "multi_replace_string_in_file", `{"replacements":[{"filePath":1}]}`), "is not text"},
	} {
		r, err := hooks.Read(strings.NewReader(c.stdin), "")
		if err == nil || !strings.Contains(err.Error(), c.cause) || r.Stage != hooks.Before || r.Call.Actions != nil {
			t.Errorf("%.80q: got %v, want %s", c.stdin, err, c.cause)
		}
	}
}

func TestUnreadableStdinIsAnsweredInTheNamedShape(t *testing.T) {
	const both = `{"permissionDecision":"ask","permissionDecisionReason":"why",` +
		`"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"why"}}`
	want := map[string]string{
		"claude": nested("ask"), "codex": nested("deny"), "copilot": both, "vscode": both, "windsurf": "exit 2: why",
		"cursor":   `{"permission":"deny","user_message":"why","agent_message":"why"}`,
		"gemini":   `{"decision":"ask","systemMessage":"why"}`,
		"opencode": generic("deny"), "pi": generic("deny"), "qwen": nested("ask"), "kimi": "exit 2: why", "droid": "exit 2: why", "cline": cancel,
	}
	for _, host := range hooks.Names() {
		for _, stdin := range []string{"", "oops", "{}", `{"hook_event_name":"PreToolUse","tool_na`, `{"hook_event_name":"PreTo`} {
			r, _ := hooks.Read(strings.NewReader(stdin), host)
			if got := spell(r.Answer(gate.Decision{Reason: "why"})); got != want[host] {
				t.Errorf("%s, %q: %s", host, stdin, got)
			}
		}
	}
}

// No piece of a call may be mistaken for an event that needs no answer.
func TestEveryCutShortSampleIsStopped(t *testing.T) {
	for _, host := range hooks.Names() {
		whole := strings.TrimSpace(sample(t, host+"/shell"))
		for end := range len(whole) {
			r, err := hooks.Read(strings.NewReader(whole[:end]), host)
			sameFile := host == "vscode" && r.Call.Host == "copilot"
			if err == nil || r.Stage != hooks.Before || r.Call.Host != host && !sameFile {
				t.Fatalf("%s: %v, stage %d, host %s", whole[:end], err, r.Stage, r.Call.Host)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	files, _ := filepath.Glob(payloads + "/*/*.json")
	for _, file := range files {
		data, _ := os.ReadFile(file)
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, stdin string) {
		r, err := hooks.Read(strings.NewReader(stdin), "")
		r.Digest()
		denied := r.Answer(gate.Decision{Verdict: gate.Deny, Reason: stdin})
		if r.Stage == hooks.Before && denied.Code != 2 && !strings.Contains(denied.Stdout, `"deny"`) && !strings.HasPrefix(denied.Stdout, `{"cancel":true`) {
			t.Errorf("a deny became %+v", denied)
		}
		if err != nil && r.Call.Actions != nil {
			t.Errorf("actions despite %v", err)
		}
		for _, reply := range []hooks.Reply{
			denied,
			r.Rewrite(gate.Decision{}, func(command string) (string, bool) { return "box " + command, true }),
			r.Screen(func(_, text string) (string, string) { return text[1:], "careful" }),
		} {
			if reply.Stdout != "" && r.Call.Host != "windsurf" && !json.Valid([]byte(reply.Stdout)) {
				t.Errorf("not JSON: %s", reply.Stdout)
			}
		}
	})
}

// BenchmarkRead shows the time per byte staying level as a file's content grows.
func BenchmarkRead(b *testing.B) {
	for _, size := range []int{1 << 10, 1 << 20, 30 << 20} {
		payload := event("claude", "Write", `{"file_path":"a","content":"`+strings.Repeat(`0123456789abcd\n`, size/16)+`"}`)
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			b.SetBytes(int64(len(payload)))
			b.ReportAllocs()
			for b.Loop() {
				read(b, payload)
			}
		})
	}
}
