package host

var geminiSettings = []Path{
	"<own>/settings.json", ".gemini/settings.json",
	"$GEMINI_CLI_SYSTEM_SETTINGS_PATH|<managed>/settings.json", "$GEMINI_CLI_SYSTEM_DEFAULTS_PATH|<managed>/system-defaults.json",
}

var gemini = Descriptor{
	Name: "gemini", Title: "Gemini CLI", Agent: "Gemini CLI", Dialect: "gemini", Prompt: UnreliablePrompt, ReportsFolder: true,
	Programs: []string{"gemini"},
	Folder:   "$GEMINI_CLI_HOME/.gemini|~/.gemini",
	Managed:  BySystem{"/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`},
	Signs:    []Path{"<own>"},
	Hooks: Hooks{
		UserFile: "<own>/settings.json", ProjectFile: ".gemini/settings.json", Grouped: true,
		Syntax:      Syntax{NoTrailingComma: true, ExpandsDollar: true},
		Handler:     Handler{Named: true, Typed: true, Timeout: Milliseconds, Failure: LineExits},
		ManagedFile: "<managed>/settings.json", ManagedOn: Switch{Setting{Key: []string{"hooksConfig", "enabled"}}, true},
		ManagedOff: []Switch{{Setting{geminiSettings, []string{"hooksConfig", "disabled"}}, "gate"}},
		Before:     []string{"BeforeTool"}, After: []string{"AfterTool"}, Reported: "run_shell_command|web_fetch|google_web_search|read_mcp_resource|mcp_.*",
		Turns: []string{"BeforeAgent", "AfterAgent"},
		Desk:  []string{"Notification"},
		Probe: `{"hook_event_name":"BeforeTool","session_id":"self-test","cwd":%[2]s,"timestamp":"2026-01-01T00:00:00Z",
			"tool_name":"run_shell_command","tool_input":{"command":%[1]s}}`,
		Verdict: "decision",
		Next:    "Restart it.",
	},
	Switches: []Switch{
		{Setting{geminiSettings, []string{"hooksConfig", "enabled"}}, false},
		{Setting{geminiSettings, []string{"hooksConfig", "disabled"}}, "gate"},
	},
	OffFlags: []string{"hooks disable"},
	Guarded:  []string{".gemini/settings.json"},
	Secrets:  []string{".gemini/oauth_creds.json"},
	Scratch:  []string{".gemini/tmp", ".gemini/GEMINI.md"},
	Sandbox:  Sandbox{Program: "gemini", Dirs: []Path{"<own>"}},
}
