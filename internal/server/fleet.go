package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/mod/semver"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
	"agentgate/redact"
)

// silentAfter outlasts a night, since a watcher ends two hours after the last call.
const silentAfter = 24 * time.Hour

type fleetRow struct {
	store.FleetMachine
	Revision int64    `json:"revision"` // of the team's policy that is in force there
	Silent   bool     `json:"silent"`
	Outdated []string `json:"outdated"` // the causes: too_old, policy or version
}

func (s *Server) fleet(w http.ResponseWriter, r *http.Request, c caller) error {
	machines, machinesErr := s.store.Fleet(r.Context(), c.sees())
	policy, policyErr := s.store.TeamPolicy(r.Context())
	if err := errors.Join(machinesErr, policyErr); err != nil {
		return err
	}
	rows, tag := make([]fleetRow, len(machines)), policy.Tag()
	for i, m := range machines {
		rows[i] = newFleetRow(m, tag, s.release)
	}
	return reply(w, object{"machines": rows, "revision": policy.Revision, "report": policy.Report, "version": s.release, "now": now()})
}

func newFleetRow(m store.FleetMachine, tag, release string) fleetRow {
	row := fleetRow{FleetMachine: m, Silent: time.Since(time.UnixMilli(m.SeenAt)) > silentAfter, Outdated: []string{}}
	_, _ = fmt.Sscanf(m.PolicyTag, "%d-", &row.Revision) // a machine that holds none has revision 0
	switch cannotRead := m.Status != nil && m.Status.Problem != ""; {
	case cannotRead:
		row.Revision, row.Outdated = m.Status.Revision, append(row.Outdated, "policy")
	case m.PolicyTag == store.TooOld && tag == "":
	case m.PolicyTag == store.TooOld:
		row.Outdated = append(row.Outdated, "too_old")
	case m.PolicyTag != tag:
		row.Outdated = append(row.Outdated, "policy")
	}
	if m.Status != nil && isOlder(m.Status.Version, release) {
		row.Outdated = append(row.Outdated, "version")
	}
	return row
}

// isOlder compares with a release only. A build from source has no place in their order.
func isOlder(version, release string) bool {
	isRelease := semver.IsValid("v"+release) && semver.Prerelease("v"+release) == ""
	return isRelease && semver.Compare("v"+version, "v"+release) < 0
}

func (s *Server) reportStatus(w http.ResponseWriter, r *http.Request, m store.Machine) error {
	var status wire.MachineStatus
	if err := readReport(w, r, &status); err != nil {
		return err
	}
	if !s.statuses.allow(m.ID) {
		return errTooFast
	}
	texts := []*string{&status.Version, &status.System, &status.Mode, &status.Problem}
	for i := range status.Hosts {
		texts = append(texts, &status.Hosts[i])
	}
	for _, text := range texts {
		*text = redact.Visible(redact.String(*text))
	}
	return done(w, unlessReportsOff(s.store.SetStatus(r.Context(), m, status)))
}

func (s *Server) reportEvents(w http.ResponseWriter, r *http.Request, m store.Machine) error {
	var batch wire.Batch
	if err := readReport(w, r, &batch); err != nil {
		return err
	}
	if !s.reportedEvents.allowN(m.ID, max(1, len(batch.Events))) {
		return errTooFast
	}
	for i := range batch.Events {
		e := &batch.Events[i]
		// Gate has redacted these, but whoever has the machine's key can send anything.
		for _, text := range []*string{&e.Call, &e.Reason, &e.Target, &e.Project, &e.By} {
			*text = redact.String(*text)
		}
	}
	added, err := s.store.Report(r.Context(), m, batch.Events)
	if err != nil {
		return unlessReportsOff(err)
	}
	return reply(w, object{"added": added})
}

// readReport passes over unknown fields: a machine may be newer than its server, and drops what is refused.
func readReport(w http.ResponseWriter, r *http.Request, report interface{ Check() error }) error {
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	if err := describeJSON(json.Unmarshal(body, report)); err != nil {
		return err
	}
	if err := report.Check(); err != nil {
		return badRequest("%v", err)
	}
	return nil
}

func unlessReportsOff(err error) error {
	if errors.Is(err, store.ErrReportsOff) {
		return forbidden(err.Error())
	}
	return err
}
