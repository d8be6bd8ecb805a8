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

// startsHost records a command that starts an agent host, itself or through a script, with a variable
// that steers the host's hook or moves the folder in which that is registered. effects are the command's.
func startsHost(in *invocation, effects []effect.Effect) {
	if len(in.cmd.Vars) == 0 {
		return
	}
	steering := ""
	for _, e := range effects {
		if h := host.OfProgram(e.Target); h != nil && e.Kind == effect.Run && e.Remote == "" {
			steering += "|GATE_*|PUSHARY_*|HOME|CLAUDE_CODE_SIMPLE|CLAUDE_CODE_SAFE_MODE|" + h.FolderVariable()
		}
	}
	for _, setting := range in.cmd.Vars {
		if name, _, _ := strings.Cut(setting, "="); entry.Like(steering, strings.ToUpper(name)) {
			in.tamper(effect.Risky, "claude.variable", "starts an agent host with "+name+" set, which changes how Gate guards it", "Start it without that variable.")
		}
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
