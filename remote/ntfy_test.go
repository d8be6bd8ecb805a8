package remote

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/testkit/testntfy"
	"agentgate/internal/testkit/testport"
)

func startNtfy(t *testing.T) (address string) {
	t.Helper()
	return testntfy.Start(t, testport.Reserve(t), "").URL
}

func send(method, address, body string) {
	req, _ := http.NewRequest(method, address, strings.NewReader(body))
	if resp, err := http.DefaultClient.Do(req); err == nil {
		resp.Body.Close()
	}
}

type notification struct {
	Event, Title, Message string
	raw                   []byte
	Actions               []struct{ Label, Method, URL, Body string }
}

func (n notification) tap(label string) {
	for _, action := range n.Actions {
		if action.Label == label {
			send(action.Method, action.URL, action.Body)
		}
	}
}

// phone subscribes to a topic as the app does, and returns a way to get its next event.
func phone(t *testing.T, topicURL string) func() notification {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, topicURL+"/json", nil)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	lines := bufio.NewScanner(resp.Body)
	next := func() (n notification) {
		for n.Event == "" || n.Event == "keepalive" {
			if !lines.Scan() || json.Unmarshal(lines.Bytes(), &n) != nil || len(lines.Bytes()) > 4000 {
				t.Fatalf("bad event of %d bytes: %s", len(lines.Bytes()), lines.Bytes())
			}
		}
		n.raw = slices.Clone(lines.Bytes())
		return n
	}
	if first := next(); first.Event != "open" {
		t.Fatalf("cannot subscribe: %s", lines.Bytes())
	}
	return next
}

func askNtfy(t *testing.T, n *Ntfy, text string, limit time.Duration) <-chan gate.Answer {
	answers := make(chan gate.Answer, 1)
	go func() {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		answer, err := n.Ask(ctx, gate.Question{Agent: "Codex", Project: "app", Text: text, Stakes: []string{"rewrites main"}})
		if err != nil {
			answer.Why = err.Error()
		}
		answers <- answer
	}()
	return answers
}

func TestNtfy(t *testing.T) {
	t.Parallel()
	address := startNtfy(t)
	n, err := NewNtfy(address, "", "ask", "reply")
	if err != nil {
		t.Fatal(err)
	}
	if exposed, err := n.Exposed(t.Context()); !exposed || err != nil {
		t.Errorf("Exposed = %v, %v on an open server", exposed, err)
	}
	next := phone(t, address+"/ask")
	var earlier notification
	for _, c := range []struct {
		tap, text, why string
		want           gate.Verdict
		limit          time.Duration
	}{
		{"Approve", risky, "", gate.Allow, time.Minute},
		{"Deny", risky, "", gate.Deny, time.Minute},
		{"Leave to desk", risky + strings.Repeat(" é x", 1000), deferred, gate.Ask, time.Minute},
		{"", risky, unanswered, gate.Ask, 5 * withdrawTime},
	} {
		answers := askNtfy(t, n, c.text, c.limit)
		shown := next()
		if shown.Title != "Codex - app" || !strings.Contains(shown.Message, risky) || !strings.Contains(shown.Message, "rewrites main") {
			t.Errorf("shown: %+v", shown)
		}
		earlier.tap("Approve") // a spent token
		send(http.MethodPost, address+"/reply", "yes")
		shown.tap(c.tap)
		if got := <-answers; got.Verdict != c.want || got.Why != c.why {
			t.Errorf("tapped %q: got %+v", c.tap, got)
		}
		if got := next(); got.Event != "message_delete" {
			t.Errorf("tapped %q: the notification was not removed: %+v", c.tap, got)
		}
		earlier = shown
	}
}

// TestNtfyAccessControl follows the set-up in docs/guides/phone.md.
func TestNtfyAccessControl(t *testing.T) {
	t.Parallel()
	ntfy := testntfy.Start(t, testport.Reserve(t), testntfy.AccessControl)
	address, run := ntfy.URL, ntfy.Run
	for _, line := range []string{"user add laptop", "user add phone", "access laptop gate write-only", "access laptop gate-reply read-only",
		"access phone gate read-only", "access everyone gate-reply write-only"} {
		run(line)
	}
	n, err := NewNtfy(address, regexp.MustCompile(`tk_\w+`).FindString(run("token add laptop")), "gate", "gate-reply")
	if err != nil {
		t.Fatal(err)
	}
	if exposed, err := n.Exposed(t.Context()); exposed || err != nil {
		t.Errorf("Exposed = %v, %v", exposed, err)
	}
	next := phone(t, strings.Replace(address, "//", "//phone:"+testntfy.Password+"@", 1)+"/gate")
	answers := askNtfy(t, n, risky, 20*time.Second)
	next().tap("Approve")
	if got := <-answers; got.Verdict != gate.Allow {
		t.Errorf("got %+v", got)
	}
	run("access everyone gate read-only")
	if exposed, err := n.Exposed(t.Context()); !exposed || err != nil {
		t.Errorf("Exposed = %v, %v when anyone can read", exposed, err)
	}
}

func TestNtfyErrorsHideTheTopic(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	n, err := NewNtfy(server.URL, "", "hidden", "hidden-reply")
	if err != nil {
		t.Fatal(err)
	}
	if got := <-askNtfy(t, n, risky, 5*time.Second); got.Verdict != gate.Ask || !strings.Contains(got.Why, "cannot reach") || strings.Contains(got.Why, "hidden") {
		t.Errorf("got %+v", got)
	}
}

func TestNtfyWithdrawsAQuestionThatMayHaveArrived(t *testing.T) {
	t.Parallel()
	var removed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusGatewayTimeout)
		}
		removed.Store(r.Method == http.MethodDelete)
	}))
	defer server.Close()
	n, err := NewNtfy(server.URL, "", "ask", "reply")
	if err != nil {
		t.Fatal(err)
	}
	if got := <-askNtfy(t, n, risky, time.Minute); !strings.Contains(got.Why, "HTTP 504") || !removed.Load() {
		t.Errorf("got %+v; removed: %v", got, removed.Load())
	}
}

// onFirebase returns the size of an event as ntfy repeats it for Android and iOS.
func onFirebase(t *testing.T, event []byte) int {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(event, &fields); err != nil {
		t.Fatal(err)
	}
	data := map[string]any{}
	for name := range strings.FieldsSeq("id time event topic sequence_id priority tags click icon title message content_type encoding actions") {
		text := string(fields[name])
		_ = json.Unmarshal(fields[name], &text) // a number or a list stays as JSON
		data[name] = text
	}
	apple, message := maps.Clone(data), fmt.Sprint(data["message"])
	apple["aps"] = map[string]any{"mutable-content": 1, "alert": map[string]any{"title": data["title"], "body": message[:min(len(message), 100)]}}
	whole, _ := json.Marshal(map[string]any{"topic": data["topic"], "data": data, "android": map[string]any{"priority": "high"}, "apns": map[string]any{"payload": apple}})
	return len(whole)
}

func TestNtfyMessagesReachAPhoneWhole(t *testing.T) {
	t.Parallel()
	address := startNtfy(t)
	topic := strings.Repeat("t", 58)
	n, err := NewNtfy(address, "", topic, topic+"-reply")
	if err != nil {
		t.Fatal(err)
	}
	next := phone(t, address+"/"+topic)
	for _, filler := range []string{"x", "ж", "&", `"`, "\n", "😀"} {
		answers := askNtfy(t, n, "echo "+strings.Repeat(filler, 1002)+"; "+risky, time.Minute)
		shown := next()
		if size := onFirebase(t, shown.raw); size > firebaseLimit || !strings.Contains(shown.Message, risky) || !strings.Contains(shown.Message, "Only part") {
			t.Errorf("%q takes %d bytes: %s", filler, size, shown.Message)
		}
		shown.tap("Deny")
		<-answers
		next()
	}
}

func TestNtfyKeepsAParkedQuestionOpen(t *testing.T) {
	t.Parallel()
	address := startNtfy(t)
	n, err := NewNtfy(address, "", "ask", "reply")
	if err != nil {
		t.Fatal(err)
	}
	next := phone(t, address+"/ask")
	const words = "plain pushes to origin/main, for this run"
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	parked, err := n.Ask(ctx, gate.Question{Text: "git push", Kept: true, Scopes: []gate.Scope{{Name: gate.ForRun, Words: words}}})
	shown := next()
	if err != nil || parked.Ticket == "" || !strings.Contains(shown.Message, words) {
		t.Fatalf("got %+v, %v; shown as %q", parked, err, shown.Message)
	}
	for _, action := range shown.Actions {
		if strings.Contains(parked.Ticket, action.Body) {
			t.Errorf("the ticket gives away the token of %s", action.Label)
		}
	}
	send(http.MethodPost, address+"/reply", parked.Ticket)
	if open, err := n.Collect(t.Context(), parked.Ticket, 0); err != nil || open.Verdict != gate.Ask || open.Ticket == "" {
		t.Errorf("before the tap: %+v, %v", open, err)
	}
	shown.tap(forRunLabel)
	late, err := n.Collect(t.Context(), parked.Ticket, time.Minute)
	if err != nil || late.Verdict != gate.Allow || late.Scope != gate.ForRun || next().Event != "message_delete" {
		t.Errorf("after the tap: %+v, %v", late, err)
	}
	n.reply = "emptied" // as when ntfy has let the reply go
	if again, err := n.Collect(t.Context(), late.Ticket, 0); err != nil || again.Verdict != gate.Allow {
		t.Errorf("hours later: %+v, %v", again, err)
	}
}

func TestNtfyOutlastsAServerThatFailsEachRequestOnce(t *testing.T) {
	t.Parallel()
	address := startNtfy(t)
	onward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: strings.TrimPrefix(address, "http://")})
	var requests atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		onward.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	n, err := NewNtfy(front.URL, "", "ask", "reply")
	if err != nil {
		t.Fatal(err)
	}
	if exposed, err := n.Exposed(t.Context()); !exposed || err != nil {
		t.Errorf("Exposed = %v, %v", exposed, err)
	}
	next, yes := phone(t, address+"/ask"), button{approveLabel, "token"}
	send(http.MethodPost, address+"/reply", yes.token)
	if late, err := n.Collect(t.Context(), newTicket("id", []button{yes}).String(), time.Minute); err != nil || late.Verdict != gate.Allow {
		t.Fatalf("got %+v, %v", late, err)
	}
	if got := next(); got.Event != "message_delete" {
		t.Errorf("the notification was not removed: %+v", got)
	}
}
