package cli

func auditCommands() []command { return nil }
