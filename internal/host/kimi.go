package host

import "time"

var kimi = Descriptor{
	Name: "kimi", Title: "Kimi Code", Agent: "Kimi Code", Dialect: "kimi", Prompt: NoPrompt, ReportsFolder: true,
	Programs: []string{"kimi", "kimi-code"},
	Folder:   "$KIMI_CODE_HOME|~/.kimi-code",
	Signs:    []Path{"<own>"},
	Hooks: Hooks{
		Form: Tables, UserFile: "<own>/config.toml", Patience: 10 * time.Minute,
		Handler: Handler{UsesCmd: true, Failure: LineExits},
		Before:  []string{"PreToolUse"}, After: []string{"PostToolUse"}, Reported: "Bash|FetchURL|WebSearch|mcp__.*",
		Turns: []string{"UserPromptSubmit", "Stop"},
		Desk:  []string{"PermissionRequest"},
		Probe: `{"hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,"client_type":"kimi_code_cli",
			"tool_name":"Bash","tool_input":{"command":%[1]s}}`,
		Next: "Restart it.",
	},
	Guarded: []string{".kimi-code/config.toml", ".kimi-code/hooks", ".kimi-code/plugins"},
	Mixed:   []MixedFile{{Like: "*/.kimi-code/mcp.json", Keys: startsServer}},
	Secrets: []string{".kimi-code/credentials"},
	Scratch: []string{".kimi-code/sessions"},
	Sandbox: Sandbox{Program: "kimi", Dirs: []Path{"<own>"}},
}
