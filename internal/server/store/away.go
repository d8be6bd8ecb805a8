package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"
)

// An Away says that the person has left, so that unanswered calls are parked.
type Away struct {
	By    string `json:"by"`
	Until int64  `json:"until"` // 0 for no end
	Desk  bool   `json:"desk"`  // the machine reported it, and no device set it

	machineID string
	on        bool
}

// Absences are the away switches that have not run out, on or off.
type Absences []Away

func (list Absences) find(machineID string, desk bool) *Away {
	if i := slices.IndexFunc(list, func(a Away) bool { return a.machineID == machineID && a.Desk == desk }); i >= 0 {
		return &list[i]
	}
	return nil
}

// SetByPerson returns the away that a device has set for a machine, or with "" for all, or nil.
// Only this may change what a hook does, since an agent can read its machine's key.
func (list Absences) SetByPerson(machineID string) *Away {
	away := cmp.Or(list.find(machineID, false), list.find("", false))
	if away == nil || !away.on {
		return nil
	}
	return away
}

// On returns the away that holds on a machine, whoever set it, or nil.
func (list Absences) On(machineID string) *Away {
	desk := list.find(machineID, true)
	if desk != nil && !desk.on {
		desk = nil
	}
	return cmp.Or(list.SetByPerson(machineID), desk)
}

// CalledBack reports whether a device has ended the away that was set at a machine's desk.
func (list Absences) CalledBack(machineID string) bool {
	return list.find(machineID, true) != nil && list.On(machineID) == nil
}

// Absences lists the away switches. Given a machine, it lists those that reach it.
func (s *Store) Absences(ctx context.Context, machineID string) (Absences, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (a Away, err error) {
		err = rows.Scan(&a.machineID, &a.Desk, &a.on, &a.By, &a.Until)
		return a, err
	}, `SELECT machine_id, desk, is_on, set_by, ends_at FROM away
		WHERE ($1 = '' OR machine_id IN ('', $1)) AND (ends_at = 0 OR ends_at > $2)`, machineID, s.now().UnixMilli())
}

// SetAway is a person's switch for one machine or, with "", for all. A length of 0 has no end.
func (s *Store) SetAway(ctx context.Context, machineID string, on bool, length time.Duration, by string) error {
	return s.write(ctx, func(c *change) error {
		if err := (Scope{MachineID: machineID}).check(c); err != nil {
			return err
		}
		if err := c.exec(`DELETE FROM away WHERE NOT desk AND $1 IN ('', machine_id)`, machineID); err != nil {
			return err
		}
		if err := c.exec(`UPDATE away SET is_on = FALSE WHERE desk AND NOT $2 AND $1 IN ('', machine_id)`, machineID, on); err != nil {
			return err
		}
		return c.putAway(Away{machineID: machineID, on: on, By: by}, length)
	})
}

// ReportAway records a machine's own switch. Coming back to the desk also ends, for that machine, what a device set.
func (s *Store) ReportAway(ctx context.Context, m Machine, on bool, length time.Duration) error {
	return s.write(ctx, func(c *change) error {
		if err := c.exec(`DELETE FROM away WHERE machine_id = $1 AND (desk OR NOT $2)`, m.ID, on); err != nil {
			return err
		}
		return c.putAway(Away{machineID: m.ID, on: on, Desk: on, By: m.Name}, length)
	})
}

func (c *change) putAway(a Away, length time.Duration) error {
	if a.on && length > 0 {
		a.Until = c.now + length.Milliseconds()
	}
	if err := c.exec(`INSERT INTO away VALUES ($1, $2, $3, $4, $5)`, a.machineID, a.Desk, a.on, a.By, a.Until); err != nil {
		return err
	}
	return c.log(EventAway, a.machineID)
}
