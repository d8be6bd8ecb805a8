package connect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/policycache"
)

// A teamKeeper holds the policy of the team on one account's server.
type teamKeeper struct{ server, scope string }

func (a Account) team() teamKeeper {
	if a.Saved() {
		return teamKeeper{server: a.URL}
	}
	return teamKeeper{a.URL, config.Scope()}
}

func (k teamKeeper) load() (policycache.Team, error) { return policycache.LoadTeam(k.server, k.scope) }

// Tag reads the disk each time, so that a copy which is damaged or removed is fetched again.
func (k teamKeeper) Tag() string {
	saved, err := k.load()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "damaged"
	}
	return saved.Latest.Tag()
}

// Keep puts a policy in force. One that cannot be read is kept for a newer Gate, and the last good one stays.
func (k teamKeeper) Keep(policy policycache.TeamPolicy) error {
	next := policycache.Team{Server: k.server, Scope: k.scope, Latest: policy}
	if policy.Tag() == "" {
		return next.Forget()
	}
	before, _ := k.load() // there may be none
	if _, err := config.ParseTeam(policy.TOML); err != nil {
		if next.LastGood = before.Latest; config.ReadMembership(before).Problem != nil {
			next.LastGood = before.LastGood
		}
	}
	if config.ReadMembership(next).Report {
		if next.Reporting = before.Reporting; next.Reporting.IsZero() {
			next.Reporting = time.Now()
		}
	}
	return next.Save()
}

// loginIsInTeam reports whether the saved login's server has a team's policy. No variable then takes its place.
func loginIsInTeam() bool {
	login, err := loadLogin()
	return err == nil && login.team().Tag() != ""
}

// findPinned returns the account on a managed machine, which can be on no other server.
func findPinned(cfg config.Config) (Account, error) {
	server := cfg.PinnedServer()
	if login, err := loadLogin(); err == nil && login.URL == server && !login.Ntfy {
		return login, nil
	}
	if key := env("GATE_KEY"); key != "" {
		return keyed(server, key, "GATE_KEY", true)
	}
	return Account{}, gate.ErrNoApprover
}

// MayLeaveFor says why this machine must not be connected to an address, which is "" for none, or to ntfy.
func MayLeaveFor(address string, ntfy bool) error {
	cfg, _ := config.Load() // a broken config lifts no pin
	if pinned := cfg.PinnedServer(); pinned != "" && (address != pinned || ntfy) {
		return fmt.Errorf("%s keeps this machine connected to %s; only its administrator can change that", config.ManagedPath(), pinned)
	}
	return nil
}

// changeTeam follows a login: it leaves any other server's team, and fetches this one's
// policy so that it holds from the first call. If that fails, the watcher fetches it.
func changeTeam(ctx context.Context, login Account, secret Secret) {
	teams, _ := policycache.Teams()
	for _, team := range teams {
		if team.Server != login.URL {
			_ = team.Forget() // gate doctor shows one that stays
		}
	}
	if !login.Cache().Watchable() {
		return
	}
	if server, err := login.serverWith(secret, config.Config{}); err == nil {
		_, _ = server.Probe(ctx)
	}
}

// knowsOwner reports whether the account's server may say that an answer was not
// the owner's: it is that of every team whose policy holds here, and there is one.
func (l *Link) knowsOwner(account Account) bool {
	teams, err := l.cfg.Memberships()
	elsewhere := slices.ContainsFunc(teams, func(m config.Membership) bool { return m.Server != account.URL })
	bound := len(teams) > 0 || l.cfg.PinnedServer() != ""
	return err == nil && bound && !elsewhere && !account.Ntfy
}

// diagnoseTeam says which policies hold that the person has not set, and what is reported.
func diagnoseTeam(cfg config.Config) (checks []Check) {
	if cfg.Managed != nil {
		checks = append(checks, Check{Name: "managed", OK: true, Detail: config.ManagedPath() + " is in force: " + cfg.Managed.Words()})
	}
	teams, err := cfg.Memberships()
	if err != nil {
		checks = append(checks, Check{Name: "team", Detail: err.Error(), Fix: "connect to the team's server, and run gate doctor again"})
	}
	for _, team := range teams {
		if team.Revision > 0 || team.Problem == nil {
			checks = append(checks, Check{Name: "team", OK: true, Detail: fmt.Sprintf("revision %d of the policy of %s is in force", team.Revision, team.Server)})
		}
		if team.Problem != nil {
			checks = append(checks, Check{Name: "team", Detail: team.Problem.Error(), Fix: "update Gate"})
		}
		if team.Report {
			checks = append(checks, Check{Name: "reports", OK: true, Detail: "the team's policy has this machine report to " + team.Server +
				": Gate's version, hosts, mode and policy revision; each ask and refusal, redacted; and the ledger's anchors"})
		}
		if cfg.Offline {
			checks = append(checks, Check{
				Name: "team", OK: true, Warns: true, Detail: "offline is set, so no new revision arrives and the team sees this machine as silent",
				Fix: "take offline out of " + config.Path(),
			})
		}
	}
	return checks
}
