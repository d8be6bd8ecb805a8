package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentgate/internal/host"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

// checkInner refuses an agent that would put a sandbox of its own round each command. That cannot
// start inside Gate's, so every command would fail. Gate does not switch it off unasked, because
// it may be the stricter of the two: Codex's has no network.
func checkInner(agent *host.Descriptor, project string, command []string) error {
	inner := agent.Sandbox.Inner
	starts := func(arg string) bool {
		name, _, _ := strings.Cut(filepath.Base(arg), "@") // as in npx @openai/codex@latest
		return name == agent.Sandbox.Program || name == inner.Helper
	}
	avoids := func(arg string) bool {
		value := arg[strings.LastIndex(arg, "=")+1:]
		return slices.Contains(inner.Unused, strings.Trim(value, `"'`))
	}
	if inner.WayOut == "" || !slices.ContainsFunc(command, starts) || slices.ContainsFunc(command, avoids) || switchedOff(agent, project) {
		return nil
	}
	return fmt.Errorf("%[1]s's own sandbox cannot start inside Gate's, so each of its commands would fail; "+
		"leave the confining to Gate with: gate run -- %[2]s %[3]s, or start %[2]s without gate run", agent.Title, agent.Sandbox.Program, inner.WayOut)
}

func switchedOff(agent *host.Descriptor, project string) bool {
	off := agent.Sandbox.Inner.Setting
	return slices.ContainsFunc(agent.LocateAll(off.Files), func(file string) bool {
		var settings map[string]any
		data, _ := state.ReadFile(from(project, file), 1<<20) // a file that cannot be read switches nothing off
		return toml.Unmarshal([]byte(plaintext.Decode(data)), &settings) == nil && settings[off.Key[0]] == off.Value
	})
}
