package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const activeFor = time.Hour

// A Run is one session of an agent on a machine.
type Run struct {
	MachineID string `json:"machineId"`
	Machine   string `json:"machine"`
	Session   string `json:"session"`
	Agent     string `json:"agent"`
	Place            // of its latest question
	StartedAt int64  `json:"startedAt"` // when the server first heard of it
	SeenAt    int64  `json:"seenAt"`
}

// SawRun notes that a run is active.
func (s *Store) SawRun(ctx context.Context, m Machine, session string) error {
	if err := checkSession(session); err != nil || session == "" {
		return err
	}
	seenAt, err := one(ctx, s.reader, column[int64], `SELECT seen_at FROM runs WHERE machine_id = $1 AND session = $2`, m.ID, session)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if s.fresh(seenAt) {
		return nil
	}
	return s.write(ctx, func(c *change) error {
		if err := s.sawRun(c, Scope{m.ID, session}, "", Place{}); err != nil {
			return err
		}
		return c.log(EventRun, m.ID)
	})
}

func (s *Store) sawRun(c *change, run Scope, agent string, place Place) error {
	if run.Session == "" {
		return nil
	}
	var sealedAgent, sealedPlace any
	if agent != "" {
		sealedAgent = s.seal("run on "+run.MachineID, agent)
	}
	if place != (Place{}) {
		sealedPlace = s.seal("place on "+run.MachineID, place)
	}
	return c.exec(`INSERT INTO runs (machine_id, session, agent, place, seen_at, started_at) VALUES ($1, $2, $3, $4, $5, $5)
		ON CONFLICT (machine_id, session) DO UPDATE SET
		agent = COALESCE(excluded.agent, runs.agent), place = COALESCE(excluded.place, runs.place), seen_at = excluded.seen_at`,
		run.MachineID, run.Session, sealedAgent, sealedPlace, c.now)
}

// Runs lists the runs that are stopped, and the latest hundred heard from in the last hour.
func (s *Store) Runs(ctx context.Context, reach Reach) ([]Run, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (r Run, err error) {
		var agent, place []byte
		if err = rows.Scan(&r.MachineID, &r.Machine, &r.Session, &agent, &place, &r.StartedAt, &r.SeenAt); err == nil && agent != nil {
			err = s.unseal("run on "+r.MachineID, agent, &r.Agent)
		}
		if err == nil && place != nil {
			err = s.unseal("place on "+r.MachineID, place, &r.Place)
		}
		return r, err
	}, `SELECT r.machine_id, m.name, r.session, r.agent, r.place, r.started_at, r.seen_at FROM runs r JOIN machines m ON m.id = r.machine_id
		WHERE`+reach.where("m.person_id", 2)+`AND ((r.machine_id, r.session) IN (SELECT machine_id, session FROM kills)
		   OR (r.machine_id, r.session) IN (SELECT machine_id, session FROM runs JOIN machines o ON o.id = machine_id
		       WHERE runs.seen_at > $1 AND`+reach.where("o.person_id", 2)+`ORDER BY runs.seen_at DESC LIMIT 100))
		ORDER BY m.name, r.session`, s.now().Add(-activeFor).UnixMilli(), string(reach))
}
