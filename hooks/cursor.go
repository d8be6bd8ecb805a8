package hooks

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Cursor fires preToolUse for every tool, and an event of its own for a shell
// command, an MCP tool or a read. Only the first two of those prompt.
func cursor() dialect {
	return dialect{
		name: "cursor", promptsByEvent: true,
		tellsAfter: true,
		resume:     func(reason string) Reply { return printed(object("followup_message", quote(reason))) },
		sent: func(p gjson.Result) bool {
			unversioned := p.Get("workspace_roots").Exists() && !capitalised(p.Get("hook_event_name").Str) // Auggie has the roots too
			return p.Get("cursor_version").Exists() || unversioned
		},
		read: cursorRead,
		answer: func(_ *Request, a answer) Reply {
			// Cursor has no "no opinion", and takes silence for a failure.
			if a.verdict == gate.Pass || a.verdict == gate.Allow {
				return printed(object("permission", `"allow"`, "updated_input", a.input))
			}
			// Which of the messages reaches the agent varies by version.
			return printed(object("permission", opinion(a.verdict), "user_message", quote(a.reason),
				"agent_message", quote(strings.TrimSpace(a.reason+" "+a.advice)), "updated_input", a.input))
		},
		report: cursorReport,
	}
}

func cursorRead(r *Request, p gjson.Result) {
	readCommon(r, p)
	r.Call.Session = cmp.Or(p.Get("conversation_id").Str, r.Call.Session)
	for _, root := range p.Get("workspace_roots").Array() {
		r.Call.Roots = append(r.Call.Roots, hostPath(root.Str))
	}
	if dir := os.Getenv("CURSOR_PROJECT_DIR"); r.Call.Roots == nil && dir != "" {
		r.Call.Roots = []string{hostPath(dir)}
	}
	if r.Call.Dir = hostPath(r.Call.Dir); r.Call.Dir == "" && r.Call.Roots != nil {
		r.Call.Dir = r.Call.Roots[0]
	}
	switch r.Event {
	case "beforeShellExecution":
		r.Stage, r.Call.Tool, r.input, r.CanAsk = Before, "Shell", arguments{Result: p}, true
		r.Call.Actions = one(gate.Action{Kind: gate.RunCommand, Command: r.input.required("command")})
	case "beforeReadFile":
		r.Stage, r.Call.Tool, r.input = Before, "Read", arguments{Result: p}
		r.Call.Actions = r.input.file(gate.ReadFile)
	case "beforeMCPExecution": // its "command" launches the server, and is not the agent's
		r.Stage, r.CanAsk = Before, true
		r.Call.Actions = r.input.mcp(p.Get("mcp_server_name").Str, r.Call.Tool)
	case "afterShellExecution", "afterMCPExecution", "afterFileEdit": // postToolUse reports the same calls
		r.Stage = Unrelated
	default:
		r.output = p.Get("tool_output")
		r.Call.Actions = cursorTool(r.Call.Tool, &r.input)
		r.rewritable = r.Call.Tool == "Shell"
		r.CanAsk = r.Call.Tool == "Shell" || r.input.external // through the event that follows
	}
}

func cursorTool(name string, in *arguments) []gate.Action {
	switch name {
	case "Shell":
		return in.shell(gate.AnyShell)
	case "Delete":
		return in.file(gate.DeleteFile)
	case "StrReplace":
		return in.file(gate.EditFile)
	case "ApplyPatch":
		return in.patch()
	case "Fetch":
		return in.fetch()
	case "FetchMcpResource":
		actions := in.mcp(in.optional("server"), name)
		if path := in.agreed("download_path", "downloadPath"); path != "" {
			actions = append(actions, gate.Action{Kind: gate.WriteFile, Path: path})
		}
		return actions
	case "WriteShellStdin":
		if text := in.agreed("chars", "stdin", "input", "command"); text != "" {
			return typed(text, in.Get("shell_id").String())
		}
	}
	if tool, ok := strings.CutPrefix(name, "MCP:"); ok {
		return in.mcp("", tool)
	}
	return claudeTool(name, in)
}

func cursorReport(r *Request, s *screening) Reply {
	if r.Event == "beforeSubmitPrompt" {
		return printed(`{"continue":true}`)
	}
	output := r.output
	if inner, err := unwrap(output); err == nil {
		output = inner
	}
	var replaced string
	if r.input.external {
		replaced = s.replaced(output)
	} else {
		s.inspect(output)
	}
	return printed(cmp.Or(object("updated_mcp_tool_output", replaced, "additional_context", quote(s.warning())), "{}"))
}
