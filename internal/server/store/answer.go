package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"agentgate/internal/sys/wire"
)

// ErrSettled is returned, with the question, to whoever comes second or too late.
var ErrSettled = errors.New("the question is already settled")

const (
	maxAnswer  = 2000
	deferValue = "defer"
)

// An Answer is what a person said. It is encrypted at rest.
type Answer struct {
	Value    string `json:"value"`
	Message  string `json:"message,omitempty"` // for the agent
	By       string `json:"by"`
	Person   string `json:"person,omitempty"` // who gave it
	PersonID string `json:"personId,omitempty"`
	Attempt  string `json:"attempt,omitempty"` // the same across retries of one tap
	// Scope and Words are those of the Offer that was chosen, if any.
	Scope string `json:"scope,omitempty"`
	Words string `json:"words,omitempty"`
	// Defer says whether the question is left to the desk. If it is nil, the value "defer" says so.
	Defer *bool `json:"-"`
}

func (a Answer) defers(q Question) bool {
	if a.Defer != nil {
		return *a.Defer
	}
	return a.Value == deferValue && !slices.Contains(q.Options, deferValue)
}

// status returns what an answer makes of a question, if it fits.
func (a Answer) status(q Question) (Status, error) {
	switch {
	case utf8.RuneCountInString(a.Value) > maxAnswer || utf8.RuneCountInString(a.Message) > maxAnswer:
		return "", invalid("an answer or message must be at most %d characters", maxAnswer)
	case !plain(a.Attempt, maxName):
		return "", invalid("attempt must be at most %d printable characters", maxName)
	case a.defers(q) && q.Parked():
		return "", invalid("a parked question cannot be left to the desk, since nothing waits there")
	case a.defers(q) && q.NeedsOther:
		return "", invalid("this needs a yes from someone other than the machine's owner, so it cannot be left to the desk")
	case a.defers(q):
		return Deferred, nil
	case q.Type == Select && slices.Contains(q.Options, a.Value):
		return Answered, nil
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

// scoped takes only a scope that the question offered, and records its words.
func (a Answer) scoped(q Question, status Status) (Answer, error) {
	if a.Scope == "" || a.Scope == "once" {
		a.Scope, a.Words = "", ""
		return a, nil
	}
	i := slices.IndexFunc(q.Offers, func(o Offer) bool { return o.Scope == a.Scope })
	if i < 0 || status != Approved {
		return a, invalid("scope must be once, or with a yes one of the question's scopes")
	}
	a.Words = q.Offers[i].Words
	return a, nil
}

// Answer settles a question. The first answer wins.
func (s *Store) Answer(ctx context.Context, id string, a Answer) (q Question, err error) {
	err = s.write(ctx, func(c *change) error {
		if q, err = one(c.ctx, c.tx, s.scanQuestion, selectQuestions+`WHERE id = $1`, lookup(id)); err != nil {
			return err
		}
		if q.expireBy(c.now); q.Status != Pending {
			return ErrSettled
		}
		status, err := a.status(q)
		if err != nil {
			return err
		}
		if a, err = a.scoped(q, status); err != nil {
			return err
		}
		if status == Deferred {
			a.Value = deferValue // whatever came with it, such as a yes, must not reach the hook
		}
		return s.settle(c, &q, wire.Ending{Status: status, Cause: wire.ByPerson, By: a.By}, &a)
	})
	return q, err
}

// AnsweredBy reports whether the question's answer came from that attempt.
func (q Question) AnsweredBy(attempt string) bool {
	return attempt != "" && q.Answer != nil && q.Answer.Attempt == attempt
}

// AnsweredByOther reports whether the answer came from someone other than the machine's owner.
func (q Question) AnsweredByOther() bool {
	return q.Answer != nil && q.Answer.PersonID != "" && q.Answer.PersonID != q.PersonID
}

// AnyAnswered reports whether a person has answered any question within reach.
func (s *Store) AnyAnswered(ctx context.Context, reach Reach) (bool, error) {
	found, err := all(ctx, s.reader, column[string],
		`SELECT id FROM questions WHERE status IN ('approved', 'denied', 'deferred', 'answered') AND answer IS NOT NULL AND`+reach.where("person_id", 1)+`LIMIT 1`, string(reach))
	return len(found) > 0, err
}

func (s *Store) sealAnswer(q Question) any {
	if q.Answer == nil {
		return nil
	}
	return s.seal("answer "+q.ID, q.Answer)
}
