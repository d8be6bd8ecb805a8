package cli

func checkCommands() []command { return nil }
