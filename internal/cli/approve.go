package cli

func approveCommands() []command { return nil }
