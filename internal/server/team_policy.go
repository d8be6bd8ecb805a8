package server

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"

	"agentgate/internal/config"
	"agentgate/internal/server/preview"
	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
	"agentgate/redact"
)

func (s *Server) machineTeamPolicy(w http.ResponseWriter, r *http.Request, _ store.Machine) error {
	policy, err := s.store.TeamPolicy(r.Context())
	if err != nil {
		return err
	}
	return reply(w, policy.TeamPolicy)
}

func (s *Server) teamPolicy(w http.ResponseWriter, r *http.Request, _ caller) error {
	policy, err := s.store.TeamPolicy(r.Context())
	if err != nil {
		return err
	}
	return reply(w, policy)
}

func (s *Server) setTeamPolicy(w http.ResponseWriter, r *http.Request, c caller) error {
	var body struct {
		store.TeamPolicy         // so that what GET gave can be edited and sent back
		TOML             *string `json:"toml"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	if body.TOML == nil { // or a slip would lift the whole policy
		return badRequest(`toml is required; "" removes the policy`)
	}
	team, err := config.ParseTeam(*body.TOML)
	if err != nil {
		return explained{refusal{http.StatusBadRequest, redact.Visible(err.Error())}, faultyLine(err)}
	}
	policy, err := s.store.SetTeamPolicy(r.Context(), wire.TeamPolicy{Revision: body.Revision, TOML: *body.TOML}, team.Report)
	if errors.Is(err, store.ErrStale) {
		if policy, err = s.store.TeamPolicy(r.Context()); err == nil {
			err = explained{refusal{http.StatusConflict, store.ErrStale.Error()}, object{"policy": policy}}
		}
	}
	if err != nil {
		return err
	}
	s.Log.Info("changed the team's policy", "revision", policy.Revision, "device", c.ID)
	return reply(w, policy)
}

// faultyLine gives the line that an error of ParseTeam begins with, if any, as a field of a reply.
func faultyLine(err error) object {
	var line int
	if _, err := fmt.Sscanf(err.Error(), "line %d:", &line); err != nil {
		return object{}
	}
	return object{"line": line}
}

// checkTeamPolicy validates a draft, and tries a command against it. It saves nothing.
func (s *Server) checkTeamPolicy(w http.ResponseWriter, r *http.Request, _ caller) error {
	var body struct {
		TOML    string `json:"toml"`
		Command string `json:"command"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	if len(body.Command) > maxTrial {
		return badRequest("a command to try is at most %d bytes", maxTrial)
	}
	team, err := config.ParseTeam(body.TOML)
	if err != nil {
		result := faultyLine(err)
		result["problem"] = redact.Visible(err.Error())
		return reply(w, result)
	}
	result := object{"report": team.Report}
	if body.Command != "" {
		result["trial"] = preview.Judge(r.Context(), team, body.Command)
	}
	return reply(w, result)
}

func (s *Server) revisions(w http.ResponseWriter, r *http.Request, _ caller) error {
	limit, err := number(r, "limit", 100, 1, math.MaxInt32)
	if err != nil {
		return err
	}
	revisions, err := s.store.Revisions(r.Context(), limit)
	if err != nil {
		return err
	}
	return reply(w, object{"revisions": revisions})
}

func (s *Server) revision(w http.ResponseWriter, r *http.Request, _ caller) error {
	revision, err := strconv.ParseInt(r.PathValue("revision"), 10, 64)
	if err != nil {
		return store.ErrNotFound
	}
	policy, err := s.store.TeamPolicyAt(r.Context(), revision)
	if err != nil {
		return err
	}
	return reply(w, policy)
}
