package cli

func confineCommands() []command { return nil }
