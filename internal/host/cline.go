package host

import "time"

// Cline also takes plugins, but gives their hooks three seconds, in which nobody can answer.
var cline = Descriptor{
	Name: "cline", Title: "Cline CLI", Agent: "Cline", Dialect: "cline", Prompt: NoPrompt, ReportsFolder: true,
	Programs: []string{"cline"},
	Folder:   "$CLINE_DIR|~/.cline",
	Signs:    []Path{"<own>"},
	Hooks: Hooks{
		Form: Scripts, UserFile: "<own>/hooks/PreToolUse.sh", ProjectFile: ".cline/hooks/PreToolUse.sh", Patience: 2 * time.Minute,
		Handler: Handler{Timeout: NoTimeout, Failure: LineCancels},
		Before:  []string{"PreToolUse"}, After: []string{"PostToolUse"},
		Turns: []string{"TaskStart", "TaskComplete"}, // its UserPromptSubmit also fires for its own reminders
		Probe: `{"clineVersion":"","hookName":"tool_call","taskId":"self-test","workspaceRoots":[%[2]s],
			"tool_call":{"name":"run_commands","input":{"commands":[%[1]s]}}}`,
		Verdict: "cancel",
		Next:    "Restart it. When Gate stops a call, Cline ends the turn and says only \"aborted\"; gate approve and gate audit say why.",
	},
	OffFlags: []string{"--config=/*|./*|../*|~*"},
	Guarded:  []string{".cline/hooks", ".cline/plugins", ".clinerules/hooks"},
	Mixed:    []MixedFile{{Like: "*/cline_mcp_settings.json", Keys: startsServer}},
	Secrets:  []string{".cline/data/settings/providers.json", ".cline/data/secrets.json"},
	Sandbox:  Sandbox{Program: "cline", Dirs: []Path{"<own>"}},
}
