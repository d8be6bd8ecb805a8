package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
	"agentgate/internal/sys/pathname"
)

// Cline ignores a hook's exit code. Its one way to stop a call also ends the agent's turn.
func cline() dialect {
	return dialect{
		name: "cline", ownLine: true,
		tellsBefore: true, tellsAfter: true,
		sent: func(p gjson.Result) bool {
			ofTask := p.Get("hookName").Exists() && p.Get("taskId").Exists()
			return p.Get("clineVersion").Exists() || ofTask
		},
		read: clineRead,
		answer: func(_ *Request, a answer) Reply {
			if a.verdict == gate.Deny {
				return printed(object("cancel", "true", "errorMessage", quote(a.reason)))
			}
			return printed(object("contextModification", quote(a.advice)))
		},
		report: func(r *Request, s *screening) Reply {
			s.inspect(r.output)
			return printed(object("contextModification", quote(s.warning())))
		},
	}
}

func clineRead(r *Request, p gjson.Result) {
	r.Event, r.Call.Session = p.Get("hookName").Str, cmp.Or(p.Get("sessionContext.rootSessionId").Str, p.Get("taskId").Str)
	for _, root := range p.Get("workspaceRoots").Array() {
		r.Call.Roots = append(r.Call.Roots, hostPath(root.Str))
	}
	// It names only the workspace, and starts its hooks where it starts its commands.
	if dir, _ := os.Getwd(); r.Call.Roots != nil && !pathname.Within(r.Call.Roots[0], hostPath(filepath.ToSlash(dir))) {
		r.Call.Dir = r.Call.Roots[0]
	}
	call, flat := p.Get("tool_call"), p.Get("preToolUse") // the second has every argument as text, and is all that older versions send
	switch r.Event {
	case "tool_call", "PreToolUse", "":
	case "tool_result", "PostToolUse":
		call, flat = p.Get("tool_result"), p.Get("postToolUse")
		r.Stage, r.Outcome, r.output = After, Ran, flat.Get("result")
	default:
		r.Stage = Unrelated
	}
	r.Call.Tool, r.Call.ID, r.input.Result = call.Get("name").Str, call.Get("id").Str, call.Get("input")
	if !call.Exists() {
		r.Call.Tool, r.input.Result = flat.Get("toolName").Str, flat.Get("parameters")
	}
	r.Call.Actions = clineTool(r.Call.Tool, &r.input)
}

func clineTool(name string, in *arguments) []gate.Action {
	switch name {
	case "run_commands", "execute_command":
		return clineItems(in, clineCommand, "commands")
	case "read_files", "read_file":
		return clineItems(in, func(file *arguments) gate.Action {
			return gate.Action{Kind: gate.ReadFile, Path: textOr(file, file.path)}
		}, "files", "paths", "file_paths")
	case "search_codebase":
		return clineItems(in, func(query *arguments) gate.Action { return gate.Action{Kind: gate.SearchFiles, Query: query.Str} }, "queries")
	case "fetch_web_content":
		return clineItems(in, func(request *arguments) gate.Action { return request.fetch()[0] }, "requests")
	case "editor":
		if in.optional("old_text") == "" && in.Get("insert_line").Type == gjson.Null {
			return in.file(gate.WriteFile)
		}
		return in.file(gate.EditFile)
	case "write_to_file":
		return in.file(gate.WriteFile)
	case "replace_in_file":
		return in.file(gate.EditFile)
	case "apply_patch":
		return in.patch()
	case "web_search":
		return in.webSearch()
	case "skills", "ask_question", "submit_and_exit", "spawn_agent":
		return nil
	}
	if server, tool, ok := strings.Cut(name, "__"); ok {
		return in.mcp(server, tool)
	}
	return in.tool("", name)
}

// clineItems gives an action for each item of a tool that takes several. Cline accepts one
// item or a list of them, bare or under any of some keys, so all of these are judged.
func clineItems(in *arguments, read func(item *arguments) gate.Action, keys ...string) (actions []gate.Action) {
	var items []gjson.Result
	for _, key := range keys {
		list := in.Get(key)
		if strings.HasPrefix(list.Str, "[") && gjson.Valid(list.Str) {
			list = gjson.Parse(list.Str)
		}
		items = append(items, list.Array()...)
	}
	alsoOne := in.Get("command").Exists() || in.Get("cmd").Exists() || in.Get("path").Exists() || in.Get("file_path").Exists() || in.Get("filePath").Exists()
	if items == nil || alsoOne {
		items = append(items, in.Array()...)
	}
	if items == nil {
		in.fail("%q is missing", keys[0])
	}
	if in.tooMany(len(items)) {
		return nil
	}
	for _, value := range items {
		item := arguments{Result: value}
		actions = append(actions, read(&item))
		in.err = cmp.Or(in.err, item.err)
	}
	return actions
}

func clineCommand(item *arguments) gate.Action {
	line := textOr(item, func() string { return item.required("command", "cmd") + shellWords(item.Get("args"), alwaysQuoted) })
	return gate.Action{Kind: gate.RunCommand, Command: line}
}

// textOr returns an item that is text, or else what field finds in it.
func textOr(item *arguments, field func() string) string {
	if item.Type == gjson.String {
		return item.Str
	}
	return field()
}
