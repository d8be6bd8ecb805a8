package server

import (
	"errors"
	"net/http"

	"agentgate/internal/server/store"
	"agentgate/redact"
)

func (s *Server) agents(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	machines, machinesErr := s.store.Machines(r.Context())
	runs, runsErr := s.store.Runs(r.Context())
	kills, killsErr := s.store.Kills(r.Context(), "")
	if err := errors.Join(machinesErr, runsErr, killsErr); err != nil {
		return err
	}
	for i := range runs {
		runs[i].Agent = redact.Visible(runs[i].Agent)
	}
	return reply(w, object{"machines": machines, "runs": runs, "kills": kills})
}

func (s *Server) kill(w http.ResponseWriter, r *http.Request, d store.Device) error {
	var body struct {
		store.Scope
		On *bool `json:"on"`
	}
	err := readJSON(w, r, &body)
	var stopped []store.Question
	switch {
	case err != nil:
	case body.On == nil:
		err = badRequest("on must be true or false")
	case *body.On:
		stopped, err = s.store.Kill(r.Context(), body.Scope, d.Name)
	default:
		err = s.store.Resume(r.Context(), body.Scope)
	}
	if err != nil {
		return err
	}
	s.Log.Info("kill switch", "on", *body.On, "machine", body.MachineID, "oneRun", body.Session != "", "device", d.ID)
	s.settled(stopped...)
	return reply(w, object{"on": *body.On})
}

func (s *Server) policy(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	policy, err := s.store.Policy(r.Context())
	if err != nil {
		return err
	}
	return reply(w, policy)
}

func (s *Server) setPolicy(w http.ResponseWriter, r *http.Request, d store.Device) error {
	var policy store.Policy
	if err := readJSON(w, r, &policy); err != nil {
		return err
	}
	policy, err := s.store.SetPolicy(r.Context(), policy)
	if err != nil {
		return err
	}
	s.Log.Info("changed the policy", "revision", policy.Revision, "device", d.ID)
	return reply(w, policy)
}
