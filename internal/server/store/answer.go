package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// ErrSettled is returned, with the question, to whoever comes second or too late.
var ErrSettled = errors.New("the question is already settled")

const maxAnswer = 2000

// An Answer is what a person said. It is encrypted at rest.
type Answer struct {
	Value   string `json:"value"`
	Message string `json:"message,omitempty"` // for the agent
	By      string `json:"by"`
}

// status returns what an answer makes of a question, if it fits.
func (a Answer) status(q Question) (Status, error) {
	switch {
	case utf8.RuneCountInString(a.Value) > maxAnswer || utf8.RuneCountInString(a.Message) > maxAnswer:
		return "", invalid("an answer or message must be at most %d characters", maxAnswer)
	case q.Type == Select && slices.Contains(q.Options, a.Value):
		return Answered, nil
	case a.Value == "defer":
		return Deferred, nil
	case q.Type == Select:
		return "", invalid("value must be one of the question's options, or defer")
	case q.Type == Input && strings.TrimSpace(a.Value) == "":
		return "", invalid("the answer is empty")
	case q.Type == Input:
		return Answered, nil
	case a.Value == "yes":
		return Approved, nil
	case a.Value == "no":
		return Denied, nil
	}
	return "", invalid("value must be yes, no or defer")
}

// Answer settles a question. The first answer wins.
func (s *Store) Answer(ctx context.Context, id string, a Answer) (q Question, err error) {
	err = s.write(ctx, func(c *change) error {
		if q, err = one(c.ctx, c.tx, s.scanQuestion, selectQuestions+`WHERE id = $1`, lookup(id)); err != nil {
			return err
		}
		if q.Status == Pending && q.ExpiresAt <= c.now {
			q.Status = Expired // as Expire is about to record
		}
		if q.Status != Pending {
			return ErrSettled
		}
		status, err := a.status(q)
		if err != nil {
			return err
		}
		return s.settle(c, &q, status, &a)
	})
	return q, err
}

// Withdraw takes back a machine's own question, and returns it if it was still pending.
func (s *Store) Withdraw(ctx context.Context, machineID, id string) (withdrawn []Question, err error) {
	err = s.write(ctx, func(c *change) error {
		withdrawn, err = s.settleWhere(c, Withdrawn, nil, `id = $1 AND machine_id = $2`, lookup(id), machineID)
		return err
	})
	return withdrawn, err
}

// Expire settles the questions whose time is up, and returns them.
func (s *Store) Expire(ctx context.Context) (expired []Question, err error) {
	due, err := one(ctx, s.reader, column[int], `SELECT COUNT(*) FROM questions WHERE status = 'pending' AND expires_at <= $1`, s.now().UnixMilli())
	if err != nil || due == 0 {
		return nil, err
	}
	err = s.write(ctx, func(c *change) error {
		expired, err = s.settleWhere(c, Expired, nil, `expires_at <= $1 LIMIT 500`, c.now)
		return err
	})
	return expired, err
}

func (s *Store) settleWhere(c *change, status Status, a *Answer, condition string, args ...any) ([]Question, error) {
	list, err := all(c.ctx, c.tx, s.scanQuestion, selectQuestions+`WHERE status = 'pending' AND `+condition, args...)
	for i := 0; err == nil && i < len(list); i++ {
		err = s.settle(c, &list[i], status, a)
	}
	return list, err
}

func (s *Store) settle(c *change, q *Question, status Status, a *Answer) error {
	q.Status, q.Answer, q.SettledAt = status, a, c.now
	err := c.exec(`UPDATE questions SET status = $2, answer = $3, settled_at = $4 WHERE id = $1`, q.ID, string(status), s.sealAnswer(q.ID, a), c.now)
	if err != nil {
		return err
	}
	return c.log(EventSettled, q.ID)
}

func (s *Store) sealAnswer(id string, a *Answer) any {
	if a == nil {
		return nil
	}
	return s.seal("answer "+id, a)
}
