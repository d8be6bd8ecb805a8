package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Droid speaks as Claude Code does, but runs a call that a hook asks about.
func droid() dialect {
	return dialect{
		name: "droid", ownLine: true,
		tellsAfter: true, resume: resumeBy("block"),
		sent: func(p gjson.Result) bool {
			mode := p.Get("permission_mode").Str
			return mode == "off" || mode == "spec" || strings.HasPrefix(mode, "auto-") || p.Get("tool_name").Str == "Execute"
		},
		read: func(r *Request, p gjson.Result) {
			readCommon(r, p)
			r.Call.Actions = droidTool(r.Call.Tool, &r.input)
			r.rewritable = r.Call.Tool == "Execute"
		},
		answer: func(r *Request, a answer) Reply {
			if a.verdict == gate.Deny {
				return refusal(a.reason) // of several verdicts the first counts, so another hook's "allow" could beat a "deny"
			}
			return claudeAnswer(r, a)
		},
		report: warnOnly,
	}
}

func droidTool(name string, in *arguments) []gate.Action {
	switch name {
	case "Execute": // also for PowerShell
		return in.shell(gate.AnyShell)
	case "Create":
		return in.file(gate.WriteFile)
	case "ApplyPatch":
		return in.patch()
	case "FetchUrl":
		return in.fetch()
	case "Skill", "ToolSearch", "TaskOutput", "AskUser", "ExitSpecMode", "WaitForScript":
		return nil
	}
	if server, tool, ok := strings.Cut(name, "___"); ok {
		return in.mcp(server, tool)
	}
	if app, tool, ok := strings.Cut(name, "__"); ok && app != "mcp" { // a connector of Factory's
		return in.mcp(app, tool)
	}
	return claudeTool(name, in)
}
