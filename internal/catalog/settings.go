package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/host"
	"agentgate/internal/sys/plaintext"
)

// changesSettings is for a host's settings in the project, which agents edit
// for good reasons, and which can also switch hooks off, approve everything,
// or name a program that the host then starts without calling any hook.
func changesSettings(in *invocation, p, content string) {
	writesSteering(in, p, content)
	file, ok := mixedFile(strings.ToLower(in.disk().key(p)))
	if !ok {
		return
	}
	settings := mentioned(content, file.Keys)
	if file.FrontMatter {
		settings = grantedByFrontMatter(content)
	}
	in.call.budget.Text(len(content)) // all of it is searched again after each line that is added
	for _, setting := range settings {
		in.onPath(p, effect.Effect{Kind: effect.Edit, Level: effect.Risky, Concern: effect.Tampers, Rule: "host-settings", Does: "changes " + setting + " in"})
	}
}

func mixedFile(name string) (host.MixedFile, bool) {
	for _, h := range host.All() {
		for _, file := range h.Mixed {
			if entry.Like(file.Like, name) {
				return file, true
			}
		}
	}
	return host.MixedFile{}, false
}

// mentioned returns the settings that some JSON names, plainly or with escapes.
func mentioned(content string, settings []string) []string {
	content += stringsIn(content)
	return slices.DeleteFunc(slices.Clone(settings), func(setting string) bool { return !strings.Contains(content, setting) })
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
