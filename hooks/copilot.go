package hooks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Copilot sends camelCase or Claude Code's spelling, after the spelling of the
// event in the hook file. The answer is the same for both.
func copilot() dialect {
	return dialect{
		name: "copilot", vague: true,
		tellsAfter: true, resume: resumeBy("block"),
		sent: copilotSent,
		read: copilotRead,
		answer: func(r *Request, a answer) Reply {
			if r.guessed {
				return eitherHarness(a.verdict, a.reason)
			}
			return printed(object("permissionDecision", opinion(a.verdict), "permissionDecisionReason", quote(a.reason), "modifiedArgs", a.input))
		},
		report: func(r *Request, s *screening) Reply {
			var result string
			if text := s.replaced(r.output); text != "" {
				result = object("resultType", `"success"`, "textResultForLlm", text)
			}
			return printed(object("modifiedResult", result, "additionalContext", quote(s.warning())))
		},
	}
}

func copilotSent(p gjson.Result) bool {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return p.Get(key).Exists() })
	}
	if !has("timestamp") {
		return has("toolName") && has("toolArgs")
	}
	asClaude := capitalised(p.Get("hook_event_name").Str) && !has("workspace_roots")
	return asClaude || has("toolName", "sessionId", "prompt", "stopReason")
}

func copilotRead(r *Request, p gjson.Result) {
	readCommon(r, p)
	r.output = p.Get("tool_result.text_result_for_llm")
	if r.Event == "" {
		r.Event, r.Call.Tool, r.Call.Session = "preToolUse", p.Get("toolName").Str, p.Get("sessionId").Str
		r.input.Result, r.input.err = unwrap(p.Get("toolArgs"))
		switch result := p.Get("toolResult"); { // only its fields tell the event
		case result.IsObject():
			r.Event, r.Stage, r.output = "postToolUse", After, result.Get("textResultForLlm")
		case p.Get("toolName").Exists() || p.Get("toolArgs").Exists():
		case p.Get("prompt").Exists():
			r.Event = "userPromptSubmitted"
		case p.Get("stopReason").Exists():
			r.Event = "agentStop"
		}
	}
	if r.Stage == After {
		r.Outcome = copilotOutcome(cmp.Or(p.Get("toolResult.resultType").Str, p.Get("tool_result.result_type").Str))
	}
	r.Call.Actions = copilotTool(r.Call.Tool, &r.input)
	r.rewritable = strings.EqualFold(r.Call.Tool, "bash")
}

func copilotOutcome(resultType string) Outcome {
	switch resultType {
	case "success":
		return Ran
	case "denied", "rejected":
		return Skipped
	}
	return NotKnown
}

func copilotTool(name string, in *arguments) []gate.Action {
	switch name {
	case "bash":
		return in.shell(gate.POSIX)
	case "powershell":
		return in.shell(gate.PowerShell)
	case "Bash": // also for PowerShell
		return in.shell(gate.AnyShell)
	case "write_bash", "write_powershell":
		return typed(strings.ReplaceAll(in.agreed("input", "command"), "{enter}", "\n"), in.Get("shellId").String())
	case "view":
		return in.file(gate.ReadFile)
	case "create":
		return in.file(gate.WriteFile)
	case "edit", "str_replace_editor", "Edit":
		return copilotEdit(in)
	case "apply_patch":
		return in.patch()
	case "grep", "rg", "Grep":
		return inEachPath(in, in.search()[0])
	case "glob", "Glob":
		return inEachPath(in, in.listing()[0])
	case "web_fetch":
		return in.fetch()
	case "web_search":
		return in.webSearch()
	case "task", "report_intent", "update_todo", "ask_user", "write_agent", "stop_bash", "stop_powershell":
		return nil
	case "sql", "session_store_sql": // Copilot's own notes, not a database of the user's
		return nil
	}
	if strings.Contains(name, "-") {
		return in.mcp("", name) // <server>-<tool>, and either may have a hyphen of its own
	}
	return claudeTool(name, in)
}

// copilotEdit is for the editor tools, which also patch, view and create.
func copilotEdit(in *arguments) []gate.Action {
	switch command := in.optional("command"); {
	case in.isPatch():
		return in.patch()
	case command == "view":
		return in.file(gate.ReadFile)
	case command == "create":
		return in.file(gate.WriteFile)
	}
	return in.file(gate.EditFile)
}

// inEachPath repeats a search for each of its "paths".
func inEachPath(in *arguments, search gate.Action) []gate.Action {
	var actions []gate.Action
	for _, path := range in.list("paths") {
		action := search
		action.Path = cmp.Or(path, ".")
		actions = append(actions, action)
	}
	if actions == nil || search.Path != "" {
		actions = append(actions, search)
	}
	return actions
}
