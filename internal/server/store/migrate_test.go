package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"agentgate/internal/sys/wire"
)

// testFirstSchema loads a dump of what the first release wrote, and compares it with what that release's routes showed.
func testFirstSchema(t *testing.T, url string) {
	name := "testdata/schema1/postgres"
	if url == "" {
		name = "testdata/schema1/sqlite"
	}
	var old struct {
		Now                         int64
		Key, Cookie, Token, PushKey string
		Shown                       map[string]any
	}
	f := &fixture{T: t, ctx: t.Context(), dir: t.TempDir(), url: url}
	f.ok(json.Unmarshal(must(os.ReadFile(name+".json")), &old))
	f.ok(os.WriteFile(filepath.Join(f.dir, keyFile), []byte("a key for test data, not secret."), 0o600))
	raw := &Store{dir: f.dir}
	f.ok(raw.connect(url))
	must(raw.writer.Exec(string(must(os.ReadFile(name + ".sql")))))
	f.ok(raw.Close())
	f.Store = f.open()
	f.now = func() time.Time { return time.UnixMilli(old.Now) }

	pending, _, err := f.Pending(f.ctx, Everyone, 100)
	f.ok(err)
	history, _, err := f.History(f.ctx, Everyone, Search{Limit: 100})
	f.ok(err)
	var shown any
	f.ok(json.Unmarshal(must(json.Marshal(map[string]any{
		"pending": pending, "history": history, "machines": must(f.Machines(f.ctx, Everyone)), "runs": must(f.Runs(f.ctx, Everyone)),
		"kills": must(f.Kills(f.ctx, "")), "devices": must(f.Devices(f.ctx, Everyone)), "policy": must(f.Policy(f.ctx)),
	})), &shown))
	holds(t, "", shown, old.Shown)

	admin := must(f.FirstAdmin(f.ctx))
	f.equal(must(f.People(f.ctx)), []Person{{ID: firstAdmin, Name: "admin", Role: Admin}})
	f.equal(must(f.DeviceByCookie(f.ctx, old.Cookie)).Person, admin)
	f.equal(must(f.Machines(f.ctx, Only(admin.ID))), must(f.Machines(f.ctx, Everyone)))
	f.equal(must(f.Devices(f.ctx, Only(admin.ID))), must(f.Devices(f.ctx, Everyone)))
	owned, _, err := f.History(f.ctx, Only(admin.ID), Search{Limit: 100})
	f.equal([]any{owned, err}, []any{history, nil})

	var endings []string
	for _, q := range history {
		endings = append(endings, q.String())
	}
	f.equal(endings, []string{
		"Stopped by Pixel", "Notice", "Timed out", "No longer waiting", "Answered by Pixel", "Left to the desk by Pixel", "Denied by Pixel", "Approved by Pixel",
	})
	var pushKeys struct{ Public string }
	f.ok(f.Setting(f.ctx, "push-keys", &pushKeys))
	f.equal(pushKeys.Public, old.PushKey)
	f.equal(must(f.DeviceByCookie(f.ctx, old.Cookie)).Subscription.Endpoint, "https://push.example/a")
	f.ok(third(f.SignIn(f.ctx, old.Token, "new")))

	m, waiting := must(f.MachineByKey(f.ctx, old.Key)), pending[0]
	retried, isNew, err := f.Ask(f.ctx, Request{Machine: m, Session: waiting.Session, ID: "retried", Content: waiting.Content})
	f.equal([]any{retried.ID, isNew, err}, []any{waiting.ID, false, nil})
	f.equal(must(f.Answer(f.ctx, waiting.ID, Answer{Value: "yes", By: "new"})).Ending, wire.Ending{Status: Approved, Cause: wire.ByPerson, By: "new"})
	kills := must(f.Kills(f.ctx, m.ID))
	f.equal(m.Has(kills[0]), false)
	holding, _ := m.Holds(kills, "")
	f.ok(f.Confirm(f.ctx, []Holding{holding}))
	f.equal(must(f.MachineByKey(f.ctx, old.Key)).Has(kills[0]), true)
}

// holds checks that got has all of want. Objects may have gained fields.
func holds(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			holds(t, path+"."+name, fields[name], value)
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			t.Fatalf("%s has %d items, want %d", path, len(items), len(want))
		}
		for i, value := range want {
			holds(t, fmt.Sprintf("%s[%d]", path, i), items[i], value)
		}
	default:
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func testCodeOfUnknownMaker(f *fixture) {
	token := must(f.Invite(f.ctx, firstAdmin))
	must(f.writer.Exec(`UPDATE invitations SET made_by = NULL`)) // as the migration leaves it
	f.ok(f.RevokeDevice(f.ctx, f.device.ID))
	f.is(third(f.SignIn(f.ctx, token, "again")), ErrNotFound)
}
