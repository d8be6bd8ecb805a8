package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Qwen Code has Claude Code's events and answers, and Gemini's tools. It ignores a rewritten call.
func qwen() dialect {
	return dialect{
		name: "qwen", ownLine: true,
		tellsAfter: true, resume: resumeBy("block"),
		sent: func(p gjson.Result) bool { return p.Get("permission_mode").Exists() && p.Get("timestamp").Exists() },
		read: func(r *Request, p gjson.Result) {
			readCommon(r, p)
			r.output = r.output.Get("llmContent")
			r.Call.Actions = alsoAs(qwenTool(r.Call.Tool, &r.input), qwenPath)
			if r.Event == "UserPromptSubmit" && p.Get("prompt").Str == "" {
				r.Event = "" // it fires after each tool too, and no turn begins there
			}
		},
		answer: claudeAnswer,
		report: warnOnly,
	}
}

func qwenTool(name string, in *arguments) []gate.Action {
	switch name {
	case "run_shell_command", "monitor":
		return in.shell(gate.AnyShell)
	case "read_file", "zoom_image", "display_image":
		return in.file(gate.ReadFile)
	case "edit", "notebook_edit":
		return in.file(gate.EditFile)
	case "write_file", "grep_search", "glob", "list_directory", "read_many_files":
		return geminiTool(name, in)
	case "web_fetch":
		return in.fetch()
	case "web_search":
		return in.webSearch()
	case "artifact":
		return claudeTool("Artifact", in)
	case "exit_worktree":
		return claudeTool("ExitWorktree", in)
	case "agent", "exec", "workflow", "create_sub_session": // the calls of a subagent or a script reach the hook one by one
		return nil
	case "todo_write", "ask_user_question", "enter_plan_mode", "exit_plan_mode", "skill", "tool_search", "lsp", "structured_output",
		"cron_create", "cron_list", "cron_delete", "loop_wakeup", "task_create", "task_update", "task_list", "task_stop",
		"list_agents", "send_message", "team_create", "team_delete", "team_plan_approval", "request_shutdown",
		"get_goal", "update_goal", "propose_goal", "record_artifact", "record_source", "report_findings":
		return nil // the agent's own plans, reminders and helpers
	}
	return claudeTool(name, in)
}

// qwenPath returns the file that Qwen opens for a path, which it trims and takes a shell's escapes out of.
func qwenPath(path string) string {
	path = strings.TrimSpace(path)
	for _, special := range " \t()[]{};|*?$`'\"#&<>!~," {
		path = strings.ReplaceAll(path, `\`+string(special), string(special))
	}
	return path
}
