package catalog

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/host"
)

// hostsEntry is the entry that describes every agent host's own commands.
const hostsEntry = "claude"

// addHostFlags gives that entry's rule "hooks" the arguments with which each host switches its hooks off.
func addHostFlags(e *entry.Entry) {
	rule := &e.Rules[slices.IndexFunc(e.Rules, func(r entry.Rule) bool { return r.Name == "hooks" })]
	for _, h := range host.All() {
		rule.Patterns = append(rule.Patterns, h.OffFlags...)
	}
}

// UseEditor describes the tools with which VS Code runs something that the call only names.
// It reports false for any other tool.
func (t Tool) UseEditor(name, input string) bool {
	if name != "run_task" && name != "run_vscode_command" && name != "install_extension" {
		return false
	}
	t.in.rule, t.in.cmd.name = "tool", name
	text := func(field string) string { return gjson.Get(input, field).Str }
	switch command := text("commandId"); {
	case name == "run_task" && text("workspaceFolder") != "":
		runEditorTask(t.in.from(text("workspaceFolder")), text("id"))
	case command == "workbench.action.tasks.runTask":
		runEditorTask(t.in, text("args.0"))
	case name == "install_extension":
		t.in.exec([]string{"code", "--install-extension", text("id")})
	case command == "workbench.extensions.installExtension":
		t.in.exec([]string{"code", "--install-extension", text("args.0")})
	case command != "" && !strings.HasPrefix(command, "editor."):
		t.Use("VS Code", command, "{}") // its name says what it does, as a tool's would: git.cleanAll, deleteFile
	case command == "":
		return false
	}
	t.in.emit(effect.Effect{Kind: effect.Run, Target: name})
	return true
}
