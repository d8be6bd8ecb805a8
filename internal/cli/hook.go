package cli

func hookCommands() []command { return nil }
