package cli

func undoCommands() []command { return nil }
