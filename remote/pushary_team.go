package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"agentgate/internal/sys/wire"
	"agentgate/policycache"
)

const teamTimeout = 10 * time.Second

// A TeamKeeper holds the team's policy on this machine.
type TeamKeeper interface {
	// Tag returns that of the last policy that was given to Keep.
	Tag() string
	// Keep takes the server's policy, which is empty if the team has none any more.
	Keep(policycache.TeamPolicy) error
}

// followTeam fetches the team's policy if the server's tag is new. A server
// that names no tag knows nothing of teams, and so cannot lift a team's policy.
func (p *Pushary) followTeam(ctx context.Context, tag *string) error {
	if p.Team == nil || tag == nil || *tag == p.Team.Tag() {
		return nil
	}
	ctx, cancel := briefly(ctx, teamTimeout)
	defer cancel()
	data, err := p.server.fetch(ctx, request{method: http.MethodGet, path: wire.TeamPolicyPath})
	if err != nil {
		return err
	}
	var policy wire.TeamPolicy
	if json.Unmarshal(data, &policy) != nil || policy.Tag() != *tag { // if it has just changed again, the next poll says so
		return fmt.Errorf("%s did not give the team's policy that it named", p.server.host)
	}
	return p.Team.Keep(policy)
}

// What a machine reports to its team's server.
type (
	// A MachineStatus is what a machine says of itself.
	MachineStatus = wire.MachineStatus
	// A Batch is asks, refusals and anchors from its ledger.
	Batch = wire.Batch
)

// ReportStatus tells gate-server how this machine is set up.
func (p *Pushary) ReportStatus(ctx context.Context, status MachineStatus) error {
	return p.put(ctx, wire.StatusPath, status)
}

// ReportEvents gives gate-server a batch. Sending one twice does no harm.
func (p *Pushary) ReportEvents(ctx context.Context, batch Batch) error {
	ctx, cancel := briefly(ctx, teamTimeout)
	defer cancel()
	_, err := p.server.fetch(ctx, request{method: http.MethodPost, path: wire.EventsPath, body: encode(batch)})
	return err
}
