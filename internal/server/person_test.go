package server

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
	"agentgate/redact"
)

func TestSignIn(t *testing.T) {
	f := start(t)
	token := f.token()
	reply := must(f.anyone.Try("POST", "/api/v1/session", object{"token": token}))
	cookie := must(http.ParseSetCookie(reply.Header.Get("Set-Cookie")))
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(fmt.Sprint(reply.Body), cookie.Value) {
		t.Errorf("got cookie %v and body %v", cookie, reply.Body)
	}
	f.anyone.Want(t, 401, "POST", "/api/v1/session", object{"token": token})

	old := f.anyone.With("Cookie", "gate="+cookie.Value)
	old.Must(t, "DELETE", "/api/v1/session", nil)
	old.Want(t, 401, "GET", "/api/v1/session", nil)
}

func TestSignInIsRateLimited(t *testing.T) {
	f := start(t)
	f.signIns = newLimiter(0, 2)
	for _, status := range []int{401, 401, 429} {
		f.anyone.Want(t, status, "POST", "/api/v1/session", object{"token": "wrong"})
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	for _, header := range [][2]string{
		{"Origin", "https://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1"},
		{"Sec-Fetch-Site", "same-site"}, {"Host", "rebound.example"}, {"Host", "localhost.example"},
	} {
		phone.With(header[0], header[1]).Want(t, 403, "PUT", "/api/v1/kill", object{"on": true})
		f.anyone.With(header[0], header[1]).Want(t, 403, "POST", "/api/v1/session", object{"token": f.token()})
	}
	phone.With("Host", "rebound.example").Want(t, 403, "GET", "/api/v1/questions", nil)
	phone.With("Origin", f.anyone.URL).Must(t, "PUT", "/api/v1/kill", object{"on": true})
}

func TestBehindAProxy(t *testing.T) {
	f := startOn(t, t.TempDir(), "", "https://Gate.example.com:443/")
	browser := f.anyone.With("Origin", "https://gate.example.com")
	for _, proxied := range []apitest.Client{browser.With("Host", "gate.example.com"), browser.With("X-Forwarded-Proto", "https")} {
		phone := proxied.SignIn(t, f.token(), "phone")
		if cookie := phone.Header.Get("Cookie"); !strings.HasPrefix(cookie, "__Host-") {
			t.Errorf("got cookie %.12s", cookie)
		}
		if link := phone.Must(t, "POST", "/api/v1/invitations", nil)["link"].(string); !strings.HasPrefix(link, "https://gate.example.com/#token=") {
			t.Errorf("got link %s", link)
		}
	}
}

func TestAppIsServedUnderAStrictPolicy(t *testing.T) {
	f := start(t)
	for path, kind := range map[string]string{"/": "text/html", "/js/main.js": "text/javascript", "/manifest.webmanifest": "application/manifest+json"} {
		reply := must(f.anyone.Try("GET", path, nil))
		policy := reply.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(reply.Header.Get("Content-Type"), kind) || !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: %v", path, reply.Header)
		}
		f.anyone.With("If-None-Match", reply.Header.Get("ETag")).Want(t, 304, "GET", path, nil)
	}
	f.anyone.Want(t, 404, "GET", "/js/", nil)
	f.anyone.Must(t, "GET", "/healthz", nil)
}

func TestOnlyIconsAreCachedUnchecked(t *testing.T) {
	f := start(t)
	for path, want := range map[string]string{"/": "no-cache", "/worker.js": "no-cache", "/icons/badge.png": "max-age=2592000"} {
		if got := must(f.anyone.Try("GET", path, nil)).Header.Get("Cache-Control"); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func get(t *testing.T, c apitest.Client, path string) io.Reader {
	req := must(http.NewRequestWithContext(t.Context(), http.MethodGet, c.URL+path, nil))
	req.Header = c.Header
	resp := must((&http.Client{Timeout: 30 * time.Second}).Do(req)) //nolint:bodyclose // closed when the test ends
	t.Cleanup(func() { _ = resp.Body.Close() })
	return resp.Body
}

func TestEventsResumeAndEndWithTheDevice(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	f.machine.Must(t, "GET", "/api/mcp/mode", nil)
	cursor := must(f.store.Cursor(t.Context()))
	id := f.machine.Ask(t, "s", "rm a")
	var stream *bufio.Scanner
	expect := func(cursor int64, kind, subject string) {
		t.Helper()
		for stream.Scan() && !strings.HasPrefix(stream.Text(), "data: ") {
			continue
		}
		if want := fmt.Sprintf(`data: {"cursor":%d,"kind":%q,"subject":%q}`, cursor, kind, subject); stream.Text() != want {
			t.Fatalf("got %s, want %s", stream.Text(), want)
		}
	}
	stream = bufio.NewScanner(get(t, phone, "/api/v1/events?after=999"))
	expect(cursor+1, reset, "")
	stream = bufio.NewScanner(get(t, phone.With("Last-Event-ID", fmt.Sprint(cursor)), "/api/v1/events"))
	expect(cursor+1, store.EventAsked, id)
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "defer"})
	expect(cursor+2, store.EventSettled, id)

	phone.Must(t, "DELETE", "/api/v1/session", nil)
	for stream.Scan() {
		continue
	}
	if stream.Err() != nil {
		t.Errorf("the stream of a device that signed out did not end: %v", stream.Err())
	}
}

func TestLogsAndMetricsHoldNoCommandOrCredential(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	phone.Must(t, "POST", apitest.AnswerPath(f.machine.Ask(t, "s", "rm quarterly-report")), object{"value": "no", "message": "keep that file"})
	phone.Must(t, "GET", "/api/v1/history?q=quarterly-report", nil)
	output := string(must(io.ReadAll(get(t, f.machine, "/metrics")))) + f.log.String()
	for text, want := range map[string]bool{
		`gate_questions_settled_total{status="denied"} 1`: true, "gate_answer_seconds_count 1": true, `"msg":"settled"`: true,
		"quarterly-report": false, "keep that file": false, f.key[len(f.key)-48:]: false, phone.Header.Get("Cookie")[len("gate="):]: false,
	} {
		if strings.Contains(output, text) != want {
			t.Errorf("%q in the output: %t, want %t", text, !want, want)
		}
	}
}

func TestCardMarksTheRiskyPartAndShowsHiddenCharacters(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	question := apitest.Question("s", "é && rm \u202ea")
	question["gate"] = object{"marks": [][2]int{{6, 13}}, "stakes": []string{"deletes \u200ba"}}
	f.machine.Tool(t, "ask_user", question)
	has(t, first(phone.Must(t, "GET", "/api/v1/questions", nil), "questions"), object{
		"parts": []object{{"text": "é && "}, {"text": "rm <U+202E>a", "risky": true}}, "stakes": []string{"deletes <U+200B>a"}, "context": nil,
	})
}

func FuzzDivide(f *testing.F) {
	f.Add("é && rm a", 1, 4, 2, 99)
	f.Add("\xff\u202e", -5, 2, 3, 1)
	f.Fuzz(func(t *testing.T, command string, a, b, c, d int) {
		var joined strings.Builder
		for _, p := range divide(command, [][2]int{{a, b}, {c, d}}) {
			joined.WriteString(p.Text)
		}
		if got := joined.String(); got != redact.Visible(command) || !utf8.ValidString(got) {
			t.Errorf("%q is shown as %q", command, got)
		}
	})
}

func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"https://A.example:443/", "http://[::1]:80", "gate.example", "https://u:p@h/x?y#z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if u, err := ParseURL(text); err == nil && http.NewCrossOriginProtection().AddTrustedOrigin(u.String()) != nil {
			t.Errorf("%q became %q, which is no origin", text, u)
		}
	})
}
