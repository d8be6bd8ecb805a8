package catalog

func windowsProgram(string) func(*invocation) { return nil }
