package catalog

func interpreterProgram(string) func(*invocation) { return nil }
