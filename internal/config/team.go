package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
	"agentgate/policycache"
)

// A Team is a team's policy. Nothing that is set on a machine loosens it.
type Team struct {
	Version int `toml:"version"`
	Imposed
	Report bool `toml:"report"` // machines send their status, asks, refusals and ledger anchors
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
	return team, first([]error{checkVersion(team.Version), err, checkRulesByLine(team.Rules, data), team.check(data)})
}

// For returns the policy in a project, which may be "", on a machine with no settings of its own.
func (t Team) For(project string) (gate.Policy, error) {
	var p gate.Policy
	t.impose(&p, teamsName, Trees(project))
	return p, nil
}

const teamsName = "the team's policy"

// A Membership is a team's policy as it holds on this machine.
type Membership struct {
	Team
	Server   string
	Revision int64 // of the policy in force; 0 if none could be read
	Problem  error // why the latest revision is not that one
}

// ReadMembership finds the policy in force: the latest, or else the last good one.
func ReadMembership(saved policycache.Team) Membership {
	team, err := parseOnce([]byte(saved.Latest.TOML), func(text []byte) (Team, error) { return ParseTeam(string(text)) })
	if err == nil {
		return Membership{Team: team, Server: saved.Server, Revision: saved.Latest.Revision}
	}
	m := Membership{Server: saved.Server, Revision: saved.LastGood.Revision}
	m.Problem = fmt.Errorf("this Gate cannot read revision %d of the team's policy, and may be too old for it: %w", saved.Latest.Revision, err)
	m.Team, _ = ParseTeam(saved.LastGood.TOML) // it was read before it was kept
	// Whether to report is always the latest word, so that a machine which is too old can say so.
	var latest struct{ Report bool }
	if toml.Unmarshal(bytes.TrimPrefix([]byte(saved.Latest.TOML), []byte("\ufeff")), &latest) == nil {
		m.Report = latest.Report
	}
	return m
}

// Memberships returns the teams whose policies hold for this process. There is more than
// one only where variables name a server besides the saved one.
func (c Config) Memberships() (all []Membership, err error) {
	teams, err := policycache.Teams()
	for _, saved := range teams {
		holds := saved.Scope == "" || saved.Scope == Scope()
		if pinned := c.PinnedServer(); pinned != "" {
			holds = saved.Server == pinned
		}
		if holds {
			all = append(all, ReadMembership(saved))
		}
	}
	return all, err
}

// Scope stands for the variables that can name a server or a key, and is empty if none is set.
// A repository can set them, and the policy of a server of its choosing must not outlast them.
func Scope() string {
	var values []string
	for _, name := range []string{"GATE_KEY", "GATE_URL", "PUSHARY_API_KEY", "PUSHARY_BASE_URL", "PUSHARY_API_URL", "PUSHARY_CONFIG_FILE"} {
		values = append(values, os.Getenv(name))
	}
	if strings.Join(values, "") == "" {
		return ""
	}
	return policycache.ID("", strings.Join(values, "\x00"))
}

// keepLedgerForReports undoes what the user's settings take from the ledger, if a team's reports are read from it.
func (c *Config) keepLedgerForReports() {
	if c.Ledger == (Ledger{}) {
		return
	}
	teams, _ := c.Memberships() // For reports a damaged one
	if slices.ContainsFunc(teams, func(m Membership) bool { return m.Report }) {
		c.Ledger = Ledger{MaxMB: max(c.Ledger.MaxMB, DefaultLedgerMB)}
	}
}

// checkOwn is check for the settings of a user or a repository.
func (p Policy) checkOwn(data []byte) error {
	if p.needsOther() {
		return atLine(data, "other", errors.New(`only a team's policy can set approver = "other"`))
	}
	return p.check(data)
}

func (p Policy) needsOther() bool {
	return slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Approver != "" })
}
