package catalog

import "agentgate/internal/effect"

// Use describes an MCP tool, or one that Gate does not know, by its name and arguments.
func (t Tool) Use(_, name, _ string) {
	t.in.emit(effect.Effect{Kind: effect.Run, Target: name, Rule: "tool"})
}
