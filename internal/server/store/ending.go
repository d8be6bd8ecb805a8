package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentgate/internal/sys/wire"
)

const (
	// settleBatch bounds one sweep, so that it holds up no other writer for long.
	settleBatch = `500`
	// correctable is how long a hook has to say what it did after a wait ran out.
	correctable = time.Minute
	// lastMoment is how early a hook may give up on a question whose time has run out.
	lastMoment = 2 * time.Second
)

var timedOut = wire.Ending{Status: Expired, Cause: wire.BySilence}

// impliedEnding reads the ending of a question that was stored without one.
func (q Question) impliedEnding() wire.Ending {
	switch {
	case q.Answer != nil && q.Status == Stopped:
		return wire.Ending{Status: Stopped, Cause: wire.ByKill, By: q.Answer.By}
	case q.Answer != nil:
		return wire.Ending{Status: q.Status, Cause: wire.ByPerson, By: q.Answer.By}
	case q.Status == Expired:
		return timedOut
	case q.Status == Unheard:
		return wire.Ending{Status: Unheard, Cause: wire.ByNoDevice}
	}
	return wire.Ending{Status: q.Status}
}

// Withdraw takes back a machine's own question, and returns it if that changed it.
// told is what the hook says became of the call, or nil. It can correct an
// ending that came from the wait running out, and never a person's or a kill's.
func (s *Store) Withdraw(ctx context.Context, machineID, id string, told *wire.Ending) (withdrawn []Question, err error) {
	err = s.write(ctx, func(c *change) error {
		withdrawn = nil
		q, err := s.ownQuestion(c, machineID, id)
		if err != nil {
			return err
		}
		ending := wire.Ending{Status: Withdrawn, Cause: wire.ByHook}
		switch {
		case q.LateYes == Ready: // the person's answer stays, and releases nothing
			return c.endLateYes(machineID, id, Void)
		case told != nil && !q.Allows(*told):
			return ErrNeedsOther
		case told != nil && q.takesCorrection(*told, c.now):
			ending = *told
		case q.Status != Pending:
			return nil
		case q.WaitEndsAt()-c.now <= lastMoment.Milliseconds():
			ending = timedOut
		}
		err = s.settle(c, &q, ending, nil)
		withdrawn = []Question{q}
		return err
	})
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return withdrawn, err
}

// ErrNeedsOther is returned to a machine that reports a yes which only another person could give.
const ErrNeedsOther = InputError("this call needs a yes from someone other than the machine's owner, and no rule, timeout or desk can stand in for that")

// Allows reports whether a machine may say that its call ended so.
func (c Content) Allows(told wire.Ending) bool {
	return !c.NeedsOther || !slices.Contains([]Status{Approved, wire.ApprovedByRule, Deferred}, told.Status)
}

func (q Question) takesCorrection(told wire.Ending, now int64) bool {
	if q.Status == Pending {
		return true
	}
	takenBack := q.Status == Withdrawn && q.Cause == wire.ByHook
	undecided := q.Status == Expired || takenBack
	return undecided && told != q.Ending && now-q.SettledAt < correctable.Milliseconds()
}

// Expire settles the questions whose time is up, and returns them.
func (s *Store) Expire(ctx context.Context) ([]Question, error) {
	return s.sweep(ctx, timedOut, `status = 'pending' AND expires_at <= $1`, s.now().UnixMilli())
}

// sweep ends the questions that meet a condition. It looks first, since there are seldom any.
func (s *Store) sweep(ctx context.Context, ending wire.Ending, condition string, args ...any) (ended []Question, err error) {
	due, err := one(ctx, s.reader, column[int], `SELECT COUNT(*) FROM questions WHERE `+condition, args...)
	if err != nil || due == 0 {
		return nil, err
	}
	err = s.write(ctx, func(c *change) error {
		ended, err = s.settleWhere(c, ending, nil, condition+` LIMIT `+settleBatch, args...)
		return err
	})
	return ended, err
}

func (s *Store) settleWhere(c *change, ending wire.Ending, a *Answer, condition string, args ...any) ([]Question, error) {
	list, err := all(c.ctx, c.tx, s.scanQuestion, selectQuestions+`WHERE `+condition, args...)
	for i := 0; err == nil && i < len(list); i++ {
		err = s.settle(c, &list[i], ending, a)
	}
	return list, err
}

func (s *Store) settle(c *change, q *Question, ending wire.Ending, a *Answer) error {
	q.Ending, q.Answer, q.SettledAt, q.MissedAt = ending, a, c.now, 0
	if q.LateYes = ""; q.Parked() && q.Cause == wire.ByPerson && q.Status == Approved {
		q.LateYes = Ready
	}
	var answerer string
	if a != nil {
		answerer = a.PersonID
	}
	err := c.exec(`UPDATE questions SET status = $2, answer = $3, ending = $4, settled_at = $5, missed_at = 0, late_yes = $6, answerer_id = $7 WHERE id = $1`,
		q.ID, string(q.Status), s.sealAnswer(*q), s.sealEnding(*q), c.now, string(q.LateYes), answerer)
	if err != nil {
		return err
	}
	if err := c.recordQuestion("ending", *q); err != nil {
		return err
	}
	return c.log(EventSettled, q.ID)
}

func (s *Store) sealEnding(q Question) any {
	if q.Ending == q.impliedEnding() {
		return nil
	}
	return s.seal("ending "+q.ID, q.Ending)
}

// Ended returns the questions that ended within the last while, newest first. It
// includes those whose time is up, so that each is either here or in Pending.
func (s *Store) Ended(ctx context.Context, reach Reach, within time.Duration, limit int) ([]Question, error) {
	now := s.now().UnixMilli()
	list, err := all(ctx, s.reader, s.scanQuestion, selectQuestions+`WHERE id IN (
		SELECT subject FROM events WHERE id > (`+lastCursor+`) - 1000 AND kind = 'settled' AND created_at > $1
		UNION SELECT id FROM questions WHERE status = 'pending' AND expires_at <= $2
	) AND`+reach.where("person_id", 4)+`ORDER BY CASE WHEN settled_at = 0 THEN expires_at ELSE settled_at END DESC, seq DESC LIMIT $3`, now-within.Milliseconds(), now, limit, string(reach))
	for i := range list {
		list[i].expireBy(now)
	}
	// One that timed out may have been parked since.
	return slices.DeleteFunc(list, func(q Question) bool { return q.Status == Pending }), err
}

// expireBy shows a question as Expire is about to record it.
func (q *Question) expireBy(now int64) {
	if q.Status == Pending && q.ExpiresAt <= now {
		q.Ending, q.SettledAt = timedOut, q.ExpiresAt
	}
}
