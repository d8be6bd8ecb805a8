package server

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
)

const watchLimit = 25 * time.Second

// killState is what the kill switches mean for one machine.
type killState struct {
	Protocol int      `json:"protocol"`
	Watch    bool     `json:"watch"`
	Version  string   `json:"version"`
	Kill     bool     `json:"kill"`
	Sessions []string `json:"sessions"`
}

func newKillState(kills []store.Kill) killState {
	state := killState{Protocol: wire.Protocol, Watch: true, Sessions: []string{}}
	// A switch that was turned off and on again is a new one, which a machine must confirm anew.
	var set []int64
	for _, kill := range kills {
		set = append(set, kill.Seq, kill.CreatedAt)
		if kill.Session == "" {
			state.Kill = true
		} else {
			state.Sessions = append(state.Sessions, kill.Session)
		}
	}
	state.Version = version(state, set)
	return state
}

// version is a digest, which means the same on every server, after a restart and after a restore.
func version(values ...any) string {
	text, _ := json.Marshal(values) // plain data
	digest := sha256.Sum256(text)
	return hex.EncodeToString(digest[:8])
}

func (s *Server) machinePolicy(w http.ResponseWriter, r *http.Request, _ store.Machine) error {
	policy, err := s.store.Policy(r.Context())
	if err != nil {
		return err
	}
	versioned := struct {
		store.Policy
		Version string `json:"version"`
	}{policy, version(policy)}
	versioned.Override = "" // clients cache this reply, and an override must end at once; mode carries it
	return reply(w, versioned)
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
	kills, err := s.store.Kills(r.Context(), m.ID)
	policy, policyErr := s.store.Policy(r.Context())
	paired, rings, devicesErr := s.store.Listeners(r.Context(), m)
	absences, awayErr := s.store.Absences(r.Context(), m.ID)
	revoked, grantsErr := s.store.RevokedGrants(r.Context(), m.ID)
	if err := errors.Join(err, policyErr, devicesErr, awayErr, grantsErr); err != nil {
		return err
	}
	state := newKillState(kills)
	mode := object{
		"kill": state.Kill || slices.Contains(state.Sessions, session), "override": nil,
		"protocol": state.Protocol, "watch": true, "version": state.Version, "all": state.Kill, "sessions": state.Sessions,
		"paired": paired, "policyVersion": version(policy),
		"away": absences.SetByPerson(m) != nil, "back": absences.CalledBack(m), "revokedGrants": revoked,
		"silent": !rings,
	}
	if policy.Override != "" {
		mode["override"] = object{"mode": policy.Override}
	}
	return reply(w, mode)
}

// watchMode replies once the state differs from the version that the caller has.
// A watcher names a version only once it has stored it, so that confirms its kills.
func (s *Server) watchMode(w http.ResponseWriter, r *http.Request, known string) error {
	wait, err := number(r, "wait", watchLimit.Milliseconds(), 100, watchLimit.Milliseconds())
	if err != nil {
		return err
	}
	var state killState
	err = s.await(r.Context(), modeEvent, time.Duration(wait)*time.Millisecond, func() (bool, error) {
		m, err := s.keyHolder(r) // the key may have been revoked since
		if err != nil {
			return false, err
		}
		kills, err := s.store.Kills(r.Context(), m.ID)
		if state = newKillState(kills); err != nil || state.Version != known {
			return true, err
		}
		return false, s.store.ConfirmKills(r.Context(), m, kills)
	})
	if err != nil {
		return err
	}
	return reply(w, state)
}
