package store

import (
	"context"
	"errors"
	"time"

	"agentgate/internal/sys/wire"
)

// parkedLife is how long after it was asked a parked question can be answered, and its yes used.
const parkedLife = 24 * time.Hour

// A LateYes is what has become of the yes to a parked question.
type LateYes string

// A late yes leaves Ready once.
const (
	Ready  LateYes = "ready" // the agent may make the call
	Used   LateYes = "used"
	Void   LateYes = "void"   // the machine found that the call had changed
	Lapsed LateYes = "lapsed" // never stored: it was Ready when its time ran out
)

// Parking is the state of a question that outlives its hook.
type Parking struct {
	ParkedFor string  `json:"parkedFor,omitempty"` // "away" or "held"; empty if it was never parked
	LateYes   LateYes `json:"lateYes,omitempty"`
	RunEnded  bool    `json:"runEnded,omitempty"`
}

// Parked reports whether the question has been parked.
func (p Parking) Parked() bool { return p.ParkedFor != "" }

// Park keeps a machine's own question answerable with no hook waiting. It returns
// the question as it is now, and as it was. One that was decided first stays as it is.
func (s *Store) Park(ctx context.Context, machineID, id, reason string) (q, was Question, err error) {
	if reason != "away" && reason != "held" {
		return q, was, invalid("a question is parked by away or by held")
	}
	err = s.write(ctx, func(c *change) error {
		if q, err = s.ownQuestion(c, machineID, id); err != nil {
			return err
		}
		if was = q; !q.canPark(c.now) {
			return nil
		}
		// A kill that came after the wait ran out found nothing to stop.
		stoppers, err := all(c.ctx, c.tx, column[string], `SELECT set_by FROM kills WHERE machine_id IN ('', $1) AND session IN ('', $2)`, machineID, q.Session)
		if err != nil {
			return err
		}
		if len(stoppers) > 0 {
			ending, answer := stoppedAs(stoppers[0])
			return s.settle(c, &q, ending, answer)
		}
		q.Ending, q.SettledAt, q.MissedAt = wire.Ending{Status: Pending}, 0, 0
		q.ParkedFor, q.ExpiresAt = reason, q.CreatedAt+parkedLife.Milliseconds()
		err = c.exec(`UPDATE questions SET status = 'pending', ending = NULL, settled_at = 0, missed_at = 0, parked = $2, expires_at = $3 WHERE id = $1`,
			q.ID, reason, q.ExpiresAt)
		if err != nil {
			return err
		}
		if err := c.recordQuestion("question", q); err != nil {
			return err
		}
		return c.log(EventParked, q.ID)
	})
	return q, was, err
}

func (q Question) canPark(now int64) bool {
	unanswered := q.Status == Expired || q.Status == Unheard
	justEnded := unanswered && now-q.SettledAt < correctable.Milliseconds()
	open := q.Status == Pending || justEnded
	return open && q.Type == Confirm && !q.Parked()
}

// Use spends the late yes to a machine's own question. It reports true once, and only while the yes stands.
func (s *Store) Use(ctx context.Context, machineID, id string) (bool, error) {
	err := s.write(ctx, func(c *change) error { return c.endLateYes(machineID, id, Used) })
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (c *change) endLateYes(machineID, id string, end LateYes) error {
	err := c.execOne(`UPDATE questions SET late_yes = $1 WHERE id = $2 AND machine_id = $3 AND late_yes = 'ready' AND expires_at > $4`,
		string(end), lookup(id), machineID, c.now)
	if err != nil {
		return err
	}
	return c.log(EventParked, id)
}

// unusedYeses selects the late yeses that can still be used, on machine $1 in run $2 at time $3.
const unusedYeses = `status = 'approved' AND expires_at > $3 AND late_yes = 'ready' AND $1 IN ('', machine_id) AND $2 IN ('', session)`

// SetRunEnded notes on a run's parked questions whether their agent is still there to hear of a yes.
func (s *Store) SetRunEnded(ctx context.Context, m Machine, session string, ended bool) error {
	if err := checkSession(session); err != nil {
		return err
	}
	return s.write(ctx, func(c *change) error {
		ids, err := all(c.ctx, c.tx, column[string], `UPDATE questions SET run_ended = $3
			WHERE machine_id = $1 AND session = $2 AND run_ended <> $3 AND status IN ('pending', 'approved') AND expires_at > $4 AND parked <> ''
			RETURNING id`, m.ID, session, ended, c.now)
		for i := 0; err == nil && i < len(ids); i++ {
			err = c.log(EventParked, ids[i])
		}
		return err
	})
}
