package pipeline

import (
	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/undo/checkpoint"
)

// checkpoint lets gate rewind take back a call that may run. Whatever becomes of it, the verdict stands.
func (p *passage) checkpoint(d gate.Decision) {
	if checkpoint.MayChange(d) && p.acts() {
		p.withKeeper(func(k checkpoint.Keeper) { k.BeforeCall(p.clock.Patience, p.request.Call, d) })
	}
}

// markTurn takes the checkpoint of a prompt or of a finish.
func (p *passage) markTurn() {
	switch p.request.Turn {
	case hooks.TurnBegins:
		if p.gate != nil {
			p.briefly(func() error { return p.gate.Prompted(p.clock.Patience, p.request.Call) })
		}
		p.withKeeper(func(k checkpoint.Keeper) { k.AtPrompt(p.clock.Work, p.request.Call) })
	case hooks.TurnEnds:
		p.withKeeper(func(k checkpoint.Keeper) { k.AtFinish(p.clock.Work, p.request.Call) })
	case hooks.MidTurn:
	}
}

func (p *passage) withKeeper(step func(checkpoint.Keeper)) {
	keeper := checkpoint.Keeper{Settings: p.config.Snapshot, Later: p.CheckpointLater}
	_ = deadline.Do(p.clock.Patience, "taking a checkpoint", func() error { step(keeper); return nil })
}
