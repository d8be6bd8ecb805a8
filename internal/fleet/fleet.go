// Package fleet reports a machine's status, asks, refusals and ledger anchors
// to its team's server, while the team's policy says so.
//
// It runs in the watcher, never in a hook. The ledger is its queue: it remembers
// how far the server has got, so what could not be sent goes later and takes no more room.
package fleet

import (
	"cmp"
	"context"
	"reflect"
	"runtime"
	"time"

	"agentgate/gate"
	"agentgate/install"
	"agentgate/internal/config"
	"agentgate/internal/run"
	"agentgate/internal/sys/version"
	"agentgate/internal/sys/wire"
	"agentgate/policycache"
	"agentgate/redact"
)

const (
	shortestRest = time.Second
	longestRest  = 15 * time.Second
	anchorEvery  = time.Minute
	inUseFor     = 7 * 24 * time.Hour // a host that has called so lately counts, wherever its hook is registered
)

// A Server takes reports.
type Server interface {
	ReportStatus(context.Context, wire.MachineStatus) error
	ReportEvents(context.Context, wire.Batch) error
}

// A Reporter keeps one team's server informed.
type Reporter struct {
	Server Server
	Team   func() (policycache.Team, error) // as it is now

	status     wire.MachineStatus
	statusSent time.Time
	anchorSent time.Time
}

// Run reports until ctx ends. It rides out failures.
func (r *Reporter) Run(ctx context.Context) {
	for rest := shortestRest; ; {
		if err := r.report(ctx); err != nil {
			rest = min(2*rest, longestRest)
		} else {
			rest = shortestRest
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
	}
}

// report sends whatever is new.
func (r *Reporter) report(ctx context.Context) error {
	team, _ := r.Team() // with no team, or a damaged one, nothing is turned on
	if team.Reporting.IsZero() {
		r.statusSent = time.Time{}
		return nil
	}
	return cmp.Or(r.reportStatus(ctx, team), r.reportEvents(ctx, team))
}

func (r *Reporter) reportStatus(ctx context.Context, team policycache.Team) error {
	status := describe(config.ReadMembership(team))
	if reflect.DeepEqual(status, r.status) && time.Since(r.statusSent) < wire.StatusEvery {
		return nil
	}
	err := r.Server.ReportStatus(ctx, status)
	if err == nil {
		r.status, r.statusSent = status, time.Now()
	}
	return err
}

func describe(team config.Membership) wire.MachineStatus {
	cfg, _ := config.Load() // what could be read is what holds
	policy, _ := cfg.For("")
	status := wire.MachineStatus{
		Version: clip(version.String(), wire.MaxName), System: runtime.GOOS + "/" + runtime.GOARCH, Hosts: []string{},
		Mode: clip(string(cmp.Or(policy.Mode, gate.Auto)), wire.MaxName), Managed: cfg.Managed != nil, Revision: team.Revision,
	}
	if team.Problem != nil {
		status.Problem = clip(redact.String(team.Problem.Error()), wire.MaxText)
	}
	for _, host := range install.Hosts() {
		if last, _ := run.LastSeen(host.Name); time.Since(last) < inUseFor || host.Registered() {
			status.Hosts = append(status.Hosts, host.Name)
		}
	}
	return status
}
