package server

import (
	"net/http"

	"agentgate/internal/server/web"
	"agentgate/internal/sys/wire"
)

// Handler returns every route.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, route := range s.routes() {
		mux.Handle(pattern, route.handler)
	}
	return harden(mux)
}

// routes says whom each route admits, by the guards of access.go.
func (s *Server) routes() map[string]guarded {
	mcp := s.machine(s.mcp())
	return map[string]guarded{
		"GET /":                public(s.browser(web.Handler())),
		"GET /healthz":         public(s.handle(s.health)),
		"POST /api/v1/session": public(s.browser(s.handle(s.signIn))),
		"GET " + providerPath:  public(s.viaProvider(s.goToProvider)),
		"GET " + callbackPath:  public(s.viaProvider(s.backFromProvider)),
		"POST /api/mcp/login":  public(s.handle(s.startLogin)),
		"GET /api/mcp/login":   public(s.handle(s.awaitLogin)),

		// An agent can read its machine's key, so nothing here may decide anything.
		"GET /api/mcp/policy":         s.machine(s.machinePolicy),
		"GET /api/mcp/mode":           s.machine(s.mode),
		"PUT /api/mcp/away":           s.machine(s.reportAway),
		"PUT /api/mcp/runs/{session}": s.machine(s.reportRun),
		"PUT " + grantsPath:           s.machine(s.reportGrants),
		"GET " + wire.TeamPolicyPath:  s.machine(s.machineTeamPolicy),
		"PUT " + wire.StatusPath:      s.machine(s.reportStatus),
		"POST " + wire.EventsPath:     s.machine(s.reportEvents),
		"POST /api/mcp/mcp":           mcp,
		"GET /api/mcp/mcp":            mcp,
		"DELETE /api/mcp/mcp":         mcp,
		"GET /metrics":                s.machine(s.metrics.serve),

		"GET /api/v1/session":                s.member(s.session),
		"DELETE /api/v1/session":             s.member(s.signOut),
		"GET /api/v1/events":                 s.member(s.events),
		"GET /api/v1/questions":              s.member(s.pending),
		"GET /api/v1/questions/{id}":         s.member(s.question),
		"POST /api/v1/questions/{id}/answer": s.member(s.answer),
		"POST /api/v1/questions/test":        s.member(s.testQuestion),
		"GET /api/v1/history":                s.member(s.history),
		"GET /api/v1/history/days":           s.member(s.days),
		"GET /api/v1/agents":                 s.member(s.agents),
		"PUT /api/v1/kill":                   s.member(s.kill),
		"PUT /api/v1/away":                   s.member(s.setAway),
		"GET /api/v1/grants":                 s.member(s.grants),
		"DELETE /api/v1/grants/{id}":         s.member(s.revokeGrant),
		"GET /api/v1/policy":                 s.member(s.policy),
		"POST /api/v1/policy/check":          s.member(s.checkPolicy),
		"GET /api/v1/team-policy":            s.member(s.teamPolicy),
		"GET /api/v1/fleet":                  s.member(s.fleet),
		"POST /api/v1/machines":              s.member(s.addMachine),
		"DELETE /api/v1/machines/{id}":       s.member(s.revokeMachine),
		"GET /api/v1/logins/{code}":          s.member(s.withCode(s.describeLogin)),
		"POST /api/v1/logins/{code}":         s.member(s.withCode(s.confirmLogin)),
		"DELETE /api/v1/logins/{code}":       s.member(s.withCode(s.refuseLogin)),
		"POST /api/v1/invitations":           s.member(s.invite),
		"GET /api/v1/devices":                s.member(s.devices),
		"PATCH /api/v1/devices/{id}":         s.member(s.renameDevice),
		"DELETE /api/v1/devices/{id}":        s.member(s.revokeDevice),
		"PUT /api/v1/push":                   s.member(s.subscribe),
		"DELETE /api/v1/push":                s.member(s.unsubscribe),

		"PUT /api/v1/policy":         s.admin(s.setPolicy),
		"GET /api/v1/people":         s.admin(s.people),
		"POST /api/v1/people":        s.admin(s.addPerson),
		"PATCH /api/v1/people/{id}":  s.admin(s.changePerson),
		"DELETE /api/v1/people/{id}": s.admin(s.removePerson),

		"PUT /api/v1/team-policy":                      s.admin(s.setTeamPolicy),
		"POST /api/v1/team-policy/check":               s.admin(s.checkTeamPolicy),
		"GET /api/v1/team-policy/revisions":            s.admin(s.revisions),
		"GET /api/v1/team-policy/revisions/{revision}": s.admin(s.revision),
		"GET /api/v1/audit/tokens":                     s.admin(s.tokens),
		"POST /api/v1/audit/tokens":                    s.admin(s.addToken),
		"DELETE /api/v1/audit/tokens/{id}":             s.admin(s.revokeToken),
		"GET /api/v1/audit":                            s.collector(s.export),
	}
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) error {
	if err := s.store.Health(r.Context()); err != nil {
		return refusal{http.StatusServiceUnavailable, "this server cannot hear its database; its log says why"}
	}
	return reply(w, object{"ok": true})
}
