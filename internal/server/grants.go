package server

import (
	"net/http"

	"agentgate/internal/server/store"
	"agentgate/redact"
)

const (
	grantsPath    = "/api/mcp/grants"
	maxGrants     = 2000
	maxGrantsBody = 2 << 20
)

func (s *Server) reportGrants(w http.ResponseWriter, r *http.Request, m store.Machine) error {
	var body struct {
		Grants []store.Grant `json:"grants"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	if len(body.Grants) > maxGrants {
		return badRequest("a machine lists at most %d grants", maxGrants)
	}
	for i := range body.Grants {
		g := &body.Grants[i]
		if over(maxLabel, g.Words, g.Project, g.Run, g.By) {
			return badRequest("grant %d: its words, project, run and by are each at most %d characters", i+1, maxLabel)
		}
		g.Words, g.Project = redact.String(g.Words), redact.String(g.Project)
	}
	return done(w, s.store.SetGrants(r.Context(), m, body.Grants))
}

func (s *Server) grants(w http.ResponseWriter, r *http.Request, c caller) error {
	grants, err := s.store.Grants(r.Context(), c.sees())
	if err != nil {
		return err
	}
	for i := range grants {
		g := &grants[i]
		g.Words, g.Project, g.Run, g.By = redact.Visible(g.Words), redact.Visible(g.Project), redact.Visible(g.Run), redact.Visible(g.By)
	}
	return reply(w, object{"grants": grants, "now": now()})
}

func (s *Server) revokeGrant(w http.ResponseWriter, r *http.Request, c caller) error {
	if err := s.store.RevokeGrant(r.Context(), c.sees(), r.URL.Query().Get("machine"), r.PathValue("id")); err != nil {
		return err
	}
	s.Log.Info("revoked a grant", "device", c.ID)
	return reply(w, object{})
}
