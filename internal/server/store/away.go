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

	machineID string // or a person's id, for all of their machines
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

// SetByPerson returns the away that a device has set for a machine, or for all of its owner's, or nil.
// Only this may change what a hook does, since an agent can read its machine's key.
func (list Absences) SetByPerson(m Machine) *Away {
	away := cmp.Or(list.find(m.ID, false), list.find(m.PersonID, false))
	if away == nil || !away.on {
		return nil
	}
	return away
}

// On returns the away that holds on a machine, whoever set it, or nil.
func (list Absences) On(m Machine) *Away {
	desk := list.find(m.ID, true)
	if desk != nil && !desk.on {
		desk = nil
	}
	return cmp.Or(list.SetByPerson(m), desk)
}

// CalledBack reports whether a device has ended the away that was set at a machine's desk.
func (list Absences) CalledBack(m Machine) bool {
	return list.find(m.ID, true) != nil && list.On(m) == nil
}

// Absences lists the away switches. Given a machine, it lists those that reach it.
func (s *Store) Absences(ctx context.Context, machineID string) (Absences, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (a Away, err error) {
		err = rows.Scan(&a.machineID, &a.Desk, &a.on, &a.By, &a.Until)
		return a, err
	}, `SELECT machine_id, desk, is_on, set_by, ends_at FROM away
		WHERE ($1 = '' OR machine_id IN ($1, (SELECT person_id FROM machines WHERE id = $1))) AND (ends_at = 0 OR ends_at > $2)`, machineID, s.now().UnixMilli())
}

// SetAway is a person's switch for one machine or, with "", for all of their own. A length of 0 has no end.
func (s *Store) SetAway(ctx context.Context, machineID string, on bool, length time.Duration, by Device) error {
	const covered = `(machine_id = $1 OR machine_id IN (SELECT id FROM machines WHERE person_id = $1))`
	subject := cmp.Or(machineID, by.Person.ID)
	return s.write(ctx, func(c *change) error {
		if err := (Scope{MachineID: machineID}).check(c); err != nil {
			return err
		}
		if err := c.exec(`DELETE FROM away WHERE NOT desk AND `+covered, subject); err != nil {
			return err
		}
		if err := c.exec(`UPDATE away SET is_on = FALSE WHERE desk AND NOT $2 AND `+covered, subject, on); err != nil {
			return err
		}
		return c.putAway(Away{machineID: subject, on: on, By: by.Signature()}, length)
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
