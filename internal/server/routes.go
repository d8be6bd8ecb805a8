package server

import (
	"net/http"

	"agentgate/internal/server/web"
)

// Handler returns every route.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()

	// Anyone.
	mux.Handle("GET /", s.browser(web.Handler()))
	mux.Handle("GET /healthz", s.handle(s.health))
	mux.Handle("POST /api/v1/session", s.browser(s.handle(s.signIn)))
	mux.Handle("POST /api/mcp/login", s.handle(s.startLogin))
	mux.Handle("GET /api/mcp/login", s.handle(s.awaitLogin))

	// An agent can read its machine's key, so nothing here may decide anything.
	mux.Handle("GET /api/mcp/policy", s.machine(s.machinePolicy))
	mux.Handle("GET /api/mcp/mode", s.machine(s.mode))
	mux.Handle("PUT /api/mcp/away", s.machine(s.reportAway))
	mux.Handle("PUT /api/mcp/runs/{session}", s.machine(s.reportRun))
	mux.Handle("PUT "+grantsPath, s.machine(s.reportGrants))
	mcp := s.machine(s.mcp())
	for _, method := range []string{"POST", "GET", "DELETE"} {
		mux.Handle(method+" /api/mcp/mcp", mcp)
	}
	mux.Handle("GET /metrics", s.machine(s.metrics.serve))

	for pattern, route := range s.personRoutes() {
		mux.Handle(pattern, s.person(route))
	}
	return harden(mux)
}

func (s *Server) personRoutes() map[string]personRoute {
	return map[string]personRoute{
		"GET /api/v1/session":                s.session,
		"DELETE /api/v1/session":             s.signOut,
		"GET /api/v1/events":                 s.events,
		"GET /api/v1/questions":              s.pending,
		"GET /api/v1/questions/{id}":         s.question,
		"POST /api/v1/questions/{id}/answer": s.answer,
		"POST /api/v1/questions/test":        s.testQuestion,
		"GET /api/v1/history":                s.history,
		"GET /api/v1/history/days":           s.days,
		"GET /api/v1/agents":                 s.agents,
		"PUT /api/v1/kill":                   s.kill,
		"PUT /api/v1/away":                   s.setAway,
		"GET /api/v1/grants":                 s.grants,
		"DELETE /api/v1/grants/{id}":         s.revokeGrant,
		"GET /api/v1/policy":                 s.policy,
		"PUT /api/v1/policy":                 s.setPolicy,
		"POST /api/v1/policy/check":          s.checkPolicy,
		"POST /api/v1/machines":              s.addMachine,
		"DELETE /api/v1/machines/{id}":       s.revokeMachine,
		"GET /api/v1/logins/{code}":          s.withCode(s.describeLogin),
		"POST /api/v1/logins/{code}":         s.withCode(s.confirmLogin),
		"DELETE /api/v1/logins/{code}":       s.withCode(s.refuseLogin),
		"POST /api/v1/invitations":           s.invite,
		"GET /api/v1/devices":                s.devices,
		"PATCH /api/v1/devices/{id}":         s.renameDevice,
		"DELETE /api/v1/devices/{id}":        s.revokeDevice,
		"PUT /api/v1/push":                   s.subscribe,
		"DELETE /api/v1/push":                s.unsubscribe,
	}
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) error {
	if err := s.store.Health(r.Context()); err != nil {
		return refusal{http.StatusServiceUnavailable, "this server cannot hear its database; its log says why"}
	}
	return reply(w, object{"ok": true})
}
