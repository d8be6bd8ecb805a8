package host

var windsurf = Descriptor{
	Name: "windsurf", Title: "Windsurf", Agent: "Windsurf", Dialect: "windsurf", Prompt: NoPrompt, ReportsFolder: true,
	ShellVariables: []string{"SHELL"},
	Programs:       []string{"windsurf"},
	Folder:         "~/.codeium/windsurf",
	Managed:        BySystem{"/etc/windsurf", "/Library/Application Support/Windsurf", `C:\ProgramData\Windsurf`},
	Signs:          []Path{"<own>"},
	Hooks: Hooks{
		UserFile: "<own>/hooks.json", ProjectFile: ".windsurf/hooks.json", NewerProjectFile: ".devin/hooks.json",
		Handler:     Handler{ShowsOutput: true, Lines: LineForEachShell, Timeout: NoTimeout, Failure: LineExits},
		ManagedFile: "<managed>/hooks.json",
		Before:      []string{"pre_run_command", "pre_read_code", "pre_write_code", "pre_mcp_tool_use"},
		After:       []string{"post_run_command", "post_mcp_tool_use"},
		Turns:       []string{"pre_user_prompt", "post_cascade_response"},
		Probe:       `{"agent_action_name":"pre_run_command","trajectory_id":"self-test","tool_info":{"command_line":%[1]s,"cwd":%[2]s}}`,
		Next:        "Restart it.",
	},
	Guarded: []string{".codeium/windsurf/hooks.json", ".codeium/hooks.json", ".windsurf/hooks.json", ".devin/hooks.json"},
	Scratch: []string{".codeium/windsurf/memories", ".windsurf/plans"},
}
