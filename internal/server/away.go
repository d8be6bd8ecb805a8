package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"agentgate/internal/server/store"
)

const longestAway = 30 * 24 * time.Hour

type awaySwitch struct {
	On    *bool   `json:"on"`
	ForMs float64 `json:"forMs"`
}

func (a awaySwitch) length() (time.Duration, error) {
	switch {
	case a.On == nil:
		return 0, badRequest("on must be true or false")
	case a.ForMs < 0 || a.ForMs > float64(longestAway.Milliseconds()):
		return 0, badRequest("forMs is at most 30 days; leave it out for no end")
	}
	return time.Duration(a.ForMs * float64(time.Millisecond)), nil
}

func (s *Server) setAway(w http.ResponseWriter, r *http.Request, c caller) error {
	var body struct {
		awaySwitch
		MachineID string `json:"machineId"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	length, err := body.length()
	if err != nil {
		return err
	}
	if body.MachineID != "" {
		if err := s.machineWithin(r.Context(), c.sees(), body.MachineID); err != nil {
			return err
		}
	}
	if err := s.store.SetAway(r.Context(), body.MachineID, *body.On, length, c.Device); err != nil {
		return err
	}
	s.Log.Info("away", "on", *body.On, "machine", body.MachineID, "device", c.ID)
	return reply(w, object{"on": *body.On})
}

// reportAway lets the page show a switch that was set at the desk. It never turns away on for a hook.
func (s *Server) reportAway(w http.ResponseWriter, r *http.Request, m store.Machine) error {
	var body awaySwitch
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	length, err := body.length()
	if err != nil {
		return err
	}
	return done(w, s.store.ReportAway(r.Context(), m, *body.On, length))
}

func (s *Server) reportRun(w http.ResponseWriter, r *http.Request, m store.Machine) error {
	var body struct {
		Ended bool `json:"ended"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	return done(w, s.store.SetRunEnded(r.Context(), m, r.PathValue("session"), body.Ended))
}

// park rings nobody, unless the question had already left the phone.
func (s *Server) park(ctx context.Context, m store.Machine, id, reason string) (object, error) {
	q, was, err := s.store.Park(ctx, m.ID, id, reason)
	if errors.Is(err, store.ErrNotFound) {
		return object{"cancelled": false}, nil
	}
	if err != nil {
		return nil, err
	}
	parked := q.Status == store.Pending && q.Parked()
	if parked && !was.Parked() {
		s.Log.Info("parked", "question", q.ID, "machine", m.ID)
	}
	if parked && was.Status != store.Pending {
		s.notify(parcel{Question: q}, s.rings)
	}
	return object{"cancelled": parked}, nil
}
