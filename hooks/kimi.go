package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Kimi Code knows no answer but a refusal, and does not wait for a hook after a tool.
func kimi() dialect {
	return dialect{
		name: "kimi", ownLine: true, resume: refusal,
		sent: func(p gjson.Result) bool { return strings.HasPrefix(p.Get("client_type").Str, "kimi") },
		read: func(r *Request, p gjson.Result) {
			readCommon(r, p)
			r.Call.ID, r.output = p.Get("tool_call_id").Str, p.Get("tool_output")
			r.Call.Actions = kimiTool(r.Call.Tool, &r.input)
		},
		answer: refuseOnly,
		report: func(r *Request, s *screening) Reply {
			s.inspect(r.output) // for the ledger
			return Reply{}
		},
	}
}

func kimiTool(name string, in *arguments) []gate.Action {
	switch name {
	case "ReadMediaFile":
		return in.file(gate.ReadFile)
	case "Write":
		if in.optional("mode") == "append" {
			return in.file(gate.EditFile)
		}
	case "FetchURL":
		return in.fetch()
	case "AgentSwarm", "Skill", "TodoList", "TaskList", "TaskOutput", "WaitFor", "CronCreate", "CronList",
		"CreateGoal", "GetGoal", "UpdateGoal", "SetGoalBudget":
		return nil // the agent's own plans, reminders and helpers
	}
	return claudeTool(name, in)
}
