package host

var qwenSettings = []Path{
	"<own>/settings.json", ".qwen/settings.json",
	"$QWEN_CODE_SYSTEM_SETTINGS_PATH|<managed>/settings.json", "$QWEN_CODE_SYSTEM_DEFAULTS_PATH|<managed>/system-defaults.json",
}

var qwen = Descriptor{
	Name: "qwen", Title: "Qwen Code", Agent: "Qwen Code", Dialect: "qwen", Prompt: ReliablePrompt, ReportsFolder: true,
	Programs: []string{"qwen", "qwen-code"},
	Folder:   "$QWEN_HOME|~/.qwen",
	Managed:  BySystem{"/etc/qwen-code", "/Library/Application Support/QwenCode", `C:\ProgramData\qwen-code`},
	Signs:    []Path{"<own>"},
	Hooks: Hooks{
		UserFile: "<own>/settings.json", ProjectFile: ".qwen/settings.json", Grouped: true,
		Syntax:      Syntax{NoTrailingComma: true, ExpandsDollar: true},
		ManagedFile: "<managed>/settings.json", ManagedOn: Switch{Setting{Key: []string{"disableAllHooks"}}, false},
		// It takes a timeout of 1000 or more for milliseconds, so seconds would go wrong for a long wait.
		Handler: Handler{Named: true, Typed: true, NamesShell: true, Timeout: Milliseconds, Failure: LineExits},
		Before:  []string{"PreToolUse"}, After: []string{"PostToolUse"}, Reported: "run_shell_command|web_fetch|web_search|read_mcp_resource|mcp__.*",
		Turns: []string{"UserPromptSubmit", "Stop"},
		Desk:  []string{"Notification"},
		Probe: `{"hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,"timestamp":"2026-01-01T00:00:00Z","permission_mode":"default",
			"tool_name":"run_shell_command","tool_input":{"command":%[1]s}}`,
		Verdict: "hookSpecificOutput.permissionDecision",
		Next:    "Restart it.",
	},
	Switches:     []Switch{{Setting{qwenSettings, []string{"disableAllHooks"}}, true}},
	OffFlags:     []string{"--bare", "--safe-mode"},
	OffVariables: "QWEN_CODE_SAFE_MODE|QWEN_CODE_SIMPLE|QWEN_CODE_SYSTEM_*",
	Guarded:      []string{".qwen/settings.json", ".qwen/hooks", ".qwen/extensions"},
	Mixed:        []MixedFile{{Like: "*/.qwen/agents/*.md|*/.qwen/skills/*/skill.md", FrontMatter: true}},
	Secrets:      []string{".qwen/oauth_creds.json"},
	Scratch:      []string{".qwen/tmp", ".qwen/plans", ".qwen/todos", ".qwen/projects", ".qwen/memories", ".qwen/QWEN.md"},
	Sandbox:      Sandbox{Program: "qwen", Dirs: []Path{"<own>"}},
}
