package config

import (
	"fmt"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
)

// A Team is a team's policy. Nothing that is set on a machine loosens it.
type Team struct {
	Version int `toml:"version"`
	Policy
	Report     bool `toml:"report"`     // machines send their status, asks, refusals and ledger anchors
	Exceptions bool `toml:"exceptions"` // a person's own rules and grants may lift what mode and ask_at ask
}

// ParseTeam validates a team's policy. It reads no file.
func ParseTeam(text string) (team Team, err error) {
	if len(text) > wire.MaxTeamPolicy {
		return Team{}, fmt.Errorf("the policy is over %d KiB", wire.MaxTeamPolicy>>10)
	}
	data, err := normalised("the policy", []byte(text))
	if err != nil {
		return Team{}, err
	}
	err = decode(data, &team)
	return team, first([]error{checkVersion(team.Version), err, team.check(data)})
}

// For returns the policy in a project, which may be "", on a machine with no settings of its own.
func (t Team) For(project string) (gate.Policy, error) {
	var p gate.Policy
	t.overlay(&p, Trees(project))
	return p, nil
}
