package hooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
	"agentgate/internal/read/patch"
)

// arguments are a tool's input. The first that is missing or of the wrong type
// is kept in err, so that each host's table of tools reads without checks.
type arguments struct {
	gjson.Result
	err      error
	external bool // the tool belongs to an MCP server
}

func (a *arguments) fail(format string, args ...any) {
	a.err = cmp.Or(a.err, fmt.Errorf(format, args...))
}

// maxTargets bounds the files or addresses in one text.
const maxTargets = 10_000

func (a *arguments) tooMany(targets int) bool {
	if targets > maxTargets {
		a.fail("there are more than %d files or addresses; send fewer at a time", maxTargets)
	}
	return targets > maxTargets
}

// optional returns the first of the named fields that holds text.
func (a *arguments) optional(names ...string) string {
	for _, name := range names {
		switch value := a.Get(name); {
		case value.Type != gjson.String && value.Type != gjson.Null:
			a.fail("%q is not text", name)
		case value.Str != "":
			return value.Str
		}
	}
	return ""
}

// agreed is like optional, where a second spelling with another value could
// lead Gate away from the field that the host goes by.
func (a *arguments) agreed(names ...string) (text string) {
	var from string
	for _, name := range names {
		switch value := a.optional(name); {
		case text == "":
			text, from = value, name
		case value != "" && value != text:
			a.fail("%q and %q differ", from, name)
		}
	}
	return text
}

// required is like agreed, for a field without which the call cannot be judged.
func (a *arguments) required(names ...string) string {
	text := a.agreed(names...)
	if text == "" && a.Get(names[0]).Type != gjson.String {
		a.fail("%q is missing", names[0])
	}
	return text
}

// list returns a field that holds one text or several.
func (a *arguments) list(name string) []string {
	var texts []string
	for _, value := range a.Get(name).Array() {
		if value.Type != gjson.String {
			a.fail("%q is not a list of text", name)
		}
		texts = append(texts, value.Str)
	}
	return texts
}

// Hosts rename these fields between versions and borrow each other's tools,
// so every known spelling is accepted from all of them.

func (a *arguments) path() string {
	return a.required("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "dirPath")
}

func (a *arguments) content() string {
	return a.optional("content", "contents", "file_text", "new_string", "newString", "new_str", "new_text", "newText", "new_source", "code")
}

func (a *arguments) shell(shell gate.Shell) []gate.Action {
	return one(gate.Action{Kind: gate.RunCommand, Shell: shell, Command: a.required("command"), Dir: a.workDir()})
}

// typed is for text that is sent to a terminal that is already open.
func typed(text, terminal string) []gate.Action {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) // a terminal takes either for Enter
	return one(gate.Action{Kind: gate.RunCommand, Command: text, Terminal: gate.OpenTerminal, TerminalID: terminal})
}

func (a *arguments) workDir() string {
	return a.agreed("cwd", "working_directory", "workdir", "dir_path", "directory")
}

func (a *arguments) file(kind gate.ActionKind) []gate.Action {
	action := gate.Action{Kind: kind, Path: a.path()}
	if kind == gate.WriteFile || kind == gate.EditFile {
		action.Content = a.content()
	}
	return one(action)
}

// edits is for a list of replacements, each with its own path or under a common one.
func (a *arguments) edits(name string) []gate.Action {
	var actions []gate.Action
	common := a.agreed("file_path", "filePath", "path")
	edits := a.Get(name).Array()
	if a.tooMany(len(edits)) {
		return nil
	}
	for _, value := range edits {
		edit := arguments{Result: value}
		path := common
		if path == "" || edit.Get("filePath").Exists() {
			path = edit.path()
		}
		actions = append(actions, gate.Action{Kind: gate.EditFile, Path: path, Content: edit.content()})
		a.err = cmp.Or(a.err, edit.err)
	}
	if actions == nil {
		return a.file(gate.EditFile)
	}
	return actions
}

func (a *arguments) folder() string {
	return a.agreed("path", "dir_path", "file_path", "directory_path", "folder")
}

func (a *arguments) listing() []gate.Action {
	return one(gate.Action{Kind: gate.ListFiles, Path: a.folder()})
}

func (a *arguments) search() []gate.Action {
	return one(gate.Action{
		Kind: gate.SearchFiles, Path: a.folder(), Query: a.optional("pattern", "query"),
		Glob:      a.optional("glob", "glob_pattern", "includePattern", "include_pattern", "include"),
		NamesOnly: slices.Contains([]string{"files_with_matches", "file_paths", "count", "count_matches"}, a.optional("output_mode")),
	})
}

func (a *arguments) fetch() []gate.Action { return a.fetches(a.required("url")) }

func (a *arguments) webSearch() []gate.Action {
	return one(gate.Action{Kind: gate.SearchWeb, Query: a.optional("query", "search_term", "searchTerm")})
}

func (a *arguments) fetches(urls ...string) []gate.Action {
	if a.tooMany(len(urls)) {
		return nil
	}
	var actions []gate.Action
	for _, url := range urls {
		actions = append(actions, gate.Action{Kind: gate.FetchURL, URL: url})
	}
	return actions
}

func (a *arguments) patchText() string {
	if a.Type == gjson.String {
		return a.Str
	}
	return cmp.Or(a.Get("input").Str, a.Get("patch").Str, a.Get("patchText").Str, a.Get("command").Str)
}

// patch gives an action for each file that a patch touches.
func (a *arguments) patch() []gate.Action {
	changes := patch.Parse(a.patchText())
	if a.tooMany(len(changes)) {
		return nil
	}
	var actions []gate.Action
	for _, change := range changes {
		action := gate.Action{Kind: gate.EditFile, Path: change.Path, Content: change.Added}
		switch change.Op {
		case patch.Add:
			action.Kind = gate.WriteFile
		case patch.Delete:
			action.Kind = gate.DeleteFile
		}
		actions = append(actions, action)
		if change.MoveTo != "" {
			actions = append(actions, gate.Action{Kind: gate.WriteFile, Path: change.MoveTo, Content: change.Added})
		}
	}
	if actions == nil {
		a.fail("the patch names no file")
	}
	return actions
}

func (a *arguments) isPatch() bool {
	return strings.HasPrefix(strings.TrimSpace(a.patchText()), "*** Begin Patch")
}

func one(action gate.Action) []gate.Action { return []gate.Action{action} }
