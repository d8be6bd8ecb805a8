package cli

func killCommands() []command { return nil }
