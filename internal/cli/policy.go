package cli

func policyCommands() []command { return nil }
