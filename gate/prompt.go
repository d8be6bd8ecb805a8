package gate

import (
	"context"

	"agentgate/internal/stakes/workspace"
)

// Prompted tells Gate that the person has sent a prompt in a run. The first one settles the run's
// project. Otherwise its first call would, and on some hosts the model chooses that call's folder.
func (g *Gate) Prompted(ctx context.Context, call Call) error {
	before := g.recall(call)
	if before.Project != "" {
		return nil
	}
	j := &judge{call: call, space: workspace.New(ctx)}
	j.locate()
	return g.remember(call, before, j.memory)
}
