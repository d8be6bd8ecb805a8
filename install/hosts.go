package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// A Host is an agent's program that can run Gate before each tool call.
type Host struct {
	Name  string // as gate install and gate hook --host spell it
	Title string // as its maker does
	Next  string // what a person must do before the host calls a new hook

	program string   // its command, whose presence on PATH shows that it is installed
	folders []string // its own folders, any of which shows the same
	// The files that hold its hooks. The second is relative to the project.
	userFile, projectFile string
	newerProjectFile      string // takes projectFile's place if it has any hooks
	shared                bool   // every JSON file beside that one holds hooks too
	versioned             bool   // the file needs "version": 1
	grouped               bool   // handlers sit in groups, which carry the matcher
	syntax                syntax

	before  []string // the events that can stop a call
	after   string   // the event that sees a tool's output
	outside string   // matches the tools whose output comes from outside: web, search and MCP
	handler func(l launch, guard bool) handler

	probe   string // a call in the host's words, with %[1]s for the command and %[2]s for the folder
	verdict string // where its answer holds the verdict; "" if the exit code does

	switches  []offSwitch
	approvals string // the file in which the host notes the hooks that a person has approved, if it needs that
	manifest  string // where a plugin has its manifest; "" if Gate writes none for this host
	plugins   setting
}

// Hosts returns every host that Gate can be installed in.
func Hosts() []Host {
	return []Host{vscode(), copilot(), cursor(), claude(), gemini(), codex(), windsurf()}
}

// vscode shares Copilot's file, since each would read a file written for the other.
func vscode() Host {
	configDir, _ := os.UserConfigDir()
	// Over SSH, in WSL and in a container the hook runs beside VS Code's server.
	folders := []string{filepath.Join(configDir, "Code"), filepath.Join(configDir, "Code - Insiders"), home(".vscode-server")}
	settings := []string{
		filepath.Join(folders[0], "User/settings.json"), filepath.Join(folders[1], "User/settings.json"),
		filepath.Join(folders[2], "data/Machine/settings.json"), ".vscode/settings.json",
	}
	h := copilot()
	h.Name, h.Title, h.Next = "vscode", "VS Code", "Reload the window. Hooks run in trusted workspaces only."
	h.program, h.folders, h.userFile = "code", folders, home(".copilot/hooks/gate.json")
	h.probe = `{"timestamp":"2026-01-01T00:00:00Z","hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,
		"tool_use_id":"self-test__vscode-1","tool_name":"run_in_terminal","tool_input":{"command":%[1]s}}`
	h.verdict = "hookSpecificOutput.permissionDecision"
	h.switches = []offSwitch{
		{setting{settings, []string{"chat.useHooks"}}, false},
		{setting{settings, []string{"chat.hookFilesLocations", "~/.copilot/hooks"}}, false},
	}
	h.manifest, h.plugins = "plugin.json", setting{settings, []string{"chat.pluginLocations"}}
	return h
}

func copilot() Host {
	folder := cmp.Or(os.Getenv("COPILOT_HOME"), home(".copilot"))
	settings := []string{
		filepath.Join(folder, "settings.json"), ".github/copilot/settings.json", ".github/copilot/settings.local.json",
		".claude/settings.json", ".claude/settings.local.json",
	}
	own := []string{filepath.Join(folder, "hooks/gate.json"), ".github/hooks/gate.json"}
	return Host{
		Name: "copilot", Title: "Copilot CLI", Next: "Restart it.",
		program: "copilot", folders: []string{folder},
		userFile: own[0], projectFile: own[1], shared: true, versioned: true,
		before: []string{"preToolUse"}, after: "postToolUse", outside: "web_fetch|web_search|.+-.+",
		handler:  copilotHandler,
		probe:    `{"sessionId":"self-test","timestamp":1,"cwd":%[2]s,"toolName":"bash","toolArgs":{"command":%[1]s}}`,
		verdict:  "permissionDecision",
		switches: []offSwitch{{setting{append(own, settings...), []string{"disableAllHooks"}}, true}},
		plugins:  setting{settings, []string{"enabledPlugins"}},
	}
}

func cursor() Host {
	return Host{
		Name: "cursor", Title: "Cursor", Next: "Restart it if its Hooks settings do not list Gate.",
		program: "cursor", folders: []string{home(".cursor")},
		userFile: home(".cursor/hooks.json"), projectFile: ".cursor/hooks.json", versioned: true,
		// Only preToolUse can stop a write; only the other two can prompt, or name an MCP server.
		before: []string{"preToolUse", "beforeShellExecution", "beforeMCPExecution"},
		after:  "postToolUse", outside: "WebFetch|WebSearch|MCP:.*",
		handler: func(l launch, guard bool) handler {
			return handler{Command: l.line("cursor", plain), Timeout: l.seconds(), FailClosed: guard}
		},
		probe: `{"hook_event_name":"preToolUse","cursor_version":"3","conversation_id":"self-test","workspace_roots":[%[2]s],
			"tool_name":"Shell","tool_input":{"command":%[1]s}}`,
		verdict:  "permission",
		manifest: ".cursor-plugin/plugin.json",
	}
}

func claude() Host {
	folder := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home(".claude"))
	managed := byOS("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`) + "/managed-settings.json"
	settings := []string{filepath.Join(folder, "settings.json"), ".claude/settings.json", ".claude/settings.local.json", managed}
	return Host{
		Name: "claude", Title: "Claude Code", Next: "Restart it.",
		program: "claude", folders: []string{folder},
		userFile: settings[0], projectFile: settings[1], grouped: true, syntax: syntax{noComments: true, noTrailingComma: true},
		before: []string{"PreToolUse"}, after: "PostToolUse", outside: "WebFetch|WebSearch|ReadMcpResourceTool|mcp__.*",
		handler: func(l launch, guard bool) handler {
			h := handler{Type: "command", Command: l.line("claude", plain), Timeout: l.seconds(), OnFailure: when(guard, "block")}
			h.Shell = when(l.goos == "windows" && !bare(l.binary), "powershell") // a bare path suits Git Bash as well
			return h
		},
		probe:   `{"hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,"tool_name":"Bash","tool_input":{"command":%[1]s}}`,
		verdict: "hookSpecificOutput.permissionDecision",
		switches: []offSwitch{
			{setting{settings, []string{"disableAllHooks"}}, true},
			{setting{[]string{managed}, []string{"allowManagedHooksOnly"}}, true},
		},
		manifest: ".claude-plugin/plugin.json", plugins: setting{settings, []string{"enabledPlugins"}},
	}
}

func gemini() Host {
	folder := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home("")), ".gemini")
	managed := byOS("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	settings := []string{
		filepath.Join(folder, "settings.json"), ".gemini/settings.json",
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), managed+"/settings.json"),
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), managed+"/system-defaults.json"),
	}
	return Host{
		Name: "gemini", Title: "Gemini CLI", Next: "Restart it.",
		program: "gemini", folders: []string{folder},
		userFile: settings[0], projectFile: settings[1], grouped: true, syntax: syntax{noTrailingComma: true, expandsDollar: true},
		before: []string{"BeforeTool"}, after: "AfterTool", outside: "web_fetch|google_web_search|read_mcp_resource|mcp_.*",
		handler: func(l launch, guard bool) handler {
			return handler{Name: "gate", Type: "command", Command: l.line("gemini", when(guard, orExit)), Timeout: l.seconds() * 1000}
		},
		probe: `{"hook_event_name":"BeforeTool","session_id":"self-test","cwd":%[2]s,"timestamp":"2026-01-01T00:00:00Z",
			"tool_name":"run_shell_command","tool_input":{"command":%[1]s}}`,
		verdict: "decision",
		switches: []offSwitch{
			{setting{settings, []string{"hooksConfig", "enabled"}}, false},
			{setting{settings, []string{"hooksConfig", "disabled"}}, "gate"},
		},
	}
}

func codex() Host {
	folder := cmp.Or(os.Getenv("CODEX_HOME"), home(".codex"))
	settings := []string{filepath.Join(folder, "config.toml"), ".codex/config.toml"}
	return Host{
		Name: "codex", Title: "Codex CLI", Next: "Start it and approve Gate under /hooks. Until then Codex skips the hook without a word.",
		program: "codex", folders: []string{folder},
		userFile: filepath.Join(folder, "hooks.json"), projectFile: ".codex/hooks.json", grouped: true,
		syntax: syntax{noComments: true, noTrailingComma: true, onlyKeys: []string{"hooks", "description"}},
		before: []string{"PreToolUse"}, after: "PostToolUse", outside: "read_mcp_resource|mcp__.*",
		handler: func(l launch, guard bool) handler {
			return handler{Type: "command", Command: l.line("codex", plain), Timeout: l.seconds(), OnFailure: when(guard, "block")}
		},
		probe: `{"hook_event_name":"PreToolUse","session_id":"self-test","turn_id":"self-test","cwd":%[2]s,
			"tool_name":"Bash","tool_input":{"command":%[1]s}}`,
		verdict:   "hookSpecificOutput.permissionDecision",
		switches:  []offSwitch{{setting{settings, []string{"features", "hooks"}}, false}},
		approvals: settings[0],
	}
}

func windsurf() Host {
	return Host{
		Name: "windsurf", Title: "Windsurf", Next: "Restart it.",
		program: "windsurf", folders: []string{home(".codeium/windsurf")},
		userFile: home(".codeium/windsurf/hooks.json"), projectFile: ".windsurf/hooks.json", newerProjectFile: ".devin/hooks.json",
		before: []string{"pre_run_command", "pre_read_code", "pre_write_code", "pre_mcp_tool_use"}, after: "post_mcp_tool_use",
		handler: func(l launch, guard bool) handler {
			ending := when(guard, orExit)
			return handler{Command: l.sh("windsurf", ending), PowerShell: when(l.forOS("windows"), l.powerShell("windsurf", ending)), ShowOutput: guard}
		},
		probe: `{"agent_action_name":"pre_run_command","trajectory_id":"self-test","tool_info":{"command_line":%[1]s,"cwd":%[2]s}}`,
	}
}

// copilotHandler serves two hosts. Copilot runs "bash" or "powershell", and VS Code
// prefers the key that names the system, so each gets a line with its own name.
func copilotHandler(l launch, guard bool) handler {
	ending := when(guard, orAnswer)
	return handler{
		Type:       "command",
		Bash:       when(l.goos != "windows" || l.portable(), l.sh("copilot", ending)),
		PowerShell: when(l.forOS("windows"), l.powerShell("copilot", ending)),
		Linux:      when(l.forOS("linux"), l.sh("vscode", ending)),
		OSX:        when(l.forOS("darwin"), l.sh("vscode", ending)),
		Windows:    when(l.forOS("windows"), l.powerShell("vscode", ending)),
		TimeoutSec: l.seconds(),
	}
}

func home(name string) string {
	dir, _ := os.UserHomeDir() // Host.File reports its absence
	return filepath.Join(dir, name)
}

func byOS(linux, darwin, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return darwin
	case "windows":
		return windows
	}
	return linux
}

// when returns value, or its type's zero if the condition fails.
func when[T any](condition bool, value T) (zero T) {
	if condition {
		return value
	}
	return zero
}
