package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Windsurf reads no JSON: exit code 2 stops the call, and stderr says why.
func windsurf() dialect {
	return dialect{
		name:   "windsurf",
		sent:   func(p gjson.Result) bool { return p.Get("agent_action_name").Exists() },
		read:   windsurfRead,
		answer: refuseOnly,
		// Nothing reaches the agent after a tool, but show_output shows this to the person.
		report: func(r *Request, s *screening) Reply {
			s.inspect(r.output)
			return printed(s.warning())
		},
	}
}

func windsurfRead(r *Request, p gjson.Result) {
	in := &r.input
	in.Result = p.Get("tool_info")
	// Its execution_id names a whole turn, so it is no call id.
	r.Event, r.Call.Session, r.Call.Dir = p.Get("agent_action_name").Str, p.Get("trajectory_id").Str, in.optional("cwd")
	when, tool, _ := strings.Cut(r.Event, "_")
	if r.Call.Tool = tool; when == "post" {
		r.Stage, r.Outcome, r.output = After, Ran, in.Get("mcp_result")
	}
	switch tool {
	case "run_command":
		r.Call.Actions = one(gate.Action{Kind: gate.RunCommand, Command: in.required("command_line")})
	case "read_code":
		r.Call.Actions = in.file(gate.ReadFile)
	case "write_code":
		r.Call.Actions = in.edits("edits")
		if old := in.Get("edits.0.old_string"); old.Str == "" && r.Call.Actions != nil { // replacing nothing writes the whole file
			r.Call.Actions[0].Kind = gate.WriteFile
		}
	case "mcp_tool_use":
		server, name := in.optional("mcp_server_name"), in.required("mcp_tool_name")
		in.Result = in.Get("mcp_tool_arguments")
		r.Call.Actions = in.mcp(server, name)
	case "user_prompt", "cascade_response", "cascade_response_with_transcript", "setup_worktree":
		r.Stage = Unrelated
	default:
		r.Call.Actions = in.tool("", tool)
	}
}
