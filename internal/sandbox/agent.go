package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
)

// An agent is what a known agent needs beyond the project.
type agent struct {
	dirs, files []string // its state
	signIn      []string // its own among wellknown.HomeSecrets
	settings    []string // where its hooks are set
}

// AgentOf returns the known agent that a program is, or "".
func AgentOf(program string) string {
	switch name := filepath.Base(program); name {
	case "claude", "codex", "gemini", "copilot":
		return name
	case "cursor-agent":
		return "cursor"
	}
	return ""
}

func agentNamed(name, home string) (agent, error) {
	folder := func(variable string) string { return cmp.Or(os.Getenv(variable), filepath.Join(home, "."+name)) }
	const keychain = "Library/Keychains"
	switch name = strings.ToLower(name); name {
	case "":
		return agent{}, nil
	case "claude":
		dir := folder("CLAUDE_CONFIG_DIR")
		return agent{
			dirs:  []string{dir, filepath.Join(xdg.CacheHome, "claude-cli-nodejs"), filepath.Join(home, ".local/state/claude")},
			files: below(home, ".claude.json"), signIn: []string{".claude/.credentials.json", keychain}, settings: below(dir, "settings.json"),
		}, nil
	case "codex":
		dir := folder("CODEX_HOME")
		return agent{dirs: []string{dir}, signIn: []string{".codex/auth.json"}, settings: below(dir, "hooks.json")}, nil
	case "gemini":
		dir := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
		return agent{dirs: []string{dir}, signIn: []string{".gemini/oauth_creds.json"}, settings: below(dir, "settings.json")}, nil
	case "copilot":
		dir := folder("COPILOT_HOME")
		return agent{
			dirs:   []string{dir, filepath.Join(xdg.CacheHome, "copilot")},
			signIn: []string{".config/github-copilot", keychain}, settings: below(dir, "hooks", "settings.json"),
		}, nil
	case "cursor":
		dir := folder("CURSOR_CONFIG_DIR")
		return agent{dirs: []string{dir, filepath.Join(xdg.ConfigHome, "cursor")}, signIn: []string{keychain}, settings: below(dir, "hooks.json")}, nil
	}
	return agent{}, fmt.Errorf("unknown agent %q; use claude, codex, copilot, cursor or gemini, or give its folder with --write", name)
}
