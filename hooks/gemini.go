package hooks

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

func gemini() dialect {
	return dialect{
		name:       "gemini",
		tellsAfter: true, resume: resumeBy("deny"),
		sent: func(p gjson.Result) bool {
			event := p.Get("hook_event_name").Str
			return event == "BeforeTool" || event == "AfterTool" || event == "BeforeAgent" || event == "AfterAgent"
		},
		read:   geminiRead,
		answer: geminiAnswer,
		report: func(r *Request, s *screening) Reply {
			// After a tool, a deny puts its reason in the output's place.
			if text := s.flattened(r.output.Get("llmContent")); text != "" {
				return printed(object("decision", `"deny"`, "reason", quote(text)))
			}
			return nested(r.Event, "additionalContext", quote(s.warning()))
		},
	}
}

func geminiRead(r *Request, p gjson.Result) {
	readCommon(r, p)
	if mcp := p.Get("mcp_context"); mcp.IsObject() {
		r.Call.Actions = r.input.mcp(mcp.Get("server_name").Str, cmp.Or(mcp.Get("tool_name").Str, r.Call.Tool))
		return
	}
	r.Call.Actions = asGeminiReads(geminiTool(r.Call.Tool, &r.input), r.Call.Dir)
	if r.Call.Tool == "replace" && r.Stage == Before {
		r.Call.Actions = withNamesakes(r.Call.Actions, r.Call.Dir)
	}
	r.rewritable = r.Call.Tool == "run_shell_command"
}

func geminiTool(name string, in *arguments) []gate.Action {
	switch name {
	case "run_shell_command":
		return in.shell(gate.AnyShell)
	case "read_file":
		return in.file(gate.ReadFile)
	case "read_many_files":
		var actions []gate.Action
		for _, pattern := range append(in.list("include"), in.list("paths")...) {
			actions = append(actions, gate.Action{Kind: gate.SearchFiles, Path: pattern})
		}
		return actions
	case "grep_search", "search_file_content":
		return in.search()
	case "glob", "list_directory":
		return in.listing()
	case "write_file":
		return in.file(gate.WriteFile)
	case "replace":
		return in.file(gate.EditFile)
	case "web_fetch":
		return in.fetches(urlsIn(in.optional("prompt") + " " + in.optional("url"))...)
	case "google_web_search":
		return in.webSearch()
	case "read_mcp_resource":
		return in.mcp("", name)
	case "write_todos", "ask_user", "update_topic", "invoke_agent":
		return nil
	}
	if rest, ok := strings.CutPrefix(name, "mcp_"); ok {
		return in.mcp("", rest)
	}
	return in.tool("", name)
}

// urlsIn finds the addresses in free text.
func urlsIn(text string) []string {
	var urls []string
	for word := range strings.FieldsSeq(text) {
		if i := strings.Index(word, "://"); i > 0 {
			start := strings.LastIndexAny(word[:i], "([<\"'`=:,") + 1
			urls = append(urls, strings.TrimRight(word[start:], ".,;)]>\"'`"))
		}
	}
	return urls
}

func geminiAnswer(_ *Request, a answer) Reply {
	key := "reason"
	if a.verdict == gate.Ask {
		key = "systemMessage" // the one that the prompt shows
	}
	return printed(object("decision", opinion(a.verdict), key, quote(a.reason), "hookSpecificOutput", specific("BeforeTool", "tool_input", a.input)))
}
