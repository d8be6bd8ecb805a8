package taskfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// An EditorTask is one task of VS Code's tasks.json. Its texts may hold VS Code's ${variables}.
type EditorTask struct {
	Type    string   // "shell", "process", or that of the extension which runs it, such as "npm"
	Command string   // for an extension's task, the script or task that it names
	Args    []string // each is one word
	Dir     string
}

// EditorTasks returns the task that id names and those that it depends on, in the order in
// which they start. system is "linux", "osx" or "windows". It fails if any of them is missing.
func EditorTasks(text, id, system string) ([]EditorTask, error) {
	data, err := hujson.Standardize([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("tasks.json is not JSON: %w", err)
	}
	file := editorFile{all: gjson.GetBytes(data, "tasks").Array(), system: system}
	if err := file.follow(id); err != nil {
		return nil, err
	}
	return file.started, nil
}

type editorFile struct {
	all     []gjson.Result
	system  string
	seen    []int
	started []EditorTask
}

func (f *editorFile) follow(id string) error {
	i := f.index(id)
	if i < 0 {
		return fmt.Errorf("tasks.json has no task %q", id)
	}
	if slices.Contains(f.seen, i) {
		return nil
	}
	f.seen = append(f.seen, i)
	field := func(name string) gjson.Result {
		if own := f.all[i].Get(f.system + "." + name); own.Exists() {
			return own
		}
		return f.all[i].Get(name)
	}
	for _, first := range field("dependsOn").Array() {
		if err := f.follow(cmp.Or(first.Str, first.Get("script").Str, first.Get("task").Str)); err != nil {
			return err
		}
	}
	task := EditorTask{
		Type:    cmp.Or(field("type").Str, "process"),
		Command: cmp.Or(word(field("command")), field("script").Str, field("task").Str),
		Dir:     cmp.Or(field("options.cwd").Str, field("path").Str),
	}
	for _, arg := range field("args").Array() {
		task.Args = append(task.Args, word(arg))
	}
	if task.Command != "" {
		f.started = append(f.started, task)
	}
	return nil
}

// index finds a task as VS Code does: by its label, or by "TYPE: " and its label, script, command or position.
func (f *editorFile) index(id string) int {
	_, short, _ := strings.Cut(id, ": ")
	for i, task := range f.all {
		name := cmp.Or(task.Get("label").Str, task.Get("script").Str, task.Get("command").Str)
		named := name != "" && (name == id || name == short)
		if numbered := !task.Get("label").Exists() && id == fmt.Sprintf("%s: %d", task.Get("type").Str, i); named || numbered {
			return i
		}
	}
	return -1
}

// word reads a command or an argument, which is text, a list of texts, or either under "value".
func word(value gjson.Result) string {
	if value.IsObject() {
		value = value.Get("value")
	}
	var parts []string
	for _, part := range value.Array() {
		parts = append(parts, part.String())
	}
	return strings.Join(parts, " ")
}
