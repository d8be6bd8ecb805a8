package gate

import (
	"os"
	"path"
	"strings"

	"agentgate/internal/host"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/posix"
)

// posixReader returns the reader for a command that is for bash or its kin.
func posixReader(hostName string, named Shell) shell.Reader {
	if named == Zsh || strings.HasPrefix(path.Base(personsShell(hostName, named)), "zsh") {
		return posix.Zsh(0)
	}
	return posix.Read
}

// personsShell returns the person's own shell, if that is what runs the command.
func personsShell(hostName string, named Shell) string {
	if hostName == "" && named == AnyShell { // as in gate check
		return os.Getenv("SHELL")
	}
	if descriptor := host.Named(hostName); descriptor != nil {
		for _, name := range descriptor.ShellVariables {
			if program := os.Getenv(name); program != "" {
				return program
			}
		}
	}
	return ""
}
