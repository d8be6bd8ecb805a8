package realhosts

import (
	"strings"

	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/testhome"
)

// server is where gate-server listens unless told otherwise.
const server = "http://127.0.0.1:4283"

// A phone is gate-server's page, with a second sign-in through which the test looks and sets things up.
type phone struct {
	*page
	api apitest.Client
}

// connect starts gate-server, logs this machine in, and opens the page.
func (m machine) connect() phone {
	m.t.Helper()
	m.serve(server, "gate-server")
	m.sh("gate-server key create laptop 2>/dev/null | gate login --no-keychain --url " + server)
	const link = "gate-server link 2>/dev/null"
	_, token, _ := strings.Cut(m.sh(link), "#token=")
	api := apitest.Client{URL: server}.SignIn(m.t, token, "test")
	return phone{m.browse(m.sh(link)), api}
}

// approve taps Approve on the one card that waits, until the server has the answer.
func (p phone) approve() {
	p.t.Helper()
	waiting := func() any { return p.api.Must(p.t, "GET", "/api/v1/questions", nil)["total"] }
	p.until("one question waits", func() bool { return waiting() == 1.0 })
	p.until("it is approved", func() bool {
		p.click("main", "Approve")
		return waiting() == 0.0
	})
}

// goAway also has the server end each wait after a second. The hook keeps its whole deadline, which a busy machine needs.
func (p phone) goAway() {
	p.t.Helper()
	policy := p.api.Must(p.t, "GET", "/api/v1/policy", nil)
	policy["defaultTimeoutSeconds"], policy["defaultTimeoutAction"] = 1, "escalate"
	p.api.Must(p.t, "PUT", "/api/v1/policy", policy)
	testhome.Write(p.t, p.home, map[string]string{".config/gate/config.toml": "away = true\n"})
}
