package server

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"agentgate/internal/server/openid"
	"agentgate/internal/server/store"
)

// A federation is a server, a browser, and npm's oidc-provider, which node finds through NODE_PATH.
type federation struct {
	*fixture
	b        *tab
	file     string
	settings object
}

func federate(t *testing.T) federation {
	if testing.Short() {
		t.Skip("starts a real provider")
	}
	if err := exec.Command("node", "-e", `require.resolve("oidc-provider")`).Run(); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
		t.Skip("node cannot find oidc-provider")
	}
	f := federation{fixture: startOn(t, t.TempDir(), "", ""), file: filepath.Join(t.TempDir(), "provider.json"), settings: object{}}
	f.b = openTab(f.fixture)
	f.set("people", object{})
	var complaints lockedBuffer
	node := exec.Command("node", "testdata/provider.cjs", f.file, f.b.origin+callbackPath)
	node.Stderr = &complaints
	output := must(node.StdoutPipe())
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Process.Kill(); _ = node.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if issuer, ok := strings.CutPrefix(lines.Text(), "issuer "); ok {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			f.useProvider(f.b.origin, issuer)
			return f
		}
	}
	t.Fatal("the provider did not start:", complaints.String())
	return f
}

func (f *fixture) useProvider(origin, issuer string) {
	f.URL, f.signIns = must(ParseURL(origin)), newLimiter(0, 1000)
	f.OpenID = openid.Config{
		Issuer: issuer, ClientID: "gate", ClientSecret: "a secret for tests", Scopes: []string{"groups"},
		RoleClaim: "groups", Admins: []string{"gate-admin"}, Approvers: []string{"gate-approver"}, Members: []string{"gate-member"},
	}
	f.provider = openid.New(f.OpenID, origin+callbackPath)
}

func (f federation) set(name string, value any) {
	f.settings[name] = value
	if err := os.WriteFile(f.file, must(json.Marshal(f.settings)), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// logIn starts at a page of the app, in a browser that neither side knows, as someone with these claims.
func (f federation) logIn(page, subject, name string, groups ...string) {
	f.t.Helper()
	f.set("people", object{subject: object{"name": name, "groups": groups}})
	f.b.do(chromedp.Navigate("about:blank"))
	for _, origin := range []string{f.b.origin, f.OpenID.Issuer} {
		must(chromedp.Call(f.b.ctx, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: origin, StorageTypes: "cookies"}))
	}
	f.b.open(page)
	f.b.press("Sign in with localhost")
	f.b.write("[name=login]", subject)
	f.b.write("[name=password]", "any")
	f.b.press("Sign-in", "Continue")
}

// isRefused checks the page's words, and that the browser got no session.
func (f federation) isRefused(words string) {
	f.t.Helper()
	f.b.shows(".lone .problem", words)
	f.b.becomes(`fetch("/api/v1/session").then((reply) => reply.status)`, "401")
}

// again signs in someone whom the provider remembers, so that it replies at once.
func (f federation) again() {
	f.b.eval(`fetch("/api/v1/session", {method: "DELETE"})`)
	f.b.do(chromedp.Navigate("about:blank"))
	f.b.open("/")
	f.b.press("Sign in with localhost")
}

// alter changes the provider's reply on its way to the server.
func (f federation) alter(change func(r *http.Request, query url.Values)) {
	f.b.net.spoil("GET "+callbackPath, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		query := r.URL.Query()
		change(r, query)
		r.URL.RawQuery = query.Encode()
		server.ServeHTTP(w, r)
	})
}

func TestSignInThroughARealProvider(t *testing.T) {
	f := federate(t)
	b := f.b
	b.open("/")
	b.gallery("signin-provider", ".provider")

	t.Log("a new person gets the claim's role, and lands on the page that they asked for")
	f.logIn("/#/devices", "u1", "Ann", "staff", "gate-approver")
	b.shows("[aria-label='This device']", "Ann Signed in as an approver")
	ann := must(f.store.PersonNamed(t.Context(), "Ann"))

	t.Log("the subject is who they are, and the role follows the claim")
	f.logIn("/#/devices", "u1", "Ann Lee", "gate-member")
	b.shows("[aria-label='This device']", "Ann Signed in as a member")
	f.logIn("/#/devices", "u2", "admin", "gate-member")
	b.shows("[aria-label='This device']", "admin (2) Signed in as a member")

	t.Log("without a role nobody gets in, and their other devices are signed out")
	f.logIn("/", "u1", "Ann", "staff")
	f.isRefused("no role in Gate")
	if left := must(f.store.Devices(t.Context(), store.Only(ann.ID))); len(left) > 0 {
		t.Errorf("%v are still signed in", left)
	}

	t.Log("the provider cannot bring back someone who was removed, and an admin can")
	admin := f.signedIn("by a link")
	admin.Must(t, "DELETE", "/api/v1/people/"+ann.ID, nil)
	f.logIn("/", "u1", "Ann", "gate-admin")
	f.isRefused("removed you")
	admin.Must(t, "PATCH", "/api/v1/people/"+ann.ID, object{"role": "member"})
	f.again()
	b.shows(".connection", "Live")
	b.shows("nav", "Team")
}

func TestBadRepliesFromARealProviderSignNobodyIn(t *testing.T) {
	f := federate(t)
	first := make(chan *http.Request, 1)
	f.alter(func(r *http.Request, _ url.Values) { first <- r.Clone(t.Context()) })
	f.logIn("/", "u1", "Ann", "gate-member")
	f.b.shows(".connection", "Live")
	used := <-first

	const stale, unverified = "expired, was already used", "could not be verified"
	const hour = 3_600_000
	for _, c := range []struct {
		name           string
		provider       object
		reply          func(*http.Request, url.Values)
		words, logSays string
	}{
		{name: "a wrong state", reply: func(_ *http.Request, q url.Values) { q.Set("state", "wrong") }, words: stale},
		{name: "another browser's reply", reply: func(r *http.Request, _ url.Values) { r.Header.Del("Cookie") }, words: stale},
		{name: "a wrong code", reply: func(_ *http.Request, q url.Values) { q.Set("code", "wrong") }, words: unverified, logSays: "invalid_grant"},
		{name: "a wrong verifier", reply: misremember("verifier"), words: unverified, logSays: "invalid_grant"},
		{name: "a wrong nonce", reply: misremember("nonce"), words: unverified, logSays: "another sign-in"},
		{name: "a wrong signature", provider: object{"forge": true}, words: unverified, logSays: "signature"},
		{name: "a refusal", reply: func(_ *http.Request, q url.Values) { q.Set("error", "access_denied") }, words: "did not sign you in"},
		{name: "a replayed reply with its cookie", words: stale, reply: func(r *http.Request, q url.Values) {
			r.Header.Set("Cookie", used.Header.Get("Cookie"))
			q.Set("state", used.URL.Query().Get("state"))
			q.Set("code", used.URL.Query().Get("code"))
		}},
		{name: "an expired sign-in", reply: func(*http.Request, url.Values) { f.expireSignIns() }, words: stale},
		{name: "an expired code", provider: object{"skewMs": hour}, words: unverified, logSays: "invalid_grant"},
		{name: "an expired ID token", provider: object{"skewMs": -2 * hour}, words: unverified, logSays: "token is expired"},
		// Last, since the provider then ends what it gave for that code.
		{name: "a replayed code", reply: func(_ *http.Request, q url.Values) { q.Set("code", used.URL.Query().Get("code")) }, words: unverified, logSays: "invalid_grant"},
	} {
		t.Log(c.name)
		f.set("forge", c.provider["forge"])
		f.set("skewMs", c.provider["skewMs"])
		if f.b.net.mend(); c.reply != nil {
			f.alter(c.reply)
		}
		logged := len(f.log.String())
		f.again()
		f.isRefused(c.words)
		contains(t, f.log.String()[logged:], c.logSays)
	}
	if devices := must(f.store.Devices(t.Context(), store.Everyone)); len(devices) > 0 {
		t.Errorf("%v got in", devices)
	}
}

// misremember changes one of the secrets in the browser's cookie.
func misremember(secret string) func(*http.Request, url.Values) {
	return func(r *http.Request, _ url.Values) {
		r.Header.Set("Cookie", strings.Replace(r.Header.Get("Cookie"), secret+"=", secret+"=x", 1))
	}
}

func (f *fixture) expireSignIns() {
	db := must(sql.Open("sqlite", filepath.Join(f.dir, "gate.db")+"?_pragma=busy_timeout(60000)"))
	defer db.Close()
	must(db.Exec(`UPDATE sign_ins SET expires_at = expires_at - $1`, store.SignInLife.Milliseconds()))
}

func TestLinksWorkWhileTheProviderIsDown(t *testing.T) {
	f := startOn(t, t.TempDir(), "", "")
	b := openTab(f)
	b.net.spoil("GET /.well-known/", answer500)
	f.useProvider(b.origin, b.origin)
	b.open("/")
	b.press("Sign in with 127.0.0.1")
	b.sees("could not reach your provider")
	contains(t, f.log.String(), "--oidc-issuer")
	b.write("input", f.token())
	b.eval(`$("form").requestSubmit()`)
	b.shows(".connection", "Live")
}
