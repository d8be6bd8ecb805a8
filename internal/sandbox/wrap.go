package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"agentgate/internal/config"
)

// Wrap returns a shell command that runs command confined to project, or
// false if the setting is off. Where the system cannot confine, the wrapped
// command refuses and says why.
func Wrap(cfg config.Sandbox, project, command string) (wrapped string, ok bool) {
	if !cfg.Wrap {
		return command, false
	}
	if runtime.GOOS == "windows" {
		return "gate run -- command", true // reads the same in every shell there, and refuses
	}
	self, err := os.Executable()
	if err != nil {
		self = "gate"
	}
	shell := os.Getenv("SHELL")
	if name := filepath.Base(shell); name != "bash" && name != "zsh" {
		shell = "bash" // what hosts use in place of any other
	}
	words := []string{quote(self), "run", "--no-hook"}
	if project != "" {
		words = append(words, "--project", quote(project))
	}
	if cfg.NoNetwork {
		words = append(words, "--no-network")
	}
	return strings.Join(append(words, "--", quote(shell), "-c", quote(command)), " "), true
}

// quote makes text one word. Backslashes stand outside the quotes, where fish too reads them as sh does.
func quote(text string) string {
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(text) + "'"
}
