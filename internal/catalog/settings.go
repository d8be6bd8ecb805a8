package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/sys/plaintext"
)

// changesSettings is for a host's settings in the project, which agents edit
// for good reasons, and which can also switch hooks off, approve everything,
// or name a program that the host then starts without calling any hook.
func changesSettings(in *invocation, p, content string) {
	var settings []string
	switch name := strings.ToLower(in.disk().key(p)); {
	case entry.Like("*.vscode/settings.json|*.code-workspace", name):
		settings = mentioned(content, "chat.useHooks", "chat.hookFilesLocations", "chat.useClaudeHooks", "autoApprove")
	case entry.Like("*/.mcp.json|*.cursor/mcp.json|*.vscode/mcp.json", name):
		settings = mentioned(content, `"command"`, `"args"`)
	case entry.Like("*/.claude/agents/*.md|*/.claude/commands/*.md|*/.claude/skills/*/skill.md", name):
		settings = grantedByFrontMatter(content)
	default:
		return
	}
	in.call.budget.Text(len(content)) // all of it is searched again after each line that is added
	for _, setting := range settings {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Level: effect.Risky, Concern: effect.Tampers, Rule: "host-settings", Does: "changes " + setting + " in"})
	}
}

// mentioned returns the settings that some JSON names, plainly or with escapes.
func mentioned(content string, settings ...string) []string {
	content += stringsIn(content)
	return slices.DeleteFunc(settings, func(setting string) bool { return !strings.Contains(content, setting) })
}

// grantedByFrontMatter returns the keys that give an agent programs or a free
// hand. Text that does not open with front matter may be an edit to it.
func grantedByFrontMatter(content string) (keys []string) {
	if rest, whole := strings.CutPrefix(plaintext.Decode([]byte(content)), "---"); whole {
		content, _, _ = strings.Cut(rest, "\n---")
	}
	for line := range strings.Lines(content) {
		key, value, isPair := strings.Cut(line, ":")
		key = strings.Trim(key, `"'`)
		if isPair && (key == "hooks" || key == "mcpServers" || key == "permissionMode" && strings.Contains(value, "bypassPermissions")) {
			keys = append(keys, key)
		}
	}
	return keys
}
