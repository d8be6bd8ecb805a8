package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"agentgate/internal/server/store"
)

const watchLimit = 25 * time.Second

// killState is what the kill switches mean for one machine.
type killState struct {
	Watch    bool     `json:"watch"`
	Version  string   `json:"version"`
	Kill     bool     `json:"kill"`
	Sessions []string `json:"sessions"`
}

func (s *Server) killState(ctx context.Context, m store.Machine) (killState, error) {
	kills, err := s.store.Kills(ctx, m.ID)
	state := killState{Watch: true, Sessions: []string{}}
	for _, kill := range kills {
		if kill.Session == "" {
			state.Kill = true
		} else {
			state.Sessions = append(state.Sessions, kill.Session)
		}
	}
	// A digest of the state means the same on every server and after a restart.
	digest := sha256.Sum256(fmt.Appendf(nil, "%t %q", state.Kill, state.Sessions))
	state.Version = fmt.Sprintf("%x", digest[:8])
	return state, err
}

func (s *Server) machinePolicy(w http.ResponseWriter, r *http.Request, _ store.Machine) error {
	policy, err := s.store.Policy(r.Context())
	if err != nil {
		return err
	}
	policy.Override = "" // clients cache this reply, and an override must end at once; mode carries it
	return reply(w, policy)
}

func (s *Server) mode(w http.ResponseWriter, r *http.Request, m store.Machine) error {
	query := r.URL.Query()
	if query.Has("watch") {
		return s.watchMode(w, r, query.Get("watch"))
	}
	session := query.Get("session")
	// A run that cannot be listed must still hear of a kill.
	if err := s.store.SawRun(r.Context(), m, session); err != nil {
		s.Log.Warn("cannot list a run", "machine", m.ID, "error", err)
	}
	state, err := s.killState(r.Context(), m)
	policy, policyErr := s.store.Policy(r.Context())
	devices, devicesErr := s.store.Devices(r.Context())
	if err := errors.Join(err, policyErr, devicesErr); err != nil {
		return err
	}
	mode := object{
		"kill": state.Kill || slices.Contains(state.Sessions, session), "override": nil,
		"watch": true, "version": state.Version, "paired": len(devices) > 0,
	}
	if policy.Override != "" {
		mode["override"] = object{"mode": policy.Override}
	}
	return reply(w, mode)
}

// watchMode replies once the state differs from the version that the caller has.
func (s *Server) watchMode(w http.ResponseWriter, r *http.Request, known string) error {
	var state killState
	err := s.await(r.Context(), modeEvent, watchLimit, func() (bool, error) {
		m, err := s.caller(r) // the key may have been revoked since
		if err == nil {
			state, err = s.killState(r.Context(), m)
		}
		return state.Version != known, err
	})
	if err != nil {
		return err
	}
	return reply(w, state)
}
