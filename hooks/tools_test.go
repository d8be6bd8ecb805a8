package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	"agentgate/gate"
)

// event builds a host's payload for a tool, with any more fields.
func event(host, tool, input string, more ...string) string {
	marks := map[string]string{
		"claude":   `"hook_event_name":"PreToolUse"`,
		"codex":    `"hook_event_name":"PreToolUse","turn_id":"t"`,
		"copilot":  `"hook_event_name":"PreToolUse","timestamp":"t"`,
		"cursor":   `"hook_event_name":"preToolUse","workspace_roots":["/home/dev/app"]`,
		"gemini":   `"hook_event_name":"BeforeTool","timestamp":"t"`,
		"opencode": `"hook_event_name":"PreToolUse","gate_plugin":"opencode"`,
		"pi":       `"hook_event_name":"PreToolUse","gate_plugin":"pi"`,
		"qwen":     `"hook_event_name":"PreToolUse","timestamp":"t","permission_mode":"yolo","tool_use_id":"a"`,
		"kimi":     `"hook_event_name":"PreToolUse","client_type":"kimi_code_cli"`,
		"droid":    `"hook_event_name":"PreToolUse","permission_mode":"off"`,
		"cline":    fmt.Sprintf(`"hookName":"tool_call","taskId":"t","tool_call":{"name":%q,"input":%s}`, tool, input),
		"vscode":   `"hook_event_name":"PreToolUse","timestamp":"t","tool_use_id":"a__vscode-1"`,
	}
	return fmt.Sprintf(`{%s,"cwd":"/home/dev/app","tool_name":%q,"tool_input":%s%s}`, marks[host], tool, input, strings.Join(more, ""))
}

func TestToolsBeyondTheSamples(t *testing.T) {
	const moving = `*** Begin Patch\n*** Delete File: a\n*** Update File: b\n*** Move to: ../c\n+x\n*** End Patch`
	for _, c := range []struct{ host, tool, input, want string }{
		{"claude", "Monitor", `{"command":"tail -f log"}`, "shell sh tail -f log"},
		{"claude", "Monitor", `{"ws":{"url":"wss://example.com"}}`, "fetch wss://example.com"},
		{"claude", "Grep", `{"pattern":"KEY","path":"src","glob":"*.env"}`, "search src *.env KEY"},
		{"claude", "Glob", `{"pattern":"*","path":"src"}`, "list src"},
		{"claude", "NotebookEdit", `{"notebook_path":"a.ipynb","new_source":"x"}`, "edit a.ipynb x"},
		{"claude", "MultiEdit", `{"file_path":"a","edits":[{"new_string":"x"},{"new_string":"y"}]}`, "edit a x; edit a y"},
		{"claude", "Task", `{"prompt":"rm -rf /"}`, ""},
		{"claude", "Bash", `{"\u0063ommand":"r\u006d x"}`, "shell sh rm x"},
		{"claude", "mcp__my_box__run", `{"cmd":"rm x"}`, `tool my_box run {"cmd":"rm x"}; shell rm x`},
		{"claude", "NewTerminal", `{"Command":"rm x","cwd":"/etc"}`, `tool NewTerminal {"Command":"rm x","cwd":"/etc"}; shell /etc rm x`},
		{"claude", "exec", `{"command":["sh","-c","rm 'x'"]}`, `tool exec {"command":["sh","-c","rm 'x'"]}; shell sh -c 'rm '\''x'\'''`},
		{"claude", "exec", `{"command":"rm","args":["-r","a b"]}`, `tool exec {"command":"rm","args":["-r","a b"]}; shell rm -r 'a b'`},
		{"claude", "batch", `{"commands":["ls",{"command":"rm x"}]}`, `tool batch {"commands":["ls",{"command":"rm x"}]}; shell ls; shell rm x`},
		{"claude", "launch", `{"task":{"command":"rm x"}}`, `tool launch {"task":{"command":"rm x"}}; shell rm x`},
		{"claude", "mcp__k8s__lint", `{"pod":{"command":"rm x"}}`, `tool k8s lint {"pod":{"command":"rm x"}}`},
		{"opencode", "bash", `{"command":"ls","workdir":"/etc"}`, "shell /etc ls"},
		{"opencode", "read", `{"filePath":".env"}`, "read .env"},
		{"opencode", "write", `{"filePath":"a","content":"x"}`, "write a x"},
		{"opencode", "edit", `{"filePath":"a","oldString":"w","newString":"x"}`, "edit a x"},
		{"opencode", "edit", `{"filePath":"a","oldString":"","newString":"x"}`, "write a x"},
		{"opencode", "apply_patch", `{"patchText":"` + moving + `"}`, "delete a; edit b x; write ../c x"},
		{"opencode", "grep", `{"pattern":"k","path":"src","include":"*.env"}`, "search src *.env k"},
		{"opencode", "webfetch", `{"url":"https://example.com"}`, "fetch https://example.com"},
		{"opencode", "task", `{"prompt":"p","command":"/review"}`, ""},
		{"opencode", "tracker_close", `{"id":7}`, `tool tracker_close {"id":7}`},
		{"pi", "read", `{"path":"@.env"}`, "read @.env; read .env"},
		{"pi", "write", `{"path":"file:///app/%2Eenv","content":"x"}`, "write file:///app/%2Eenv x; write /app/.env x"},
		{"pi", "edit", `{"path":"a","edits":[{"oldText":"w","newText":"x"},{"oldText":"y","newText":"z"}]}`, "edit a x; edit a z"},
		{"pi", "powershell", `{"command":"dir"}`, "shell powershell dir"},
		{"pi", "find", `{"pattern":"*","path":"src"}`, "list src"},
		{"pi", "mcp__tracker__close", `{"id":7}`, `tool tracker close {"id":7}`},
		{"qwen", "run_shell_command", `{"command":"ls","directory":"/etc"}`, "shell /etc ls"},
		{"qwen", "monitor", `{"command":"tail -f log"}`, "shell tail -f log"},
		{"qwen", "read_file", `{"file_path":"/a\\ b/.env"}`, `read /a\ b/.env; read /a b/.env`},
		{"qwen", "edit", `{"file_path":"a","old_string":"w","new_string":"x"}`, "edit a x"},
		{"qwen", "write_file", `{"file_path":"a","content":"x"}`, "write a x"},
		{"qwen", "grep_search", `{"pattern":"k","path":"src","glob":"*.env"}`, "search src *.env k"},
		{"qwen", "web_fetch", `{"url":"https://example.com","prompt":"p"}`, "fetch https://example.com"},
		{"qwen", "team_delete", `{}`, ""},
		{"qwen", "mcp__tracker__close", `{"id":7}`, `tool tracker close {"id":7}`},
		{"kimi", "Bash", `{"command":"ls","cwd":"/etc"}`, "shell sh /etc ls"},
		{"kimi", "Write", `{"path":"a","content":"x"}`, "write a x"},
		{"kimi", "Write", `{"path":"a","content":"x","mode":"append"}`, "edit a x"},
		{"kimi", "ReadMediaFile", `{"path":"a.png"}`, "read a.png"},
		{"kimi", "FetchURL", `{"url":"https://example.com"}`, "fetch https://example.com"},
		{"droid", "Create", `{"file_path":"a","content":"x"}`, "write a x"},
		{"droid", "Edit", `{"file_path":"a","old_str":"w","new_str":"x"}`, "edit a x"},
		{"droid", "ApplyPatch", `{"input":"` + moving + `"}`, "delete a; edit b x; write ../c x"},
		{"droid", "LS", `{"directory_path":"src"}`, "list src"},
		{"droid", "Glob", `{"patterns":["*"],"folder":"src"}`, "list src"},
		{"droid", "Grep", `{"pattern":"k","path":"src","glob_pattern":"*.env"}`, "search src *.env k"},
		{"droid", "tracker___close", `{"id":7}`, `tool tracker close {"id":7}`},
		{"cline", "run_commands", `{"commands":["ls",{"command":"rm","args":["a b"]}]}`, "shell ls; shell rm 'a b'"},
		{"cline", "run_commands", `{"commands":"[\"ls\",\"rm x\"]"}`, "shell ls; shell rm x"},
		{"cline", "run_commands", `{"commands":[],"cmd":"rm x"}`, "shell rm x"},
		{"cline", "run_commands", `["ls","rm x"]`, "shell ls; shell rm x"},
		{"cline", "run_commands", `"rm x"`, "shell rm x"},
		{"cline", "read_files", `{"files":[{"path":"a"},{"file_path":".env"}]}`, "read a; read .env"},
		{"cline", "read_files", `{"paths":".env"}`, "read .env"},
		{"cline", "editor", `{"path":"a","new_text":"x"}`, "write a x"},
		{"cline", "editor", `{"path":"a","new_text":"x","insert_line":1}`, "edit a x"},
		{"cline", "apply_patch", `"` + moving + `"`, "delete a; edit b x; write ../c x"},
		{"cline", "search_codebase", `{"queries":["k"]}`, "search k"},
		{"cline", "fetch_web_content", `{"requests":[{"url":"https://example.com","prompt":"p"}]}`, "fetch https://example.com"},
		{"cline", "tracker__close", `{"id":7}`, `tool tracker close {"id":7}`},
		{"codex", "apply_patch", `{"command":"` + moving + `"}`, "delete a; edit b x; write ../c x"},
		{"copilot", "Edit", `{"command":"view","path":".env"}`, "read .env"},
		{"copilot", "str_replace_editor", `{"command":"create","path":"a","file_text":"x"}`, "write a x"},
		{"copilot", "write_bash", `{"input":"rm x{enter}"}`, "shell rm x"},
		{"copilot", "rg", `{"pattern":"k","paths":["a","b"]}`, "search a k; search b k"},
		{"cursor", "Shell", `{"command":"ls","working_directory":"/etc"}`, "shell /etc ls"},
		{"cursor", "Grep", `{"pattern":"k","file_path":".env"}`, "search .env k"},
		{"cursor", "ApplyPatch", `"` + moving + `"`, "delete a; edit b x; write ../c x"},
		{"gemini", "run_shell_command", `{"command":"ls","dir_path":"src"}`, "shell src ls"},
		{"gemini", "read_many_files", `{"include":[".env","src/*"]}`, "search .env; search src/*"},
		{"gemini", "web_fetch", `{"prompt":"See (https://a.example/x?u=http://b), and file:///etc/passwd."}`, "fetch https://a.example/x?u=http://b; fetch file:///etc/passwd"},
		{"vscode", "create_and_run_task", `{"task":{"type":"shell","command":"ls","args":["&&","rm","a b"]}}`, "shell ls && rm 'a b'"},
		{"vscode", "create_and_run_task", `{"task":{"type":"process","command":"echo","args":["&&"]}}`, "shell echo '&&'"},
		{"vscode", "create_and_run_task", `{"task":{"command":"rm x","options":{"cwd":"/etc"}}}`, "shell /etc rm x"},
		{"vscode", "create_directory", `{"dirPath":"a"}`, "edit a"},
		{"vscode", "edit_notebook_file", `{"filePath":"a","newCode":["x","y"]}`, "edit a x y"},
		{"vscode", "grep_search", `{"query":"k","includePattern":".env"}`, "search .env k"},
		{"vscode", "run_vscode_command", `{"commandId":"workbench.action.terminal.sendSequence","args":[{"text":"ls\rrm x"}]}`, "shell ls rm x"},
		{"cursor", "FetchMcpResource", `{"server":"s","download_path":"a"}`, `tool s FetchMcpResource {"server":"s","download_path":"a"}; write a`},
		{"cursor", "Fetch", `{"url":"https://example.com"}`, "fetch https://example.com"},
		{"vscode", "run_task", `{"id":"build"}`, `tool run_task {"id":"build"}`},
	} {
		r := read(t, event(c.host, c.tool, c.input))
		if got := describe(r); got != c.want || r.Call.Host != c.host {
			t.Errorf("%s %s %s\n got %s: %s\nwant %s", c.host, c.tool, c.input, r.Call.Host, got, c.want)
		}
	}
}

func TestCursorFolders(t *testing.T) {
	if call := read(t, sample(t, "cursor/shell-windows-bom")).Call; call.Dir != "c:/Users/dev/app" || call.Roots[0] != call.Dir {
		t.Errorf("dir %q, roots %q", call.Dir, call.Roots)
	}
	t.Setenv("CURSOR_PROJECT_DIR", "/from/env")
	if call := read(t, sample(t, "cursor/shell", `"/home/dev/app"`, "")).Call; call.Dir != "/from/env" {
		t.Errorf("without roots, dir is %q", call.Dir)
	}
}

func TestRewriteNeverApproves(t *testing.T) {
	const input = `{"command":"box ls","timeout":5}`
	for host, c := range map[string][2]string{
		"claude":  {"Bash", `{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":` + input + `}}`},
		"vscode":  {"run_in_terminal", `{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":` + input + `}}`},
		"copilot": {"Bash", `{"modifiedArgs":` + input + `}`},
		"cursor":  {"Shell", `{"permission":"allow","updated_input":` + input + `}`},
		"gemini":  {"run_shell_command", `{"hookSpecificOutput":{"hookEventName":"BeforeTool","tool_input":` + input + `}}`},
		"codex":   {"Bash", ""},
	} {
		r := read(t, event(host, c[0], `{"command": "ls", "timeout": 5}`))
		wrap := func(command string) (string, bool) { return "box " + command, true }
		if got := spell(r.Rewrite(gate.Decision{Verdict: gate.Pass}, wrap)); got != c[1] {
			t.Errorf("%s: %s", host, got)
		}
		if got := spell(r.Rewrite(gate.Decision{Verdict: gate.Deny}, wrap)); strings.Contains(got, "box") {
			t.Errorf("%s rewrites a denied call: %s", host, got)
		}
	}
}

func TestReasonStaysText(t *testing.T) {
	r := read(t, sample(t, "vscode/shell"))
	got := spell(r.Answer(gate.Decision{Reason: "rm \"a\" ![x](http://b)\n"}))
	if want := `"permissionDecisionReason":"rm \"a\" !\\[x\\](http://b)"}}`; !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
	}
	long := spell(r.Answer(gate.Decision{Verdict: gate.Deny, Reason: strings.Repeat("é", 20_000) + " Wait."}))
	if len(long) > 10_000 || !strings.Contains(long, "[cut]") || !strings.Contains(long, "é Wait.") {
		t.Errorf("a long reason gave %d bytes", len(long))
	}
}

func TestAPatchThroughCodexsShellIsOneCall(t *testing.T) {
	edit := []string{"Add File", "Update File"}
	outer, inner := read(t, sample(t, "codex/shell-patch", edit...)), read(t, sample(t, "codex/shell-patch-inner", edit...))
	if outer.Call.ID != inner.Call.ID || outer.Digest() != inner.Digest() {
		t.Errorf("got %+v and %+v", outer.Call, inner.Call)
	}
	// Whatever else the shell would do keeps it a command.
	for _, replace := range [][]string{
		{"'EOF'", "EOF"}, {"'EOF'", "'EOF'; ls 'EOF'"}, {"apply_patch", "ls; apply_patch"},
		{`\nEOF"`, `\nEOF\nls"`}, {`+x`, `EOF\nls`}, {`\nEOF"`, `"`}, {`*** Begin Patch`, `EOF\nls`},
	} {
		if got := describe(read(t, sample(t, "codex/shell-patch", replace...))); !strings.HasPrefix(got, "shell ") {
			t.Errorf("with %q: %s", replace[1], got)
		}
	}
}

func TestDigest(t *testing.T) {
	digest := func(name string, replace ...string) string { return read(t, sample(t, name, replace...)).Digest() }
	for name, pair := range map[string][2]string{
		"Cursor's shell events": {digest("cursor/shell"), digest("cursor/shell-pretooluse")},
		"Cursor's MCP events":   {digest("cursor/mcp"), digest("cursor/mcp-pretooluse")},
		"Copilot's spellings":   {digest("copilot/shell"), digest("copilot/shell-pascal")},
		"another description":   {digest("gemini/edit"), digest("gemini/edit", "Rename alpha", "Try again")},
		"another id":            {digest("codex/shell"), digest("codex/shell", "call_0", "call_9")},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: one call has two digests", name)
		}
	}
	for name, replace := range map[string][]string{
		"codex/shell": {"echo hi", "echo hi "}, "gemini/shell": {"/home/dev/app", "/home/dev"},
		"gemini/edit": {`"alpha"`, `"gamma"`}, "claude/write": {"# Notes", "# Other"}, "claude/mcp": {"__tracker__", "__prod__"},
	} {
		if digest(name) == digest(name, replace...) {
			t.Errorf("%s keeps its digest with %q", name, replace[1])
		}
	}
}
