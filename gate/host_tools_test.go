package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/testkit/testhome"
)

// fromHost reads a host's call of a tool, made in the app. ~ stands for the home folder in cwd and after a quote or //.
func fromHost(t *testing.T, home, host, tool, input string) *hooks.Request {
	t.Helper()
	marks := map[string]string{
		"claude":  `"hook_event_name":"PreToolUse","cwd":"~/app"`,
		"codex":   `"hook_event_name":"PreToolUse","turn_id":"t","cwd":"~/Documents","workspace_cwd":"~/app"`,
		"copilot": `"hook_event_name":"PreToolUse","timestamp":"t","cwd":"~/app"`,
		"cursor":  `"hook_event_name":"preToolUse","workspace_roots":["~/app"]`,
		"gemini":  `"hook_event_name":"BeforeTool","cwd":"~/app"`,
		"vscode":  `"hook_event_name":"PreToolUse","timestamp":"t","tool_use_id":"1","cwd":"~/app"`,
	}
	payload := fmt.Sprintf(`{%s,"tool_name":%q,"tool_input":%s}`, marks[host], tool, input)
	request, err := hooks.Read(strings.NewReader(strings.NewReplacer(`"~`, `"`+home, "//~", "//"+home).Replace(payload)), "")
	if err != nil {
		t.Fatal(err)
	}
	return request
}

const editorTasks = "\ufeff" + `{"version": "2.0.0", "tasks": [ // as people write them
	{"label": "build", "type": "shell", "command": "tsc", "args": ["-p", "${workspaceFolder}", "${file}"]},
	{"label": "fresh", "type": "shell", "command": "git reset --hard"},
	{"label": "release", "dependsOn": ["build", "fresh", "release"]},
	{"label": "tidy", "type": "process", "command": "rm", "args": ["-r", {"value": "Documents"}], "options": {"cwd": "${userHome}"}},
	{"label": "drop", "type": "shell", "command": "rm -rf ${input:folder}"},
	{"type": "shell", "command": "echo", "linux": {"command": "git stash drop"}, "osx": {"command": "git stash drop"}},
]}`

func TestHostsOwnTools(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home, map[string]string{"app/.vscode/tasks.json": editorTasks})
	task := func(id string) string { return `{"workspaceFolder":"~/app","id":"` + id + `"}` }
	for _, c := range []struct {
		host, tool, input string
		want              gate.Verdict
		says              string
	}{
		{"vscode", "create_file", `{"filePath":"file://~/.bashrc","content":"x"}`, gate.Ask, ".bashrc"},
		{"vscode", "read_file", `{"filePath":"file://~/app/%2Eenv"}`, gate.Ask, ".env"},
		{"gemini", "read_file", `{"file_path":"@.env"}`, gate.Ask, ".env"},
		{"gemini", "write_file", `{"file_path":"%2Egemini/settings.json","content":"{}"}`, gate.Ask, ".gemini/settings.json"},

		{"copilot", "write_bash", `{"command":"rm -rf ~"}`, gate.Deny, "deletes"},
		{"cursor", "WriteShellStdin", `{"shell_id":1,"chars":"rm -rf ~\r"}`, gate.Deny, "deletes"},
		{"cursor", "FetchMcpResource", `{"server":"s","uri":"a://b","download_path":".cursor/hooks.json"}`, gate.Ask, "hooks.json"},
		{"cursor", "Fetch", `{"url":"file://~/.ssh/id_ed25519"}`, gate.Ask, "id_ed25519"},
		{"claude", "Projects", `{"method":"project_write","path":"a","local_path":"~/app/.env"}`, gate.Ask, ".env"},
		{"claude", "Projects", `{"method":"project_write","path":"a","local_path":"~/app/src/app.js"}`, gate.Pass, ""},
		{"claude", "Artifact", `{"file_path":"~/.ssh/id_ed25519"}`, gate.Ask, "id_ed25519"},

		{"vscode", "run_task", task("shell: build"), gate.Pass, ""},
		{"vscode", "run_task", task("release"), gate.Ask, "discards changes"},
		{"vscode", "run_task", task("tidy"), gate.Ask, "~/Documents"},
		{"vscode", "run_task", task("drop"), gate.Ask, "deletes"},
		{"vscode", "run_task", task("shell: 5"), gate.Ask, "stash"},
		{"vscode", "run_task", task("other"), gate.Ask, "cannot be read from .vscode/tasks.json"},
		{"vscode", "run_vscode_command", `{"commandId":"workbench.action.tasks.runTask","args":["fresh"]}`, gate.Ask, "discards changes"},
		{"vscode", "run_vscode_command", `{"commandId":"workbench.action.terminal.sendSequence","args":["git reset --hard\n"]}`, gate.Ask, "discards changes"},
		{"vscode", "run_vscode_command", `{"commandId":"git.stashDropAll"}`, gate.Ask, ""},
		{"vscode", "run_vscode_command", `{"commandId":"workbench.action.files.saveAll"}`, gate.Pass, ""},
		{"vscode", "run_vscode_command", `{"commandId":"editor.action.deleteLines"}`, gate.Pass, ""},
		{"vscode", "install_extension", `{"id":"acme.tools","name":"Tools"}`, gate.Ask, "plugin"},

		{"codex", "Bash", `{"command":"rm thesis.md"}`, gate.Ask, "outside the project"},
		{"codex", "apply_patch", `{"command":"*** Begin Patch\n*** Add File: thesis.md\n+x\n*** End Patch"}`, gate.Ask, "outside the project"},
		{"codex", "Bash", `{"command":"rm -rf ../app/dist"}`, gate.Pass, ""},

		{"claude", "CronDelete", `{"id":"1"}`, gate.Pass, ""},
		{"claude", "TaskUpdate", `{"taskId":"1","status":"deleted"}`, gate.Pass, ""},
		{"claude", "ExitWorktree", `{"action":"remove"}`, gate.Pass, ""},
		{"claude", "ExitWorktree", `{"action":"remove","discard_changes":true}`, gate.Ask, ""},
		{"vscode", "kill_terminal", `{"id":"1"}`, gate.Pass, ""},
		{"vscode", "send_to_terminal", `{"id":"1","command":"it's fine"}`, gate.Pass, ""},
		{"copilot", "write_bash", `{"input":"yes (the first one){enter}"}`, gate.Pass, ""},
		{"vscode", "send_to_terminal", `{"id":"1","command":"git reset --hard; echo it's done"}`, gate.Ask, "discards changes"},
		{"vscode", "send_to_terminal", `{"id":"1","command":"for p in paths: remove(p)"}`, gate.Ask, "cannot be read"},
	} {
		d := new(gate.Gate).Check(t.Context(), fromHost(t, home, c.host, c.tool, c.input).Call)
		if d.Verdict != c.want || !strings.Contains(d.Reason, c.says) {
			t.Errorf("%s %s %s\ngot %s, want %s and %q. %s", c.host, c.tool, c.input, d.Verdict, c.want, c.says, d.Reason)
		}
	}
}

func TestAPromptSpeaksToThePerson(t *testing.T) {
	home := caseHome(t)
	for host, c := range map[string]struct{ tool, input, prompt, forAgent string }{
		"vscode":  {"create_file", `{"filePath":"~/.bashrc"}`, "hookSpecificOutput.permissionDecisionReason", "hookSpecificOutput.additionalContext"},
		"claude":  {"Bash", `{"command":"git reset --hard"}`, "hookSpecificOutput.permissionDecisionReason", "hookSpecificOutput.additionalContext"},
		"cursor":  {"Shell", `{"command":"rm ~/Documents/thesis.md"}`, "user_message", "agent_message"},
		"copilot": {"Bash", `{"command":"git reset --hard"}`, "permissionDecisionReason", ""},
	} {
		request := fromHost(t, home, host, c.tool, c.input)
		d := new(gate.Gate).Check(t.Context(), request.Call)
		d.Reason += " Can be undone."
		reply := gjson.Parse(request.Answer(d).Stdout)
		prompt := reply.Get(c.prompt).Str
		if d.Advice == "" || strings.Contains(prompt, d.Advice) || !strings.HasPrefix(prompt, "Gate: this call ") || !strings.HasSuffix(prompt, ". Can be undone.") {
			t.Errorf("%s shows %q, with the advice %q", host, prompt, d.Advice)
		}
		if c.forAgent != "" && !strings.Contains(reply.Get(c.forAgent).Str, d.Advice) {
			t.Errorf("%s does not advise the agent: %s", host, reply)
		}
		if d.Verdict = gate.Deny; !strings.Contains(gjson.Get(request.Answer(d).Stdout, c.prompt).Str, d.Advice) {
			t.Errorf("%s's refusal has no advice", host)
		}
	}
}
