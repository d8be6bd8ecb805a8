package host

var opencode = Descriptor{
	Name: "opencode", Title: "OpenCode", Agent: "OpenCode", Dialect: "opencode", Prompt: NoPrompt, ReportsFolder: true,
	ShellVariables: []string{"SHELL"},
	Programs:       []string{"opencode", "opencode-ai"},
	Folder:         "$XDG_CONFIG_HOME/opencode|~/.config/opencode",
	Signs:          []Path{"<own>"},
	Hooks: Hooks{
		Form: Module, UserFile: "<own>/plugins/gate.js", ProjectFile: ".opencode/plugins/gate.js",
		Handler: Handler{Timeout: NoTimeout, Failure: ModuleRefuses},
		Before:  []string{"tool.execute.before"}, Reported: "bash|webfetch|websearch|codesearch|.+_.+",
		Probe: `{"gate_plugin":"opencode","hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,
			"tool_name":"bash","tool_input":{"command":%[1]s}}`,
		Verdict: "verdict",
		Next:    "Restart it.",
	},
	OffFlags:     []string{"--pure"},
	OffVariables: "OPENCODE_PURE",
	// Its plugins and custom tools run in its own process, beside Gate's.
	Guarded: []string{
		".config/opencode/plugin", ".config/opencode/plugins", ".config/opencode/tool", ".config/opencode/tools",
		".config/opencode/opencode.json", ".config/opencode/opencode.jsonc", ".config/opencode/config.json",
		".opencode/plugin", ".opencode/plugins", ".opencode/tool", ".opencode/tools",
	},
	Mixed:   []MixedFile{{Like: "*/opencode.json|*/opencode.jsonc", Keys: []string{`"plugin"`, `"command"`, `"permission"`}}},
	Secrets: []string{".local/share/opencode/auth.json", ".local/share/opencode/mcp-auth.json"},
	Scratch: []string{".local/share/opencode/plans", ".local/share/opencode/tool-output"},
	Sandbox: Sandbox{Program: "opencode", Dirs: []Path{
		"<own>", "<xdg-cache>/opencode", "$XDG_DATA_HOME/opencode|~/.local/share/opencode", "$XDG_STATE_HOME/opencode|~/.local/state/opencode",
	}},
}
