package preview

import (
	"context"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/stakes/workspace"
)

const judgingLimit = 4 * time.Second

// A Judgement is what a team's policy makes of one command.
type Judgement struct {
	Verdict    gate.Verdict `json:"verdict"`
	Level      string       `json:"level"`
	Rule       string       `json:"rule,omitempty"`
	Reason     string       `json:"reason,omitempty"`
	NeedsOther bool         `json:"needsOther,omitempty"`
}

// Judge judges a command as a hook would, in an empty project on a machine that has only the team's settings.
func Judge(ctx context.Context, team config.Team, command string) Judgement {
	ctx, cancel := context.WithTimeout(workspace.Blank(ctx), judgingLimit)
	defer cancel()
	// Given a project, For would look for its repository on the server.
	judge := gate.Gate{Policy: func(string) (gate.Policy, error) { return team.For("") }}
	d := judge.Check(ctx, gate.Call{
		Dir: workspace.BlankHome + "/project", Tool: Shell,
		Actions: []gate.Action{{Kind: gate.RunCommand, Command: command}},
	})
	return Judgement{Verdict: d.Verdict, Level: d.Level, Rule: d.Rule, Reason: d.Reason, NeedsOther: d.NeedsOther}
}
