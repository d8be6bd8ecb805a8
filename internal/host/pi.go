package host

var piSettings = []Path{"<own>/settings.json", ".pi/settings.json"}

// Pi has no prompts. The one that asks is a dialog of Gate's extension, wherever Pi can show it.
var pi = Descriptor{
	Name: "pi", Title: "Pi", Agent: "Pi", Dialect: "pi", Prompt: ReliablePrompt, ReportsFolder: true,
	Programs: []string{"pi", "pi-coding-agent"},
	Folder:   "$PI_CODING_AGENT_DIR|~/.pi/agent",
	Signs:    []Path{"<own>"},
	Hooks: Hooks{
		Form: Module, UserFile: "<own>/extensions/gate.js", ProjectFile: ".pi/extensions/gate.js",
		Handler: Handler{Timeout: NoTimeout, Failure: ModuleRefuses},
		Before:  []string{"tool_call"}, Reported: "bash|powershell|read_mcp_resource|mcp__.*",
		Probe: `{"gate_plugin":"pi","hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,
			"tool_name":"bash","tool_input":{"command":%[1]s}}`,
		Verdict: "verdict",
		Next:    "Restart it. A project's extension loads only once you trust the project.",
	},
	Switches: []Switch{{Setting{piSettings, []string{"extensions"}}, "-extensions/gate.js"}},
	OffFlags: []string{"--no-extensions", "-n=e", "--agent-dir"}, // the second is -ne
	Guarded:  []string{".pi/agent/extensions", ".pi/agent/settings.json", ".pi/extensions", ".pi/settings.json"},
	Mixed:    []MixedFile{{Like: "*/.pi/mcp.json|*/.pi/agent/mcp.json", Keys: startsServer}},
	Secrets:  []string{".pi/agent/auth.json"},
	Sandbox:  Sandbox{Program: "pi", Dirs: []Path{"<own>"}},
}
