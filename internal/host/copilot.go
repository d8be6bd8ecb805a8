package host

// VS Code registers the same hook in the same file.
const (
	copilotProjectFile = ".github/hooks/gate.json"
	copilotReported    = "bash|powershell|web_fetch|web_search|.+-.+"
)

var copilotHandler = Handler{Typed: true, Lines: LineForEachHost, Timeout: TimeoutSec, Failure: LineAnswers}

var copilotSettings = []Path{
	"<own>/settings.json", ".github/copilot/settings.json", ".github/copilot/settings.local.json",
	".claude/settings.json", ".claude/settings.local.json",
}

var copilot = Descriptor{
	Name: "copilot", Title: "Copilot CLI", Agent: "GitHub Copilot", Dialect: "copilot", Prompt: ReliablePrompt, ReportsSkips: true,
	Programs: []string{"copilot"},
	Folder:   "$COPILOT_HOME|~/.copilot",
	Managed:  BySystem{"/etc/github-copilot", "/etc/github-copilot", `C:\ProgramData\GitHub\Copilot`},
	Signs:    []Path{"<own>"},
	Hooks: Hooks{
		UserFile: "<own>/hooks/gate.json", ProjectFile: copilotProjectFile, Shared: true, Versioned: true,
		Handler:     copilotHandler,
		ManagedFile: "<managed>/policy.d/gate.json",
		Before:      []string{"preToolUse"}, After: []string{"postToolUse"}, Reported: copilotReported,
		Turns:   []string{"userPromptSubmitted", "agentStop"},
		Probe:   `{"sessionId":"self-test","timestamp":1,"cwd":%[2]s,"toolName":"bash","toolArgs":{"command":%[1]s}}`,
		Verdict: "permissionDecision",
		Next:    "Restart it.",
	},
	Switches: []Switch{
		{Setting{[]Path{"<own>/hooks/gate.json", copilotProjectFile}, []string{"disableAllHooks"}}, true},
		{Setting{copilotSettings, []string{"disableAllHooks"}}, true},
	},
	// It lists hashes of Copilot's own making.
	Doubtful: []Setting{{[]Path{"<own>/settings.json", "<own>/config.json"}, []string{"disabledHooks"}}},
	Plugins:  Plugins{Enabled: Setting{copilotSettings, []string{"enabledPlugins"}}},
	Guarded: []string{
		".copilot/hooks", ".copilot/settings.json", ".copilot/config.json",
		".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json",
	},
	Secrets: []string{".config/github-copilot"},
	Scratch: []string{".copilot/session-state"},
	Sandbox: Sandbox{Program: "copilot", Dirs: []Path{"<own>", "<xdg-cache>/copilot"}, SignIn: []string{keychain}},
}
