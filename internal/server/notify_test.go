package server

import (
	"slices"
	"strings"
	"testing"

	"agentgate/internal/server/push"
	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/apitest"
)

func TestPushIsEncryptedSignedAndWithdrawn(t *testing.T) {
	f := start(t)
	android, iphone := f.signedIn("android"), f.signedIn("iphone")
	android.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	iphone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://web.push.apple.com/b"))
	id := f.machine.Ask(t, "s", "rm -rf notes")
	signatures := map[string]string{}
	for range 2 {
		d := f.endpoint.next()
		signatures[d.host] = d.header.Get("Authorization")
		if m := d.message; m.ID != id || m.Title != "VS Code - app on laptop" || !strings.HasPrefix(m.Body, "rm -rf notes\n") {
			t.Errorf("got %+v", m)
		}
		has(t, android.Must(t, "GET", "/api/v1/session", nil), object{"pushKey": d.signedBy})
		if d.header.Get("Urgency") != "high" || d.header.Get("TTL") == "0" {
			t.Errorf("got headers %v", d.header)
		}
	}
	iphone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "no"})
	d := f.endpoint.next()
	if d.host != "push.example" || d.message.Status != store.Denied || d.message.Title != "" || d.message.Ended != "Denied by iphone" || d.header.Get("Authorization") != signatures[d.host] {
		t.Errorf("the withdrawal was %+v", d)
	}
	if f.stop(); len(f.endpoint.received) > 0 {
		t.Errorf("one push too many: %+v", f.endpoint.next())
	}
}

func TestWithdrawalWaitsForItsQuestionsRetry(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	phone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	f.endpoint.busy.Store(true)
	id := f.machine.Ask(t, "s", "rm a")
	eventually(t, "the first push to be refused", func() bool { return !f.endpoint.busy.Load() })
	f.signedIn("desk").Must(t, "POST", apitest.AnswerPath(id), object{"value": "no"})
	for _, want := range []store.Status{store.Pending, store.Denied} {
		if got := f.endpoint.next().message.Status; got != want {
			t.Fatalf("got a push that says %s, want %s", got, want)
		}
	}
}

func TestEndedSubscriptionIsDropped(t *testing.T) {
	f := start(t)
	f.signedIn("phone").Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/gone"))
	f.machine.Ask(t, "s", "rm a")
	eventually(t, "the subscription to go", func() bool { return !must(f.store.Devices(t.Context(), store.Everyone))[0].Push })
}

func TestBadSubscriptionsAreRefused(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	phone.Want(t, 400, "PUT", "/api/v1/push", f.endpoint.subscription(f.anyone.URL))
	phone.Want(t, 400, "PUT", "/api/v1/push", object{"endpoint": "https://push.example/a", "keys": object{"auth": "x", "p256dh": "y"}})
}

var anAdmin = caller{store.Device{Person: store.Person{ID: "a", Role: store.Admin}}}

func TestApproveIsOfferedOnlyForACommandSeenWhole(t *testing.T) {
	for _, c := range []struct {
		content store.Content
		want    []string
	}{
		{store.Content{Type: store.Confirm, Command: "git push --force"}, []string{"yes", "no"}},
		{store.Content{Type: store.Confirm, Command: "ls" + strings.Repeat(" ", glance) + "; rm a"}, []string{"no"}},
		{store.Content{Type: store.Confirm, Command: "ls\nrm a"}, []string{"no"}},
		{store.Content{Type: store.Confirm, Command: "rm a", Cut: true}, []string{"no"}},
		{store.Content{Type: store.Select, Question: "Which?"}, nil},
	} {
		if got := newMessage(store.Question{Ending: wire.Ending{Status: store.Pending}, Content: c.content}, anAdmin).Actions; !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.content, got, c.want)
		}
	}
}

func TestLargestMessageFitsOnePush(t *testing.T) {
	for _, character := range []string{"<", "\U0001F600", "\u2028", "\"", "\x01", "я"} {
		text := strings.Repeat(character, maxLabel)
		q := store.Question{ID: wire.NewUUID(), Person: strings.Repeat("\U0001F600", 60), Machine: strings.Repeat("\U0001F600", 60), Content: store.Content{Type: store.Confirm, Command: text, Agent: text}}
		for _, q.Ending = range []wire.Ending{{Status: store.Pending}, {Status: wire.ApprovedByRule, Cause: wire.ByRule, By: text}} {
			if size := len(newMessage(q, anAdmin).encode()); size > push.MaxMessage {
				t.Errorf("%q, %s: %d bytes", character, q.Status, size)
			}
		}
	}
}

// The endpoint refuses what Firefox for Android's service would.
func TestLongQuestionArrivesAndItsAnswererIsNotToldAgain(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	phone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	id := f.machine.Ask(t, "s", strings.Repeat("\U0001F600", 2000))
	if m := f.endpoint.next().message; m.ID != id || !slices.Equal(m.Actions, []string{"no"}) {
		t.Errorf("got %+v", m)
	}
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "no"})
	next := f.machine.Ask(t, "s", "rm a")
	if m := f.endpoint.next().message; m.ID != next {
		t.Errorf("got %+v", m)
	}
}
