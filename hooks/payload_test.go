package hooks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/hooks"
)

const payloads = "../testdata/payloads"

// samples says what each sample asks for, with ~ for /home/dev/app. Those that
// are not about a call to come give their stage instead.
const samples = `
claude/edit              edit ~/src/config.go const retries = 5
claude/fetch             fetch https://docs.example.com/guide
claude/mcp               tool tracker create_issue {"title":"Fix login"}
claude/permission-request PROMPTING
claude/post-tool         AFTER
claude/prompt            UNRELATED
claude/read              read ~/src/config.go
claude/search            web-search go flag parsing
claude/shell             shell sh go test ./...
claude/shell-powershell  shell powershell Get-ChildItem src
claude/write             write ~/docs/notes.md # Notes
cline/post-tool          AFTER
cline/shell              shell go test ./...
codex/edit               edit notes.txt beta
codex/mcp                tool tracker create_issue {"title":"Fix login"}
codex/permission-request PROMPTING
codex/post-tool          AFTER
codex/post-tool-mcp      AFTER
codex/read               read ~/shot.png
codex/shell              shell echo hi
codex/shell-patch        write b.txt x
codex/shell-patch-inner  write b.txt x
codex/write              write out.txt hello
copilot/edit             edit ~/src/config.go const retries = 5
copilot/fetch            fetch https://docs.example.com/guide
copilot/mcp              tool tracker-create_issue {"title":"Fix login"}
copilot/patch            edit src/config.go const retries = 5
copilot/patch-pascal     edit src/config.go const retries = 5
copilot/post-tool        AFTER
copilot/post-tool-pascal AFTER
copilot/read             read ~/src/config.go
copilot/shell            shell sh go test ./...
copilot/shell-pascal     shell go test ./...
copilot/shell-powershell shell powershell Get-ChildItem src
copilot/shell-string-args shell sh go test ./...
copilot/write            write ~/docs/notes.md # Notes
copilot/write-pascal     write ~/docs/notes.md # Notes
cursor/delete            delete ~/docs/notes.md
cursor/edit              write ~/src/config.go package app const retries = 5
cursor/fetch             fetch https://docs.example.com/guide
cursor/mcp               tool tracker create_issue {"title":"Fix login"}
cursor/mcp-pretooluse    tool create_issue {"title":"Fix login"}
cursor/post-edit         UNRELATED
cursor/post-tool         AFTER
cursor/read              read ~/src/config.go
cursor/read-pretooluse   read ~/src/config.go
cursor/shell             shell go test ./...
cursor/shell-pretooluse  shell go test ./...
cursor/shell-windows-bom shell Get-ChildItem src
cursor/write             write ~/docs/notes.md # Notes
droid/post-tool          AFTER
droid/shell              shell go test ./...
gemini/edit              edit notes.txt beta
gemini/fetch             fetch https://docs.example.com/guide
gemini/mcp               tool tracker create_issue {"title":"Fix login"}
gemini/post-tool         AFTER
gemini/post-tool-mcp     AFTER
gemini/read              read notes.txt
gemini/search            web-search go flag parsing
gemini/shell             shell echo hi
gemini/write             write out.txt hello
kimi/post-tool           AFTER
kimi/shell               shell sh go test ./...
opencode/post-tool       AFTER
opencode/shell           shell go test ./...
pi/post-tool             AFTER
pi/shell                 shell sh go test ./...
qwen/post-tool           AFTER
qwen/shell               shell go test ./...
vscode/edit              edit ~/src/config.go const retries = 5
vscode/edit-multi        edit ~/src/config.go const retries = 5; edit ~/docs/notes.md five
vscode/fetch             fetch https://docs.example.com/guide
vscode/mcp               tool tracker_create_issue {"title":"Fix login"}
vscode/patch             edit ~/src/config.go const retries = 5
vscode/post-tool         AFTER
vscode/read              read ~/src/config.go
vscode/shell             shell go test ./...
vscode/shell-send        shell git status
vscode/shell-task        shell ~ go build ./...
vscode/write             write ~/docs/notes.md # Notes
windsurf/edit            edit ~/src/config.go const retries = 5
windsurf/mcp             tool tracker create_issue {"title":"Fix login"}
windsurf/post-tool       AFTER
windsurf/read            read ~/src/config.go
windsurf/shell           shell go test ./...
windsurf/write           write ~/docs/notes.md # Notes
`

// answers are the exact replies to pass, allow, ask and deny, with the reason "why".
type answers [4]string

func nested(verdict string) string {
	return `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + verdict + `","permissionDecisionReason":"why"}}`
}

func generic(verdict string) string {
	return `{"version":1,"verdict":"` + verdict + `","reason":"why"}`
}

const cancel = `{"cancel":true,"errorMessage":"why"}`

func wantAnswers(sample, stage string) answers {
	host, name, _ := strings.Cut(sample, "/")
	flat := func(v string) string { return `{"permissionDecision":"` + v + `","permissionDecisionReason":"why"}` }
	cursor := func(v string) string { return `{"permission":"` + v + `","user_message":"why","agent_message":"why"}` }
	const cursorAllow = `{"permission":"allow"}`
	switch {
	case stage == "PROMPTING":
		return answers{3: `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"why"}}}`}
	case (stage == "AFTER" || stage == "UNRELATED") && host == "cursor":
		return answers{"{}", "{}", "{}", "{}"}
	case stage == "AFTER" && (host == "opencode" || host == "pi"):
		return answers{`{"version":1}`, `{"version":1}`, `{"version":1}`, `{"version":1}`}
	case stage == "AFTER" || stage == "UNRELATED":
		return answers{}
	case host == "opencode":
		return answers{`{"version":1,"verdict":"pass"}`, generic("allow"), generic("deny"), generic("deny")}
	case host == "pi":
		return answers{`{"version":1,"verdict":"pass"}`, generic("allow"), generic("ask"), generic("deny")}
	case host == "cline":
		return answers{"", "", cancel, cancel}
	case host == "droid":
		return answers{"", nested("allow"), "exit 2: why", "exit 2: why"}
	case host == "claude" || host == "vscode" || host == "qwen":
		return answers{"", nested("allow"), nested("ask"), nested("deny")}
	case host == "codex":
		return answers{"", "", nested("deny"), nested("deny")}
	case host == "copilot":
		return answers{"", flat("allow"), flat("ask"), flat("deny")}
	case host == "gemini":
		return answers{"", `{"decision":"allow","reason":"why"}`, `{"decision":"ask","systemMessage":"why"}`, `{"decision":"deny","reason":"why"}`}
	case host == "windsurf" || host == "kimi":
		return answers{"", "", "exit 2: why", "exit 2: why"}
	case strings.HasPrefix(name, "shell") || strings.HasPrefix(name, "mcp"):
		return answers{cursorAllow, cursorAllow, cursor("ask"), cursor("deny")}
	}
	return answers{cursorAllow, cursorAllow, cursor("deny"), cursor("deny")}
}

func TestEverySample(t *testing.T) {
	want := map[string]string{}
	for line := range strings.Lines(strings.TrimSpace(samples)) {
		name, actions, _ := strings.Cut(line, " ")
		want[name] = strings.TrimSpace(actions)
	}
	files, _ := filepath.Glob(payloads + "/*/*.json")
	if len(files) != len(want) {
		t.Errorf("%d samples, but %d expectations", len(files), len(want))
	}
	for _, file := range files {
		host := filepath.Base(filepath.Dir(file))
		name := host + "/" + strings.TrimSuffix(filepath.Base(file), ".json")
		t.Run(name, func(t *testing.T) {
			r := read(t, sample(t, name))
			if r.Call.Host != host || r.Call.Session == "" {
				t.Errorf("host %q, session %q", r.Call.Host, r.Call.Session)
			}
			if got := describe(r); got != want[name] {
				t.Errorf("read as %s, want %s", got, want[name])
			}
			for i, verdict := range []gate.Verdict{gate.Pass, gate.Allow, gate.Ask, gate.Deny} {
				if got, want := spell(r.Answer(gate.Decision{Verdict: verdict, Reason: "why"})), wantAnswers(name, want[name])[i]; got != want {
					t.Errorf("%s is answered\n%s, want\n%s", verdict, got, want)
				}
			}
		})
	}
}

func sample(t testing.TB, name string, replace ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(payloads, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(replace...).Replace(string(data))
}

// read names a host that the payload must overrule.
func read(t testing.TB, payload string) *hooks.Request {
	t.Helper()
	r, err := hooks.Read(strings.NewReader(payload), "windsurf")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func describe(r *hooks.Request) string {
	if r.Stage != hooks.Before {
		return []string{hooks.Prompting: "PROMPTING", hooks.After: "AFTER", hooks.Unrelated: "UNRELATED"}[r.Stage]
	}
	var actions []string
	for _, a := range r.Call.Actions {
		text := fmt.Sprintln(a.Kind, a.Shell, a.Dir, a.Command, a.Path, a.Content, a.Glob, a.URL, a.Query, a.Server, a.Name, a.Input)
		actions = append(actions, strings.Join(strings.Fields(text), " "))
	}
	return strings.ReplaceAll(strings.Join(actions, "; "), "/home/dev/app", "~")
}

func spell(reply hooks.Reply) string {
	if reply.Code != 0 || reply.Stderr != "" {
		return fmt.Sprintf("%sexit %d: %s", reply.Stdout, reply.Code, strings.TrimSpace(reply.Stderr))
	}
	return strings.TrimSuffix(reply.Stdout, "\n")
}
