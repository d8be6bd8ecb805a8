package server

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
)

// statuses holds what each kind of caller gets. Whatever a request names is the owner's, who is a member.
type statuses struct{ nobody, exportToken, machine, otherMember, owner, approver, admin int }

func toAll(status int) statuses {
	return statuses{status, status, status, status, status, status, status}
}

func toMachines(status int) statuses { return statuses{401, 401, status, 401, 401, 401, 401} }

var (
	toPeople            = statuses{401, 401, 401, 200, 200, 200, 200}
	toOwnerAndApprovers = statuses{401, 401, 401, 404, 200, 200, 200}
	toOwnerAndAdmins    = statuses{401, 401, 401, 404, 200, 404, 200}
	toAdmins            = statuses{401, 401, 401, 403, 403, 403, 200}
)

// A routeRow is a request and who may make it. In its path and body, a word of scene.things stands for a new such thing.
type routeRow struct {
	request, body string
	want          statuses
}

var routeRows = []routeRow{
	{"GET /", "", toAll(200)},
	{"GET /healthz", "", toAll(200)},
	{"POST /api/v1/session", `{"token": "wrong"}`, toAll(401)},
	{"GET /api/v1/oidc/start", "", toAll(404)}, // with no provider; provider_test.go has one
	{"GET /api/v1/oidc/callback?state=a&code=b", "", toAll(404)},
	{"POST /api/mcp/login", `{"name": "box"}`, toAll(200)},
	{"GET /api/mcp/login", "", statuses{410, 410, 200, 410, 410, 410, 410}},

	{"GET /api/mcp/policy", "", toMachines(200)},
	{"GET /api/mcp/mode", "", toMachines(200)},
	{"PUT /api/mcp/away", `{"on": false}`, toMachines(200)},
	{"PUT /api/mcp/runs/s", `{"ended": true}`, toMachines(200)},
	{"PUT /api/mcp/grants", `{"grants": []}`, toMachines(200)},
	{"GET /api/mcp/team-policy", "", toMachines(200)},
	{"PUT /api/mcp/status", `{}`, toMachines(200)},
	{"POST /api/mcp/events", `{"events": []}`, toMachines(200)},
	{"POST /api/mcp/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, toMachines(200)},
	{"GET /api/mcp/mcp", "", toMachines(405)},
	{"DELETE /api/mcp/mcp", "", toMachines(405)},
	{"GET /metrics", "", toMachines(200)},

	{"GET /api/v1/session", "", toPeople},
	{"DELETE /api/v1/session", "", toPeople},
	{"GET /api/v1/events", "", toPeople},
	{"GET /api/v1/questions", "", toPeople},
	{"GET /api/v1/questions/$question", "", toOwnerAndApprovers},
	{"POST /api/v1/questions/$question/answer", `{"value": "yes"}`, toOwnerAndApprovers},
	{"POST /api/v1/questions/$needsOther/answer", `{"value": "yes"}`, statuses{401, 401, 401, 404, 403, 200, 200}},
	{"POST /api/v1/questions/$needsOther/answer", `{"value": "no"}`, toOwnerAndApprovers},
	{"POST /api/v1/questions/test", "", toPeople},
	{"GET /api/v1/history", "", toPeople},
	{"GET /api/v1/history/days", "", toPeople},
	{"GET /api/v1/agents", "", toPeople},
	{"PUT /api/v1/kill", `{"on": true, "machineId": "$machine"}`, toOwnerAndApprovers},
	{"PUT /api/v1/kill", `{"on": true, "machineId": "$machine", "session": "s"}`, toOwnerAndApprovers},
	{"PUT /api/v1/kill", `{"on": false, "machineId": "$machine"}`, toOwnerAndApprovers},
	{"PUT /api/v1/away", `{"on": true, "machineId": "$machine"}`, toOwnerAndApprovers},
	{"GET /api/v1/grants", "", toPeople},
	{"DELETE /api/v1/grants/$grant", "", toOwnerAndApprovers},
	{"GET /api/v1/policy", "", toPeople},
	{"POST /api/v1/policy/check", `{"policy": $policy}`, toPeople},
	{"GET /api/v1/team-policy", "", toPeople},
	{"GET /api/v1/fleet", "", toPeople},
	{"POST /api/v1/machines", `{"name": "$name"}`, toPeople},
	{"POST /api/v1/machines?person=$owner", `{"name": "$name"}`, toOwnerAndAdmins},
	{"DELETE /api/v1/machines/$machine", "", toOwnerAndAdmins},
	{"GET /api/v1/logins/$code", "", toPeople},
	{"POST /api/v1/logins/$code", `{}`, toPeople},
	{"DELETE /api/v1/logins/$code", "", toPeople},
	{"POST /api/v1/invitations", "", toPeople},
	{"POST /api/v1/invitations?person=$owner", "", toOwnerAndAdmins},
	{"GET /api/v1/devices", "", toPeople},
	{"PATCH /api/v1/devices/$device", `{"name": "tablet"}`, toOwnerAndAdmins},
	{"DELETE /api/v1/devices/$device", "", toOwnerAndAdmins},
	{"PUT /api/v1/push", `$subscription`, toPeople},
	{"DELETE /api/v1/push", "", toPeople},

	{"PUT /api/v1/policy", `$policy`, toAdmins},
	{"GET /api/v1/people", "", toAdmins},
	{"POST /api/v1/people", `{"name": "$name", "role": "admin"}`, toAdmins},
	{"PATCH /api/v1/people/$person", `{"role": "admin"}`, toAdmins},
	{"PATCH /api/v1/people/$owner", `{"role": "member"}`, toAdmins},
	{"DELETE /api/v1/people/$person", "", toAdmins},

	{"PUT /api/v1/team-policy", `{"toml": "", "revision": 1}`, toAdmins},
	{"POST /api/v1/team-policy/check", `{"toml": ""}`, toAdmins},
	{"GET /api/v1/team-policy/revisions", "", toAdmins},
	{"GET /api/v1/team-policy/revisions/1", "", toAdmins},
	{"GET /api/v1/audit/tokens", "", toAdmins},
	{"POST /api/v1/audit/tokens", `{"name": "$name"}`, toAdmins},
	{"DELETE /api/v1/audit/tokens/$token", "", toAdmins},
	{"GET /api/v1/audit", "", statuses{401, 200, 401, 403, 403, 403, 200}},
}

// A scene is a team in which Ann is the owner.
type scene struct{ team }

func (s scene) things() map[string]func() string {
	t, ctx, owner := s.t, s.t.Context(), s.ann
	name := func() string { return must(s.store.Invite(ctx, owner.ID)) } // any word that is new
	return map[string]func() string{
		"$name":       name,
		"$owner":      func() string { return owner.ID },
		"$person":     func() string { return must(s.store.AddPerson(ctx, name(), store.Member)).ID },
		"$question":   func() string { return owner.laptop.Ask(t, "s", "rm a") },
		"$needsOther": func() string { return owner.askOther(t, "rm a") },
		"$device":     func() string { return deviceID(t, s.newDevice(owner)) },
		"$machine": func() string {
			m, _, err := s.store.AddMachine(ctx, owner.ID, name())
			return must(m, err).ID
		},
		"$token": func() string {
			_, id := newCollector(t, s.admin.Client, name())
			return id
		},
		"$code": func() string {
			code, _, err := s.store.StartLogin(ctx, "box", "192.0.2.1")
			return must(code, err)
		},
		"$grant": func() string {
			id := name()
			owner.laptop.Must(t, "PUT", grantsPath, object{"grants": []object{{"id": id}}})
			return id
		},
		"$policy":       func() string { return string(must(json.Marshal(must(s.store.Policy(ctx))))) },
		"$subscription": func() string { return string(must(json.Marshal(s.endpoint.subscription("https://push.example/a")))) },
	}
}

func (s scene) newDevice(c colleague) apitest.Client {
	return s.anyone.SignIn(s.t, must(s.store.Invite(s.t.Context(), c.ID)), "phone")
}

func (s scene) request(row routeRow, c apitest.Client) *http.Request {
	text := row.request + " " + row.body
	for word, thing := range s.things() {
		if strings.Contains(text, word) {
			text = strings.ReplaceAll(text, word, thing())
		}
	}
	parts := strings.SplitN(text, " ", 3)
	r := must(http.NewRequestWithContext(s.t.Context(), parts[0], c.URL+parts[1], bytes.NewReader([]byte(parts[2]))))
	r.Header = c.With("Content-Type", "application/json").With("Accept", "application/json, text/event-stream").Header
	return r
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	s := scene{startTeam(t)}
	s.signIns = newLimiter(0, 1e6)
	token, _ := newCollector(t, s.admin.Client, "siem")
	saveTeamPolicy(t, s.admin.Client, "report = true")
	for _, row := range routeRows {
		try := func(c apitest.Client) int {
			response := must(http.DefaultClient.Do(s.request(row, c))) //nolint:bodyclose // the linter cannot see through must
			defer response.Body.Close()
			return response.StatusCode
		}
		as := func(c colleague) int {
			if row.request == "DELETE /api/v1/session" {
				return try(s.newDevice(c))
			}
			return try(c.Client)
		}
		if got := (statuses{try(s.anyone), try(token), try(s.ann.laptop), as(s.bob), as(s.ann), as(s.approver), as(s.admin)}); got != row.want {
			t.Errorf("%s %s:\n got %+v\nwant %+v", row.request, row.body, got, row.want)
		}
	}
}

func TestEveryRouteHasARow(t *testing.T) {
	mux, untried := http.NewServeMux(), start(t).routes()
	for pattern, route := range untried {
		mux.Handle(pattern, route.handler)
	}
	for _, row := range routeRows {
		method, path, _ := strings.Cut(row.request, " ")
		_, pattern := mux.Handler(must(http.NewRequest(method, path, nil)))
		delete(untried, pattern)
	}
	if len(untried) > 0 {
		t.Errorf("add a row to routeRows for each of %q", slices.Sorted(maps.Keys(untried)))
	}
}
