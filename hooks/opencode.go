package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

func opencode() dialect {
	return plugin("opencode", func(r *Request, _ gjson.Result) { r.Call.Actions = opencodeTool(r.Call.Tool, &r.input) })
}

func opencodeTool(name string, in *arguments) []gate.Action {
	switch name {
	case "bash": // also for PowerShell
		return in.shell(gate.AnyShell)
	case "read":
		return in.file(gate.ReadFile)
	case "write":
		return in.file(gate.WriteFile)
	case "edit":
		if old := in.Get("oldString"); old.Exists() && old.Str == "" { // replacing nothing writes the whole file
			return in.file(gate.WriteFile)
		}
		return in.file(gate.EditFile)
	case "multiedit":
		return in.edits("edits")
	case "apply_patch", "patch":
		return in.patch()
	case "grep":
		return in.search()
	case "glob", "list":
		return in.listing()
	case "webfetch":
		return in.fetch()
	case "websearch", "codesearch":
		return in.webSearch()
	case "task", "execute": // the calls of a subagent or a script reach the plugin one by one
		return nil
	case "todowrite", "todoread", "skill", "question", "lsp", "plan_enter", "plan_exit", "invalid":
		return nil
	}
	if strings.Contains(name, "_") {
		return in.mcp("", name) // <server>_<tool>, and either may have an underscore of its own
	}
	return in.tool("", name)
}
