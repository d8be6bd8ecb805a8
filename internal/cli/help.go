package cli

func helpCommands() []command { return nil }
