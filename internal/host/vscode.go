package host

// Over SSH, in WSL and in a container the hook runs beside VS Code's server.
var vscodeSettings = []Path{
	"<settings>/Code/User/settings.json", "<settings>/Code - Insiders/User/settings.json",
	"~/.vscode-server/data/Machine/settings.json", ".vscode/settings.json",
}

// This is VS Code's Local harness. It shares Copilot's file, since each would read a file written for the other.
var vscode = Descriptor{
	Name: "vscode", Title: "VS Code", Agent: "VS Code", Dialect: "vscode", Prompt: ReliablePrompt,
	Programs: []string{"code"},
	Signs:    []Path{"<settings>/Code", "<settings>/Code - Insiders", "~/.vscode-server"},
	Hooks: Hooks{
		UserFile: "~/.copilot/hooks/gate.json", ProjectFile: copilotProjectFile, Shared: true, Versioned: true,
		Handler: copilotHandler,
		Before:  []string{"preToolUse"}, After: []string{"postToolUse"}, Reported: copilotReported,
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
	Guarded: []string{"code/user/settings.json"},
	Mixed: []MixedFile{
		{Like: "*.vscode/settings.json|*.code-workspace", Keys: []string{"chat.useHooks", "chat.hookFilesLocations", "chat.useClaudeHooks", "autoApprove"}},
		{Like: "*.vscode/mcp.json", Keys: startsServer},
	},
}
