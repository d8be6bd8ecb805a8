package server

import (
	"errors"
	"net/http"

	"agentgate/internal/server/store"
)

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
	if errors.Is(err, store.ErrStale) { // a page whose reply was lost can see that its save counted
		if policy, err = s.store.Policy(r.Context()); err == nil {
			err = explained{refusal{http.StatusConflict, store.ErrStale.Error()}, object{"policy": policy}}
		}
	}
	if err != nil {
		return err
	}
	s.Log.Info("changed the policy", "revision", policy.Revision, "device", d.ID)
	return reply(w, policy)
}
