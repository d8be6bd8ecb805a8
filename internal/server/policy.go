package server

import (
	"cmp"
	"errors"
	"net/http"

	"agentgate/internal/server/preview"
	"agentgate/internal/server/store"
)

// maxTrial is as much of a command as a hook matches against rules.
const maxTrial = 4000

func (s *Server) policy(w http.ResponseWriter, r *http.Request, _ caller) error {
	policy, err := s.store.Policy(r.Context())
	if err != nil {
		return err
	}
	return reply(w, policy)
}

func (s *Server) setPolicy(w http.ResponseWriter, r *http.Request, c caller) error {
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
	s.Log.Info("changed the policy", "revision", policy.Revision, "device", c.ID)
	return reply(w, policy)
}

// checkPolicy describes a policy that is being edited, and tries a call against it. It saves nothing.
func (s *Server) checkPolicy(w http.ResponseWriter, r *http.Request, _ caller) error {
	var body struct {
		Policy  store.Policy `json:"policy"`
		Command string       `json:"command"`
		Tool    string       `json:"tool"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	if len(body.Policy.Rules) > store.MaxRules || len(body.Command) > maxTrial {
		return badRequest("a policy has at most %d rules, and a command to try at most %d bytes", store.MaxRules, maxTrial)
	}
	policy := body.Policy.AsHooksRead()
	result := struct {
		preview.Report
		Problem string         `json:"problem,omitempty"`
		Trial   *preview.Trial `json:"trial,omitempty"`
	}{Report: preview.Describe(policy)}
	if err := body.Policy.Check(); err != nil {
		result.Problem = err.Error()
	}
	if body.Command != "" || body.Tool != "" {
		result.Trial = new(preview.Try(policy, cmp.Or(body.Tool, preview.Shell), body.Command))
	}
	return reply(w, result)
}
