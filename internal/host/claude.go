package host

const claudeManaged = "<managed>/managed-settings.json"

var claudeSettings = []Path{"<own>/settings.json", ".claude/settings.json", ".claude/settings.local.json", claudeManaged}

var claude = Descriptor{
	Name: "claude", Title: "Claude Code", Agent: "Claude Code", Dialect: "claude", Prompt: ReliablePrompt, ReportsFolder: true,
	ShellVariables: []string{"CLAUDE_CODE_SHELL", "SHELL"},
	Programs:       []string{"claude", "claude-code"},
	Folder:         "$CLAUDE_CONFIG_DIR|~/.claude",
	Managed:        BySystem{"/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`},
	Signs:          []Path{"<own>"},
	Hooks: Hooks{
		UserFile: "<own>/settings.json", ProjectFile: ".claude/settings.json", Grouped: true,
		Syntax:      Syntax{NoComments: true, NoTrailingComma: true},
		Handler:     Handler{Typed: true, NamesShell: true, Failure: OnFailure},
		ManagedFile: claudeManaged, ManagedOff: []Switch{{Setting{[]Path{claudeManaged}, []string{"disableAllHooks"}}, true}},
		Before: []string{"PreToolUse"}, After: []string{"PostToolUse", "PostToolUseFailure"},
		Reported: "Bash|PowerShell|WebFetch|WebSearch|ReadMcpResourceTool|mcp__.*",
		Turns:    []string{"UserPromptSubmit", "Stop"},
		Desk:     []string{"Notification"},
		Probe:    `{"hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,"tool_name":"Bash","tool_input":{"command":%[1]s}}`,
		Verdict:  "hookSpecificOutput.permissionDecision",
		Next:     "Restart it.",
	},
	Switches: []Switch{
		{Setting{claudeSettings, []string{"disableAllHooks"}}, true},
		{Setting{[]Path{claudeManaged}, []string{"allowManagedHooksOnly"}}, true},
	},
	OffFlags:     []string{"--bare", "--safe-mode", "--settings=*disableAllHooks*", "--setting-sources=|project|local|project,local|local,project", "config set ... *ooks*"},
	OffVariables: "CLAUDE_CODE_SIMPLE|CLAUDE_CODE_SAFE_MODE",
	Plugins:      Plugins{".claude-plugin/plugin.json", Setting{claudeSettings, []string{"enabledPlugins"}}},
	Guarded:      []string{".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".claude/plugins"},
	Mixed: []MixedFile{
		{Like: "*/.mcp.json", Keys: startsServer},
		{Like: "*/.claude/agents/*.md|*/.claude/commands/*.md|*/.claude/skills/*/skill.md", FrontMatter: true},
	},
	Secrets: []string{".claude/.credentials.json"},
	Scratch: []string{".claude/plans", ".claude/todos", ".claude/tasks", ".claude/projects", ".claude/agent-memory", ".claude/CLAUDE.md"},
	Sandbox: Sandbox{
		Program: "claude", SignIn: []string{keychain},
		Dirs: []Path{"<own>", "<xdg-cache>/claude-cli-nodejs", "~/.local/state/claude"}, Files: []Path{"~/.claude.json"},
	},
}
