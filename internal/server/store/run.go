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
	SeenAt    int64  `json:"seenAt"`
}

// SawRun notes that a run is active.
func (s *Store) SawRun(ctx context.Context, m Machine, session string) error {
	if err := checkSession(session); err != nil || session == "" {
		return err
	}
	seenAt, err := one(ctx, s.reader, column[int64], `SELECT seen_at FROM runs WHERE machine_id = $1 AND session = $2`, m.ID, session)
	if err != nil && !errors.Is(err, ErrNotFound) || s.fresh(seenAt) {
		return err
	}
	return s.write(ctx, func(c *change) error {
		if err := s.sawRun(c, m.ID, session, ""); err != nil {
			return err
		}
		return c.log(EventRun, m.ID)
	})
}

func (s *Store) sawRun(c *change, machineID, session, agent string) error {
	if session == "" {
		return nil
	}
	var sealed any
	if agent != "" {
		sealed = s.seal("run on "+machineID, agent)
	}
	return c.exec(`INSERT INTO runs VALUES ($1, $2, $3, $4) ON CONFLICT (machine_id, session)
		DO UPDATE SET agent = COALESCE(excluded.agent, runs.agent), seen_at = excluded.seen_at`, machineID, session, sealed, c.now)
}

// Runs lists the runs that are stopped, and the latest hundred heard from in the last hour.
func (s *Store) Runs(ctx context.Context) ([]Run, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (r Run, err error) {
		var agent []byte
		if err = rows.Scan(&r.MachineID, &r.Machine, &r.Session, &agent, &r.SeenAt); err == nil && agent != nil {
			err = s.unseal("run on "+r.MachineID, agent, &r.Agent)
		}
		return r, err
	}, `SELECT r.machine_id, m.name, r.session, r.agent, r.seen_at FROM runs r JOIN machines m ON m.id = r.machine_id
		WHERE (r.machine_id, r.session) IN (SELECT machine_id, session FROM kills)
		   OR (r.machine_id, r.session) IN (SELECT machine_id, session FROM runs WHERE seen_at > $1 ORDER BY seen_at DESC LIMIT 100)
		ORDER BY m.name, r.session`, s.now().Add(-activeFor).UnixMilli())
}
