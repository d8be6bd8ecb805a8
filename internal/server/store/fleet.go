package store

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"slices"

	"agentgate/internal/sys/wire"
)

// ErrReportsOff is returned for a report that the team's policy has not asked for.
var ErrReportsOff = errors.New("the team's policy does not turn reports on")

// TooOld stands for the tag of a watcher that knows of no team policy.
const TooOld = "too old"

// A FleetMachine is a machine and what it has said of itself.
type FleetMachine struct {
	Machine
	Status *wire.MachineStatus `json:"status"` // nil unless it has reported
}

// Fleet lists the machines by name.
func (s *Store) Fleet(ctx context.Context, reach Reach) ([]FleetMachine, error) {
	machines, err := s.Machines(ctx, reach)
	if err != nil {
		return nil, err
	}
	statuses := map[string]*wire.MachineStatus{}
	_, err = all(ctx, s.reader, func(rows *sql.Rows) (id string, err error) {
		var sealed []byte
		if err = rows.Scan(&id, &sealed); err == nil {
			statuses[id] = new(wire.MachineStatus)
			err = s.unseal("status of "+id, sealed, statuses[id])
		}
		return id, err
	}, `SELECT id, status FROM machines WHERE status IS NOT NULL AND`+reach.where("person_id", 1), string(reach))
	fleet := make([]FleetMachine, len(machines))
	for i, m := range machines {
		fleet[i] = FleetMachine{m, statuses[m.ID]}
	}
	return fleet, err
}

// writeReport lets one report at a time join the writers' queue, so that a kill
// waits for one and not for a whole fleet that has just come back online.
func (s *Store) writeReport(ctx context.Context, apply func(*change) error) error {
	select {
	case s.reporting <- struct{}{}:
		defer func() { <-s.reporting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.write(ctx, func(c *change) error {
		on, err := orZero(one(c.ctx, c.tx, column[bool], `SELECT report FROM team_policies `+latestTeamPolicy))
		if err != nil {
			return err
		}
		if !on {
			return ErrReportsOff
		}
		return apply(c)
	})
}

// SetStatus keeps what a machine says of itself. Most only repeat it, and those write nothing and wake no page.
func (s *Store) SetStatus(ctx context.Context, m Machine, status wire.MachineStatus) error {
	var kept wire.MachineStatus
	sealed, err := one(ctx, s.reader, column[[]byte], `SELECT status FROM machines WHERE id = $1 AND status IS NOT NULL`, m.ID)
	if err == nil && s.unseal("status of "+m.ID, sealed, &kept) == nil && reflect.DeepEqual(kept, status) {
		return nil
	}
	return s.writeReport(ctx, func(c *change) error {
		if err := c.exec(`UPDATE machines SET status = $2 WHERE id = $1`, m.ID, s.seal("status of "+m.ID, status)); err != nil {
			return err
		}
		return c.log(EventFleet, m.ID)
	})
}

// reportChunk bounds the forms of a statement, since SQLite keeps each prepared.
const reportChunk = 25

// Report records those of a machine's events that it has not sent before, and returns how many they were.
func (s *Store) Report(ctx context.Context, m Machine, events []wire.Event) (added int, err error) {
	records := make([]Record, len(events))
	for i, e := range events {
		records[i] = Record{
			Kind: e.Kind, Person: m.Person, Machine: m.Name, Rule: e.Rule, Level: e.Level, Target: e.Target, Outcome: e.Outcome,
			By: e.By, Agent: e.Host, Session: e.Session, Project: e.Project, Tool: e.Tool, Call: e.Call, Reason: e.Reason,
			LedgerSeq: e.Seq, LedgerTime: e.Time, LedgerHash: e.Hash, reportHash: hash(m.ID + " " + e.ID),
		}
	}
	err = s.writeReport(ctx, func(c *change) error {
		added = 0
		for chunk := range slices.Chunk(records, reportChunk) {
			fresh, err := c.unreported(chunk)
			if err == nil && len(fresh) > 0 {
				err = c.record(fresh...)
			}
			if err != nil {
				return err
			}
			added += len(fresh)
		}
		return nil
	})
	return added, err
}

func (c *change) unreported(records []Record) (fresh []Record, err error) {
	hashes := make([]any, len(records))
	for i, r := range records {
		hashes[i] = r.reportHash
	}
	known, err := all(c.ctx, c.tx, column[string], `SELECT report_hash FROM audit WHERE report_hash IN `+placeholders(1, len(hashes)), hashes...)
	for _, r := range records {
		if !slices.Contains(known, string(r.reportHash)) {
			known, fresh = append(known, string(r.reportHash)), append(fresh, r)
		}
	}
	return fresh, err
}
