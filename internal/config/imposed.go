package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/gate"
	"agentgate/internal/sys/state"
)

// Imposed holds the settings that a team or an administrator makes for other people.
type Imposed struct {
	Policy
	// Exceptions lets a person's own rules and grants lift the questions that mode, ask_at and targets raise.
	Exceptions bool `toml:"exceptions"`
}

// imposeAll adds the teams' policies and the managed settings to the person's own.
func (c Config) imposeAll(p *gate.Policy, trees []string) error {
	teams, err := c.Memberships()
	for _, team := range teams {
		team.impose(p, teamsName, trees)
	}
	if c.Managed != nil {
		c.Managed.impose(p, "set for this machine in "+ManagedPath(), trees)
	}
	for i := range p.Floors {
		pinHome(p.Floors[i].Rules)
	}
	return err
}

// impose makes the settings a floor under p. What they allow, p allows too, unless it says otherwise.
func (from Imposed) impose(p *gate.Policy, name string, trees []string) {
	floor := gate.Floor{Name: name}
	from.overlay(&floor.Policy, trees)
	asked := gate.Policy{Mode: floor.Mode, AskNotable: floor.AskNotable}
	if floor.AskNotable || len(floor.Production) > 0 {
		asked.Mode = cmp.Or(floor.Mode, gate.Auto) // in yolo these would mean nothing
	}

	// A person who has pulled the reins further is still asked.
	stricter := Strictness(p.Mode) > max(Strictness(asked.Mode), Strictness(gate.Auto)) || p.AskNotable && !asked.AskNotable
	for _, rule := range floor.Rules {
		if rule.Verdict == gate.Allow && !stricter {
			rule.Verdict = gate.Pass // only a person's own word switches the host's prompt off
			p.Rules = append(p.Rules, rule)
		}
	}
	if asked.Mode != "" && Strictness(asked.Mode) > Strictness(p.Mode) {
		p.Mode = asked.Mode
	}
	p.AskNotable = p.AskNotable || asked.AskNotable
	p.Private = append(p.Private, floor.Private...)
	p.Production = append(p.Production, floor.Production...)
	p.Disposable = append(p.Disposable, floor.Disposable...)

	floor.Mode = cmp.Or(asked.Mode, gate.Yolo)
	if from.Exceptions && Strictness(floor.Mode) < Strictness(gate.ReadOnly) {
		floor.Mode = gate.Yolo
	}
	boundsNetwork := from.Egress.Allow != nil || from.Egress.Private != nil || floor.NoLoopback
	if !boundsNetwork { // so the private hosts that the person has listed stay open
		floor.Allowlists, floor.Private = p.Allowlists, p.Private
	}
	stops := slices.ContainsFunc(floor.Rules, func(r gate.Rule) bool { return r.Verdict != gate.Allow })
	if stops || boundsNetwork || floor.Confine || floor.Mode != gate.Yolo {
		p.Floors = append(p.Floors, floor)
	}
}

// pinHome has a path from ~ cover the account's own home as well, wherever HOME points.
func pinHome(rules []gate.Rule) {
	for i, rule := range rules {
		for path := range strings.SplitSeq(rule.Path, "|") {
			if rest, ok := strings.CutPrefix(path, "~"); ok && rule.Verdict != gate.Allow && state.AccountHome() != "" {
				rules[i].Path += "|" + filepath.ToSlash(state.AccountHome()) + rest
			}
		}
	}
}
