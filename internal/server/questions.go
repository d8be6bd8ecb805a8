package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
)

func (s *Server) pending(w http.ResponseWriter, r *http.Request, c caller) error {
	limit, err := number(r, "limit", store.MaxPending, 1, store.MaxPending)
	if err != nil {
		return err
	}
	questions, total, err := s.store.Pending(r.Context(), c.sees(), limit)
	if err != nil {
		return err
	}
	ended, err := s.store.Ended(r.Context(), c.sees(), time.Minute, 100) // second, so that no question falls between the two
	if err != nil {
		return err
	}
	listed := len(questions)
	questions = slices.DeleteFunc(questions, func(q store.Question) bool {
		return slices.ContainsFunc(ended, func(e store.Question) bool { return e.ID == q.ID })
	})
	total -= listed - len(questions)
	return reply(w, object{"questions": c.cards(questions), "total": total, "ended": c.cards(ended), "now": now()})
}

func (s *Server) question(w http.ResponseWriter, r *http.Request, c caller) error {
	q, err := s.questionWithin(r.Context(), c.sees(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return reply(w, c.card(q))
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, c caller) error {
	var body struct {
		Value   string `json:"value"`
		Message string `json:"message"`
		Scope   string `json:"scope"`
		Attempt string `json:"attempt"`
		Defer   *bool  `json:"defer"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	// A phone that locks during the roll call has still given its answer.
	ctx, id := context.WithoutCancel(r.Context()), r.PathValue("id")
	if err := s.mayAnswer(ctx, c, id, body.Value); err != nil {
		return err
	}
	if err := s.rollCall(ctx, id); err != nil {
		return err
	}
	// The roll call can take seconds, in which the person may have lost their role.
	c, err := s.visitor(r.WithContext(ctx))
	if err == nil {
		err = s.mayAnswer(ctx, c, id, body.Value)
	}
	if err != nil {
		return err
	}
	q, err := s.store.Answer(ctx, id, store.Answer{
		Value: body.Value, Message: body.Message, Scope: body.Scope, Attempt: body.Attempt, Defer: body.Defer,
		By: c.Signature(), Person: c.Person.Name, PersonID: c.Person.ID,
	})
	switch {
	case err == nil:
		s.settledBy(c.Device, q)
	case !errors.Is(err, store.ErrSettled):
		return err
	case !q.AnsweredBy(body.Attempt):
		shown := c.card(q)
		return explained{refusal{http.StatusConflict, tooLate(shown.Ending)}, object{"question": shown}}
	}
	return reply(w, c.card(q))
}

func tooLate(ending wire.Ending) string {
	words := ending.String()
	words = strings.ToLower(words[:1]) + words[1:]
	switch ending.Status {
	case store.Expired:
		return "too late: it has " + words
	case store.Withdrawn:
		return "too late: the agent is " + words
	case store.Unheard, store.Told:
		return "it takes no answer: " + words
	default:
		return "too late: it was already " + words
	}
}

// testQuestion takes the same road as a real one, but nothing waits for its answer.
func (s *Server) testQuestion(w http.ResponseWriter, r *http.Request, c caller) error {
	q, err := s.ask(r.Context(), store.Request{
		Machine: store.Machine{Name: "this server", PersonID: c.Person.ID, Person: c.Person.Name},
		Life:    2 * time.Minute,
		Content: store.Content{
			Type: store.Confirm, Question: "Allow this command?", Agent: "Test question", Tool: "Bash",
			Command: "echo 'Hello from Gate'", Context: "This is a test. Nothing runs, whatever you answer.",
		},
	})
	if err != nil {
		return err
	}
	return reply(w, c.card(q))
}
