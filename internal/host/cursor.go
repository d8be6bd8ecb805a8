package host

var cursor = Descriptor{
	Name: "cursor", Title: "Cursor", Agent: "Cursor", Dialect: "cursor", Prompt: UnreliablePrompt,
	ShellVariables: []string{"SHELL"},
	Programs:       []string{"cursor", "cursor-agent"},
	Folder:         "$CURSOR_CONFIG_DIR|~/.cursor",
	Managed:        BySystem{"/etc/cursor", "/Library/Application Support/Cursor", `C:\ProgramData\Cursor`},
	Signs:          []Path{"~/.cursor"},
	Hooks: Hooks{
		UserFile: "~/.cursor/hooks.json", ProjectFile: ".cursor/hooks.json", Versioned: true,
		Handler:     Handler{Failure: FailClosed},
		ManagedFile: "<managed>/hooks.json",
		// Only preToolUse can stop a write; only the other two can prompt, or name an MCP server.
		Before: []string{"preToolUse", "beforeShellExecution", "beforeMCPExecution"},
		After:  []string{"postToolUse"}, Reported: "Shell|Fetch|WebFetch|WebSearch|FetchMcpResource|MCP:.*",
		Turns: []string{"beforeSubmitPrompt", "stop"},
		Probe: `{"hook_event_name":"preToolUse","cursor_version":"3","conversation_id":"self-test","workspace_roots":[%[2]s],
			"tool_name":"Shell","tool_input":{"command":%[1]s}}`,
		Verdict: "permission",
		Next:    "Restart it if its Hooks settings do not list Gate.",
	},
	Plugins: Plugins{Manifest: ".cursor-plugin/plugin.json"},
	Guarded: []string{".cursor/hooks.json", ".cursor/hooks"},
	Mixed:   []MixedFile{{Like: "*.cursor/mcp.json", Keys: startsServer}},
	Scratch: []string{".cursor/plans", ".cursor/projects"},
	Sandbox: Sandbox{Program: "cursor-agent", Dirs: []Path{"<own>", "<xdg-config>/cursor"}, SignIn: []string{keychain}},
}
