package hooks

import (
	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Codex runs the call if an answer has anything that it does not expect,
// "ask" and "allow" included. So it gets a bare deny or nothing.
func codex() host {
	return host{
		name: "codex", agent: "Codex",
		sent: func(p gjson.Result) bool { return p.Get("turn_id").Exists() },
		read: func(r *Request, p gjson.Result) {
			readCommon(r, p)
			r.Call.Actions = codexTool(r.Call.Tool, &r.input)
		},
		answer: func(r *Request, verdict gate.Verdict, reason, _ string) Reply {
			if verdict != gate.Deny {
				return Reply{}
			}
			return claudeAnswer(r, verdict, reason, "")
		},
		report: func(r *Request, s *screening) Reply {
			if text := s.flattened(r.output); text != "" {
				return printed(object("decision", `"block"`, "reason", quote(text)))
			}
			return nested(r.Event, "additionalContext", quote(s.warning()))
		},
	}
}

func codexTool(name string, in *arguments) []gate.Action {
	switch name {
	case "Bash": // also for PowerShell
		return in.shell(gate.AnyShell)
	case "apply_patch":
		return in.patch()
	case "view_image":
		return in.file(gate.ReadFile)
	case "update_plan":
		return nil
	}
	return claudeTool(name, in)
}
