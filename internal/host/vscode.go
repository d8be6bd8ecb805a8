package host

// Over SSH, in WSL and in a container the hook runs beside VS Code's server.
var vscodeSettings = []Path{
	"<settings>/Code/User/settings.json", "<settings>/Code - Insiders/User/settings.json",
	"~/.vscode-server/data/Machine/settings.json", ".vscode/settings.json",
	"<own>/User/settings.json", "<own>/Machine/settings.json",
}

// This is VS Code's Local harness. It shares Copilot's file, since each would read a file written for the other.
var vscode = Descriptor{
	Name: "vscode", Title: "VS Code", Agent: "VS Code", Dialect: "vscode", Prompt: ReliablePrompt, ReportsSkips: true,
	ShellVariables: []string{"SHELL"},
	Programs:       []string{"code", "code-insiders", "code-server"},
	Folder:         "$XDG_DATA_HOME/code-server|~/.local/share/code-server", // the desktop program's is below <settings>
	Signs:          []Path{"<settings>/Code", "<settings>/Code - Insiders", "~/.vscode-server", "~/.vscode-server-insiders", "~/.vscode-remote", "<own>"},
	Hooks: Hooks{
		UserFile: "~/.copilot/hooks/gate.json", ProjectFile: copilotProjectFile, Shared: true, Versioned: true,
		Handler: copilotHandler,
		Before:  []string{"preToolUse"}, After: []string{"postToolUse"}, Reported: copilotReported,
		Turns: []string{"userPromptSubmitted", "agentStop"},
		Probe: `{"timestamp":"2026-01-01T00:00:00Z","hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,
			"tool_use_id":"self-test__vscode-1","tool_name":"run_in_terminal","tool_input":{"command":%[1]s}}`,
		Verdict: "hookSpecificOutput.permissionDecision",
		Next:    "Reload the window. Hooks run in trusted workspaces only.",
	},
	Switches: []Switch{
		{Setting{vscodeSettings, []string{"chat.useHooks"}}, false},
		{Setting{vscodeSettings, []string{"chat.hookFilesLocations", "~/.copilot/hooks"}}, false},
	},
	Plugins: Plugins{"plugin.json", Setting{vscodeSettings, []string{"chat.pluginLocations"}}},
	Guarded: []string{
		"code/user/settings.json", "code - insiders/user/settings.json", ".vscode-server/data/machine/settings.json",
		"code-server/user/settings.json", "code-server/machine/settings.json",
	},
	Mixed: []MixedFile{
		{Like: "*.vscode/settings.json|*.code-workspace", Keys: []string{"chat.useHooks", "chat.hookFilesLocations", "chat.useClaudeHooks", "autoApprove"}},
		{Like: "*.vscode/mcp.json", Keys: startsServer},
	},
}
