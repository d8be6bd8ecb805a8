package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Claude Code's dialect is the one that most other hosts have borrowed from.
func claude() dialect {
	return dialect{
		name: "claude", vague: true,
		tellsBefore: true, tellsAfter: true, resume: resumeBy("block"),
		sent: func(p gjson.Result) bool {
			// Auggie and Junie have Claude Code's events, but other tools and other answers.
			return capitalised(p.Get("hook_event_name").Str) && !p.Get("workspace_roots").Exists() && !p.Get("project_path").Exists()
		},
		read: func(r *Request, p gjson.Result) {
			readCommon(r, p)
			r.Call.Actions = claudeTool(r.Call.Tool, &r.input)
			r.rewritable = r.Call.Tool == "Bash"
		},
		answer: claudeAnswer,
		report: func(r *Request, s *screening) Reply {
			return nested(r.Event, "updatedToolOutput", s.replaced(r.output), "additionalContext", quote(s.warning()))
		},
	}
}

// readCommon reads the fields that hosts spell as Claude Code does.
func readCommon(r *Request, p gjson.Result) {
	r.Event = p.Get("hook_event_name").Str
	r.Call.Tool = p.Get("tool_name").Str
	r.Call.Session, r.Call.ID, r.Call.Dir = p.Get("session_id").Str, p.Get("tool_use_id").Str, p.Get("cwd").Str
	r.input.Result, r.input.err = unwrap(p.Get("tool_input"))
	switch event := strings.ToLower(r.Event); {
	case strings.HasPrefix(event, "posttool"), event == "aftertool":
		r.Stage, r.output = After, p.Get("tool_response")
		// The event for failures also reports calls that never started.
		if !strings.HasSuffix(event, "failure") || strings.HasPrefix(p.Get("error").Str, "Exit code ") {
			r.Outcome = Ran
		}
	case event == "permissionrequest":
		r.Stage = Prompting
	case event == "permissiondenied", r.Call.Tool == "" && event != "" && event != "pretooluse" && event != "beforetool":
		r.Stage = Unrelated
	}
}

func claudeTool(name string, in *arguments) []gate.Action {
	switch name {
	case "Bash":
		return in.shell(gate.POSIX)
	case "PowerShell":
		return in.shell(gate.PowerShell)
	case "Monitor":
		if url := in.optional("ws.url"); url != "" && !in.Get("command").Exists() {
			return in.fetches(url)
		}
		return in.shell(gate.POSIX)
	case "Read":
		return in.file(gate.ReadFile)
	case "Grep":
		return in.search()
	case "Glob", "LS":
		return in.listing()
	case "Write":
		return in.file(gate.WriteFile)
	case "Edit", "NotebookEdit":
		return in.file(gate.EditFile)
	case "MultiEdit":
		return in.edits("edits")
	case "WebFetch":
		return in.fetch()
	case "WebSearch":
		return in.webSearch()
	case "ReadMcpResourceTool", "read_mcp_resource": // the second is Codex's
		return in.mcp(in.optional("server"), name)
	case "Task", "Agent", "TodoWrite", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode":
		return nil // a subagent's own calls reach the hook one by one
	case "CronDelete", "TaskCreate", "TaskUpdate", "TaskStop", "KillShell", "KillBash":
		return nil // the agent's own reminders, plans and background jobs
	case "ExitWorktree":
		if !in.Get("discard_changes").Bool() {
			return nil // Claude Code then refuses to remove a worktree that holds work
		}
	case "Projects":
		return in.uploading(name, in.optional("local_path"))
	case "Artifact":
		return in.uploading(name, in.optional("file_path"))
	}
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		if server, tool, ok := strings.Cut(rest, "__"); ok {
			return in.mcp(server, tool)
		}
	}
	return in.tool("", name)
}

func claudeAnswer(_ *Request, a answer) Reply {
	return nested("PreToolUse", "permissionDecision", opinion(a.verdict), "permissionDecisionReason", quote(a.reason),
		"additionalContext", quote(a.advice), "updatedInput", a.input)
}

// warnOnly is the report of hosts that can add words to a tool's output, but not replace it.
func warnOnly(r *Request, s *screening) Reply {
	s.inspect(r.output)
	return nested(r.Event, "additionalContext", quote(s.warning()))
}

// permissionReply can refuse a call that the host is about to ask about.
// Anything else is left to that prompt.
func permissionReply(verdict gate.Verdict, reason string) Reply {
	if verdict != gate.Deny {
		return Reply{}
	}
	return nested("PermissionRequest", "decision", object("behavior", `"deny"`, "message", quote(reason)))
}

// nested prints pairs inside hookSpecificOutput, or nothing if all are empty.
func nested(event string, pairs ...string) Reply {
	return printed(object("hookSpecificOutput", specific(event, pairs...)))
}

func specific(event string, pairs ...string) string {
	if object(pairs...) == "" {
		return ""
	}
	return object(append([]string{"hookEventName", quote(event)}, pairs...)...)
}

// opinion spells a verdict as JSON, and Pass as nothing.
func opinion(verdict gate.Verdict) string {
	if verdict == gate.Pass {
		return ""
	}
	return quote(verdict.String())
}
