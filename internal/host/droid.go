package host

var droidSettings = []Path{"<own>/settings.json", "<own>/settings.local.json", ".factory/settings.json", ".factory/settings.local.json"}

var droid = Descriptor{
	Name: "droid", Title: "Factory Droid", Agent: "Droid", Dialect: "droid", Prompt: NoPrompt, ReportsFolder: true,
	Programs: []string{"droid"},
	Folder:   "$FACTORY_HOME_OVERRIDE/.factory|~/.factory",
	Managed:  BySystem{"/etc/factory", "/Library/Application Support/Factory", `C:\Program Files\Factory`},
	Signs:    []Path{"<own>"},
	Hooks: Hooks{
		UserFile: "<own>/settings.json", ProjectFile: ".factory/settings.json", Grouped: true,
		Overriding:  []string{"hooks.json", "hooks/hooks.json"},
		Syntax:      Syntax{NoTrailingComma: true},
		Handler:     Handler{Typed: true, UsesCmd: true, Failure: LineExits},
		ManagedFile: "<managed>/settings.json", ManagedOn: Switch{Setting{Key: []string{"hooks", "hooksDisabled"}}, false},
		Before: []string{"PreToolUse"}, After: []string{"PostToolUse"}, Reported: "Execute|FetchUrl|WebSearch|.+__.+",
		Turns: []string{"UserPromptSubmit", "Stop"},
		Desk:  []string{"Notification"},
		Probe: `{"hook_event_name":"PreToolUse","session_id":"self-test","cwd":%[2]s,"permission_mode":"off",
			"tool_name":"Execute","tool_input":{"command":%[1]s}}`,
		Next: "Restart it. Hooks run in trusted folders only.",
	},
	Switches: []Switch{
		{Setting{droidSettings, []string{"hooks", "hooksDisabled"}}, true},
		{Setting{[]Path{"<own>/hooks.json", ".factory/hooks.json"}, []string{"hooksDisabled"}}, true},
	},
	OffFlags: []string{"--settings=*hooksDisabled*"},
	Guarded:  []string{".factory/settings.json", ".factory/settings.local.json", ".factory/hooks.json", ".factory/hooks", ".factory/plugins"},
	Mixed:    []MixedFile{{Like: "*/.factory/mcp.json", Keys: startsServer}},
	Secrets:  []string{".factory/auth.v2.file", ".factory/auth.v2.key", ".factory/auth.v2.keyring", ".factory/auth.encrypted"},
	Scratch:  []string{".factory/specs", ".factory/missions", ".factory/artifacts"},
	Sandbox:  Sandbox{Program: "droid", Dirs: []Path{"<own>"}, SignIn: []string{keychain}},
}
