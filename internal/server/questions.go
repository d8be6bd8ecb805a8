package server

import (
	"errors"
	"math"
	"net/http"
	"time"

	"agentgate/internal/server/store"
)

func (s *Server) pending(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	limit, err := number(r, "limit", store.MaxPending, 1, store.MaxPending)
	if err != nil {
		return err
	}
	questions, total, err := s.store.Pending(r.Context(), limit)
	if err != nil {
		return err
	}
	// A page counts down by the server's clock, not its own.
	return reply(w, object{"questions": newCards(questions), "total": total, "now": time.Now().UnixMilli()})
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, d store.Device) error {
	var body struct {
		Value   string `json:"value"`
		Message string `json:"message"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	q, err := s.store.Answer(r.Context(), r.PathValue("id"), store.Answer{Value: body.Value, Message: body.Message, By: d.Name})
	if errors.Is(err, store.ErrSettled) {
		reason := "too late: it was already " + string(q.Status)
		if q.Answer != nil {
			reason += " by " + q.Answer.By
		}
		return refusal{http.StatusConflict, reason}
	}
	if err != nil {
		return err
	}
	s.settled(q)
	return reply(w, newCard(q))
}

// testQuestion takes the same road as a real one, but nothing waits for its answer.
func (s *Server) testQuestion(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	q, err := s.ask(r.Context(), store.Request{
		Machine: store.Machine{Name: "this server"},
		Life:    2 * time.Minute,
		Content: store.Content{
			Type: store.Confirm, Question: "Allow this command?", Agent: "Test question", Tool: "Bash",
			Command: "echo 'Hello from Gate'", Context: "This is a test. Nothing runs, whatever you answer.",
		},
	})
	if err != nil {
		return err
	}
	return reply(w, newCard(q))
}

func (s *Server) history(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	limit, limitErr := number(r, "limit", 50, 1, 200)
	before, beforeErr := number(r, "before", 0, 0, math.MaxInt)
	if err := errors.Join(limitErr, beforeErr); err != nil {
		return err
	}
	query := r.URL.Query()
	if len(query.Get("q")) > maxLabel {
		return badRequest("q is at most %d bytes", maxLabel)
	}
	page, next, err := s.store.History(r.Context(),
		store.Search{Text: query.Get("q"), Status: store.Status(query.Get("status")), Before: int64(before), Limit: limit})
	if err != nil {
		return err
	}
	return reply(w, object{"questions": newCards(page), "next": next})
}

func (s *Server) days(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	count, countErr := number(r, "count", 14, 1, 366)
	offset, offsetErr := number(r, "offset", 0, -24*60, 24*60)
	if err := errors.Join(countErr, offsetErr); err != nil {
		return err
	}
	days, err := s.store.Days(r.Context(), count, time.Duration(offset)*time.Minute)
	if err != nil {
		return err
	}
	return reply(w, object{"days": days})
}
