package host

var codexSettings = []Path{"<own>/config.toml", ".codex/config.toml"}

var codex = Descriptor{
	Name: "codex", Title: "Codex CLI", Agent: "Codex", Dialect: "codex", Prompt: NoPrompt, ReportsFolder: true,
	ShellVariables: []string{"SHELL"},
	Programs:       []string{"codex"},
	Folder:         "$CODEX_HOME|~/.codex",
	Managed:        BySystem{"/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`},
	Signs:          []Path{"<own>"},
	Hooks: Hooks{
		UserFile: "<own>/hooks.json", ProjectFile: ".codex/hooks.json", Grouped: true,
		Syntax:      Syntax{NoComments: true, NoTrailingComma: true, OnlyKeys: []string{"hooks", "description"}},
		Handler:     Handler{Typed: true, Failure: OnFailure},
		ManagedFile: "<managed>/hooks.json", Requirements: "<managed>/requirements.toml",
		Before: []string{"PreToolUse"}, After: []string{"PostToolUse"}, Reported: "Bash|read_mcp_resource|mcp__.*",
		Turns: []string{"UserPromptSubmit", "Stop"},
		Probe: `{"hook_event_name":"PreToolUse","session_id":"self-test","turn_id":"self-test","cwd":%[2]s,
			"tool_name":"Bash","tool_input":{"command":%[1]s}}`,
		Verdict:   "hookSpecificOutput.permissionDecision",
		Approvals: "<own>/config.toml",
		Next:      "Start it and approve Gate under /hooks. Until then Codex skips the hook without a word.",
	},
	Switches: []Switch{{Setting{codexSettings, []string{"features", "hooks"}}, false}},
	OffFlags: []string{"--dangerously-bypass-hook-trust", "-c|--config=*hooks*", "-c ... *hooks*=*", "--disable=*hooks", "features disable *hooks"},
	Guarded:  []string{".codex/hooks.json", ".codex/config.toml"},
	Secrets:  []string{".codex/auth.json"},
	Scratch:  []string{".codex/memories", ".codex/plans"},
	Sandbox: Sandbox{Program: "codex", Dirs: []Path{"<own>"}, Inner: Inner{
		Helper:  "bwrap",
		Unused:  []string{"danger-full-access", "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--help", "--version", "login", "logout"},
		Setting: Switch{Setting{codexSettings, []string{"sandbox_mode"}}, "danger-full-access"},
		WayOut:  "--sandbox danger-full-access",
	}},
}
