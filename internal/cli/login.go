package cli

func loginCommands() []command { return nil }
