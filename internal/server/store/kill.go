package store

import (
	"context"
	"database/sql"
	"errors"

	"agentgate/internal/sys/wire"
)

// A Scope is what a kill covers: everything, one machine, or one run on a machine.
type Scope struct {
	MachineID string `json:"machineId"`
	Session   string `json:"session"`
}

// A Kill is a kill switch that is on.
type Kill struct {
	Scope
	By        string `json:"by"`
	CreatedAt int64  `json:"createdAt"`
	Seq       int64  `json:"-"` // orders kills by when they were set
	SetterID  string `json:"-"` // the person who set it
}

// Covers reports whether other lies within the scope.
func (scope Scope) Covers(other Scope) bool {
	onMachine := scope.MachineID == "" || scope.MachineID == other.MachineID
	inRun := scope.Session == "" || scope.Session == other.Session
	return onMachine && inRun
}

// Has reports whether the machine has said that it stored a kill that reaches it.
func (m Machine) Has(k Kill) bool { return k.Seq <= m.killsHeard }

// stoppedAs answers with a plain no, so that a client which knows nothing of kills still denies.
func stoppedAs(by string) (wire.Ending, *Answer) {
	return wire.Ending{Status: Stopped, Cause: wire.ByKill, By: by},
		&Answer{Value: "no", Message: "This agent has been stopped. Do nothing further until the person resumes it.", By: by}
}

func (scope Scope) check(c *change) error {
	if scope.MachineID == "" {
		if scope.Session != "" {
			return invalid("a session needs its machineId")
		}
		return nil
	}
	if _, err := one(c.ctx, c.tx, column[string], `SELECT id FROM machines WHERE id = $1`, lookup(scope.MachineID)); err != nil {
		return err
	}
	return checkSession(scope.Session)
}

// Kill turns a switch on, and returns the questions that this refused: those
// that were pending, and those whose late yes had not been used.
func (s *Store) Kill(ctx context.Context, scope Scope, by Device) (stopped []Question, err error) {
	err = s.write(ctx, func(c *change) error {
		if err := scope.check(c); err != nil {
			return err
		}
		// Someone else's stop takes over from the owner's, or the owner could lift both.
		err := c.exec(`INSERT INTO kills VALUES ($1, $2, $3, $4, (`+lastCursor+`) + 1, $5) ON CONFLICT (machine_id, session) DO UPDATE
			SET set_by = $3, setter_id = $5 WHERE kills.setter_id <> $5 AND kills.setter_id IN (SELECT person_id FROM machines WHERE id = $1)`,
			scope.MachineID, scope.Session, by.Signature(), c.now, by.Person.ID)
		if err != nil {
			return err
		}
		// Pages list stopped runs from this table, and must be able to resume this one.
		if err := s.sawRun(c, scope, "", Place{}); err != nil {
			return err
		}
		if err := c.recordActOn(scope.MachineID, Record{Kind: "kill", Outcome: "stopped", Session: scope.Session}); err != nil {
			return err
		}
		if err := c.log(EventKill, scope.MachineID); err != nil {
			return err
		}
		ending, answer := stoppedAs(by.Signature())
		stopped, err = s.settleWhere(c, ending, answer, `status = 'pending' AND $1 IN ('', machine_id) AND $2 IN ('', session)`, scope.MachineID, scope.Session)
		if err != nil {
			return err
		}
		unused, err := s.settleWhere(c, ending, answer, unusedYeses, scope.MachineID, scope.Session, c.now)
		stopped = append(stopped, unused...)
		return err
	})
	return stopped, err
}

// ErrLocked is returned for a switch that the person may not turn off.
var ErrLocked = errors.New("someone else stopped this, so only an approver or an admin can resume it")

// Resume turns one switch off, if mayLift agrees. Wider and narrower ones stay as they are.
func (s *Store) Resume(ctx context.Context, scope Scope, mayLift func(Kill) bool) error {
	return s.write(ctx, func(c *change) error {
		if err := scope.check(c); err != nil {
			return err
		}
		lifted, err := all(c.ctx, c.tx, scanKill, `DELETE FROM kills WHERE machine_id = $1 AND session = $2 RETURNING `+killColumns, scope.MachineID, scope.Session)
		if err != nil {
			return err
		}
		if len(lifted) > 0 && !mayLift(lifted[0]) {
			return ErrLocked
		}
		if err := c.recordActOn(scope.MachineID, Record{Kind: "kill", Outcome: "resumed", Session: scope.Session}); err != nil {
			return err
		}
		return c.log(EventKill, scope.MachineID)
	})
}

// Kills lists the switches that are on. Given a machine, it lists those that reach it.
func (s *Store) Kills(ctx context.Context, machineID string) ([]Kill, error) {
	return all(ctx, s.reader, scanKill, `SELECT `+killColumns+` FROM kills WHERE $1 = '' OR machine_id IN ('', $1) ORDER BY machine_id, session`, machineID)
}

const killColumns = `machine_id, session, set_by, created_at, seq, setter_id`

func scanKill(rows *sql.Rows) (k Kill, err error) {
	err = rows.Scan(&k.MachineID, &k.Session, &k.By, &k.CreatedAt, &k.Seq, &k.SetterID)
	return k, err
}
