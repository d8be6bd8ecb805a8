package server

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
)

const watchLimit = 25 * time.Second

// A watchedState is what a machine's watcher keeps in step: the kills that reach it, and the team's policy.
type watchedState struct {
	Protocol   int      `json:"protocol"`
	Watch      bool     `json:"watch"`
	Version    string   `json:"version"`
	Kill       bool     `json:"kill"`
	Sessions   []string `json:"sessions"`
	TeamPolicy string   `json:"teamPolicy"` // its tag
}

func newWatchedState(kills []store.Kill, teamPolicy string) watchedState {
	state := watchedState{Protocol: wire.Protocol, Watch: true, Sessions: []string{}, TeamPolicy: teamPolicy}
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
		return s.watchMode(w, r, m)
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
	teamPolicy, teamErr := s.store.TeamPolicyTag(r.Context())
	if err := errors.Join(err, teamErr, policyErr, devicesErr, awayErr, grantsErr); err != nil {
		return err
	}
	state := newWatchedState(kills, teamPolicy)
	mode := object{
		"kill": state.Kill || slices.Contains(state.Sessions, session), "override": nil,
		"protocol": state.Protocol, "watch": true, "version": state.Version, "all": state.Kill, "sessions": state.Sessions,
		"local": !phoneReady(s.URL), "paired": paired, "policyVersion": version(policy), wire.TeamPolicyTag: teamPolicy,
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
func (s *Server) watchMode(w http.ResponseWriter, r *http.Request, m store.Machine) error {
	wait, err := number(r, "wait", watchLimit.Milliseconds(), 100, watchLimit.Milliseconds())
	if err != nil {
		return err
	}
	query := r.URL.Query()
	var state watchedState
	woken := false
	err = s.await(r.Context(), []string{modeEvent, machineTopic(m.ID)}, time.Duration(wait)*time.Millisecond, func() (bool, error) {
		var err error
		if woken { // perhaps by the revocation of its key
			if m, err = s.keyHolder(r); err != nil {
				return false, err
			}
		}
		woken = true
		kills, killsErr := s.store.Kills(r.Context(), m.ID)
		teamPolicy, teamErr := s.store.TeamPolicyTag(r.Context())
		state = newWatchedState(kills, teamPolicy)
		if err := errors.Join(killsErr, teamErr); err != nil || state.Version != query.Get("watch") {
			return true, err
		}
		if holding, isNews := m.Holds(kills, heldTeamPolicy(query, teamPolicy)); isNews {
			err = s.confirmed.add(r.Context(), holding)
		}
		return false, err
	})
	if err != nil {
		return err
	}
	return reply(w, state)
}

// heldTeamPolicy returns the tag that a watcher names. One that names none falls short only while there is a policy.
func heldTeamPolicy(query url.Values, current string) string {
	if !query.Has(wire.TeamPolicyTag) && current != "" {
		return store.TooOld
	}
	return query.Get(wire.TeamPolicyTag)
}
