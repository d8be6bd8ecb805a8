package cli

func secretCommands() []command { return nil }
