package store

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agentgate/internal/testkit/pgtest"
)

// A fixture is a store with one machine and one device, and a clock that tests can move.
type fixture struct {
	*testing.T
	*Store
	ctx      context.Context
	dir, url string
	machine  Machine
	key      string
	device   Device
	cookie   string
	skew     atomic.Int64
}

const firstAdmin = "first"

func TestSQLite(t *testing.T) { suite(t, func(testing.TB) string { return "" }) }

func TestPostgreSQL(t *testing.T) { suite(t, pgtest.Start(t).Database) }

func suite(t *testing.T, database func(testing.TB) string) {
	for name, test := range map[string]func(*fixture){
		"keys": testKeys, "sign-in": testSignIn, "subscriptions": testSubscriptions, "answers": testAnswers,
		"first answer wins": testFirstAnswerWins, "retries": testRetries, "expiry": testExpiry, "kills": testKills,
		"policy": testPolicy, "history": testHistory, "retention": testRetention, "events": testEvents,
		"wrong key": testWrongKey, "newer schema": testNewerSchema, "moved answer": testMovedAnswer,
		"grace": testGrace, "last moment": testWithdrawalAtTheLastMoment, "missed hooks": testMissedHooks, "code of unknown maker": testCodeOfUnknownMaker,
		"daylight saving": testDaysAcrossDaylightSaving, "retention in batches": testRetentionInBatches,
		"late yes": testLateYesLapses, "away": testAwayRunsOut, "revoked machine": testRevokingAMachineEndsWhatItHeld, "login codes": testLoginCodes,
	} {
		t.Run(name, func(t *testing.T) { test(newFixture(t, database(t))) })
	}
	t.Run("first schema", func(t *testing.T) { testFirstSchema(t, database(t)) })
}

func newFixture(t *testing.T, url string) *fixture {
	f := &fixture{T: t, ctx: t.Context(), dir: filepath.Join(t.TempDir(), "my data?#%"), url: url}
	f.Store = f.open()
	var err error
	f.machine, f.key, err = f.AddMachine(f.ctx, firstAdmin, "laptop")
	f.ok(err)
	f.device, f.cookie, err = f.SignIn(f.ctx, must(f.Invite(f.ctx, firstAdmin)), "phone")
	f.ok(err)
	return f
}

func (f *fixture) open() *Store {
	s, err := Open(f.ctx, f.dir, f.url)
	f.ok(err)
	f.Cleanup(func() { _ = s.Close() })
	s.now = func() time.Time { return time.Now().Add(time.Duration(f.skew.Load())) }
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

func third[T, U any](_ T, _ U, err error) error { return err }

func (f *fixture) ok(err error) { f.Helper(); f.is(err, nil) }

func (f *fixture) is(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got error %v, want %v", err, want)
	}
}

func (f *fixture) fails(err error, words string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		f.Fatalf("got error %v, want one with %q", err, words)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Fatalf("got %+v, want %+v", got, want)
	}
}

func (f *fixture) pass(d time.Duration) { f.skew.Add(int64(d)) }

func (f *fixture) request(session, command string) Request {
	return Request{Machine: f.machine, Session: session, Life: time.Minute, Content: Content{Type: Confirm, Command: command, Agent: "Codex - app"}}
}

func (f *fixture) ask(session, command string) Question {
	f.Helper()
	q, _, err := f.Ask(f.ctx, f.request(session, command))
	f.ok(err)
	return q
}

func (f *fixture) status(q Question) Status { return must(f.Question(f.ctx, q.MachineID, q.ID)).Status }

func testKeys(f *fixture) {
	f.equal(regexp.MustCompile(`^pk_[a-z0-9]+\.[a-z0-9]+$`).MatchString(f.key), true)
	f.equal(must(f.MachineByKey(f.ctx, f.key)).ID, f.machine.ID)
	f.equal(must(f.Machines(f.ctx, Everyone))[0].SeenAt > 0, true)
	f.is(second(f.MachineByKey(f.ctx, f.key+"0")), ErrNotFound)
	f.fails(third(f.AddMachine(f.ctx, firstAdmin, " laptop ")), "already a machine")
	for _, name := range []string{"", "a\x00b", "\xff", "a\u202eb", "a\u200db", "a\U000e0041", strings.Repeat("x", maxName+1)} {
		f.fails(third(f.AddMachine(f.ctx, firstAdmin, name)), "printable")
	}
	q := f.ask("s", "rm a")
	f.is(second(f.Question(f.ctx, "another", q.ID)), ErrNotFound)
	f.equal(len(must(f.Withdraw(f.ctx, "another", q.ID, nil))), 0)
	f.equal(len(must(f.RevokeMachine(f.ctx, f.machine.ID, "phone"))), 1)
	f.equal(f.status(q), Withdrawn)
	f.is(second(f.MachineByKey(f.ctx, f.key)), ErrRevoked)
	f.is(second(f.RevokeMachine(f.ctx, "\x00", "")), ErrNotFound)
}

func testSignIn(f *fixture) {
	token := must(f.Invite(f.ctx, firstAdmin))
	f.ok(third(f.SignIn(f.ctx, strings.ToLower(token[:4]+"-"+token[4:])+"\r\n", "typed")))
	f.is(third(f.SignIn(f.ctx, token, "again")), ErrNotFound)
	token = must(f.Invite(f.ctx, firstAdmin))
	f.pass(InvitationLife)
	f.is(third(f.SignIn(f.ctx, token, "late")), ErrNotFound)

	f.ok(f.RenameDevice(f.ctx, f.device.ID, "tablet"))
	f.pass(deviceLife / 2)
	f.equal(must(f.DeviceByCookie(f.ctx, f.cookie)).Name, "tablet")
	f.pass(deviceLife / 2)
	f.equal(len(must(f.Devices(f.ctx, Everyone))), 1) // only the one in use is left
	f.ok(f.RevokeDevice(f.ctx, f.device.ID))
	f.is(second(f.DeviceByCookie(f.ctx, f.cookie)), ErrNotFound)
	f.equal(f.ask("s", "rm a").Status, Unheard)
}

func testSubscriptions(f *fixture) {
	sub := &Subscription{Endpoint: "https://push.example/new"}
	f.ok(f.Subscribe(f.ctx, f.device.ID, sub))
	f.ok(f.DropSubscription(f.ctx, f.device.ID, "https://push.example/old"))
	f.equal(must(f.Devices(f.ctx, Everyone))[0].Subscription, sub)
	f.ok(f.DropSubscription(f.ctx, f.device.ID, sub.Endpoint))
	f.equal(must(f.Devices(f.ctx, Everyone))[0].Push, false)
}

func testAnswers(f *fixture) {
	for _, c := range []struct {
		kind, value string
		want        Status
	}{
		{Confirm, "yes", Approved}, {Confirm, "no", Denied}, {Confirm, "defer", Deferred}, {Confirm, "Yes", Pending}, {Confirm, "", Pending},
		{Select, "b", Answered}, {Select, "yes", Pending}, {Input, "any\x00text", Answered}, {Input, " ", Pending},
		{Input, strings.Repeat("x", maxAnswer+1), Pending}, {Notice, "yes", Told},
	} {
		r := f.request("s", "")
		r.Content = Content{Type: c.kind, Options: []string{"a", "b"}}
		q, _, err := f.Ask(f.ctx, r)
		f.ok(err)
		_, err = f.Answer(f.ctx, q.ID, Answer{Value: c.value})
		if got := f.status(q); got != c.want || (err == nil) != (got != Pending && got != Told) {
			f.Errorf("%s answered %.20q: %s, %v; want %s", c.kind, c.value, got, err, c.want)
		}
	}
}

func testFirstAnswerWins(f *fixture) {
	q, servers := f.ask("s", "rm a"), []*Store{f.Store, f.open()}
	winners := make(chan string, 16)
	var group sync.WaitGroup
	for i := range cap(winners) {
		group.Go(func() {
			by := strconv.Itoa(i)
			if _, err := servers[i%2].Answer(f.ctx, q.ID, Answer{Value: "yes", By: by}); err == nil {
				winners <- by
			} else if !errors.Is(err, ErrSettled) {
				f.Error(err)
			}
		})
	}
	group.Wait()
	f.equal(len(winners), 1)
	f.equal(must(f.Question(f.ctx, f.machine.ID, q.ID)).Answer.By, <-winners)
	f.equal(len(must(f.Withdraw(f.ctx, f.machine.ID, q.ID, nil))), 0)
}

func testRetries(f *fixture) {
	r := f.request("s", "rm a")
	r.ID = "once"
	first, _, err := f.Ask(f.ctx, r)
	f.ok(err)
	again, isNew, err := f.Ask(f.ctx, r)
	f.equal([]any{again, isNew, err}, []any{first, false, nil})
	f.ok(second(f.Answer(f.ctx, first.ID, Answer{Value: "yes"})))
	r.Content.Command = "rm b"
	other, isNew, err := f.Ask(f.ctx, r)
	f.equal([]any{other.Status, isNew, err}, []any{Pending, true, nil})
}

func testExpiry(f *fixture) {
	q := f.ask("s", "rm a")
	f.equal(len(must(f.Expire(f.ctx))), 0)
	f.pass(time.Minute)
	f.is(second(f.Answer(f.ctx, q.ID, Answer{Value: "yes"})), ErrSettled)
	f.ask("s", "rm b")
	f.ask("s", "rm c")
	list, total, err := f.Pending(f.ctx, Everyone, 1)
	f.equal([]any{list[0].Command, len(list), total, err}, []any{"rm b", 1, 2, nil})
	f.equal(len(must(f.Expire(f.ctx))), 1)
	f.equal(f.status(q), Expired)
}

func testKills(f *fixture) {
	a, b := f.ask("a", "rm a"), f.ask("b", "rm b")
	run, machine := Scope{f.machine.ID, "a"}, Scope{MachineID: f.machine.ID}
	must(f.Kill(f.ctx, run, f.device))
	f.equal([]Status{f.status(a), f.status(b), f.ask("a", "rm c").Status}, []Status{Stopped, Pending, Stopped})
	f.equal(len(must(f.Kills(f.ctx, "another"))), 0)
	for _, scope := range []Scope{machine, {}} {
		must(f.Kill(f.ctx, scope, f.device))
		f.equal([]any{f.status(b), f.ask("", "rm d").Answer.Value}, []any{Stopped, "no"})
		f.ok(f.Resume(f.ctx, scope, func(Kill) bool { return true }))
		b = f.ask("b", "rm e")
		f.equal(b.Status, Pending)
	}
	f.equal(must(f.Kills(f.ctx, ""))[0].Scope, run)
	f.is(second(f.Kill(f.ctx, Scope{MachineID: "nobody"}, f.device)), ErrNotFound)
	f.fails(second(f.Kill(f.ctx, Scope{Session: "a"}, f.device)), "machineId")
}

func testPolicy(f *fixture) {
	p := must(f.Policy(f.ctx))
	f.equal(p.TimeoutAction, "wait")
	good := Rule{Tool: "Bash(git push:*)", Mode: "push_only", TimeoutSeconds: 30, TimeoutAction: "deny"}
	for words, spoil := range map[string]func(*Rule){
		"never apply":    func(*Rule) {},
		"write the":      func(r *Rule) { r.Tool = "git push" },
		"such as Bash":   func(r *Rule) { r.Tool = "Bash(git" },
		"the mode":       func(r *Rule) { r.Mode = "loud" },
		"timeout action": func(r *Rule) { r.TimeoutAction = "" },
		"0 to 600":       func(r *Rule) { r.TimeoutSeconds = -1 },
	} {
		p.Rules = []Rule{good, good}
		spoil(&p.Rules[1])
		f.fails(second(f.SetPolicy(f.ctx, p)), words)
	}
	p.Rules = []Rule{good}
	f.equal(must(f.SetPolicy(f.ctx, p)), must(f.open().Policy(f.ctx)))
	f.is(second(f.SetPolicy(f.ctx, p)), ErrStale)
}

func testHistory(f *fixture) {
	for i := range searchBatch + 10 {
		r := f.request("", "rm File"+strconv.Itoa(i))
		r.Content.Type = Notice
		f.ok(third(f.Ask(f.ctx, r)))
	}
	must(f.Answer(f.ctx, f.ask("s", "git push").ID, Answer{Value: "no", Message: "Rebase first", By: "phone"}))
	f.ask("s", "rm pending")
	for search, want := range map[*Search]int{
		{Limit: 7}: searchBatch + 11, {Text: "RM file0", Limit: 1}: 1, {Text: "phone rebase", Limit: 5}: 1,
		{Statuses: []Status{Denied, Approved}, Limit: 5}: 1, {Text: "pending", Limit: 5}: 0, {Text: "%", Limit: 5}: 0, {Statuses: []Status{"\x00"}, Limit: 5}: 0,
	} {
		seen := map[string]bool{}
		for more := true; more; more = search.Before != 0 {
			page, next, err := f.History(f.ctx, Everyone, *search)
			f.ok(err)
			for _, q := range page {
				f.equal(seen[q.ID], false)
				seen[q.ID] = true
			}
			search.Before = next
		}
		f.equal(len(seen), want)
	}
	noon := time.FixedZone("", (12-time.Now().UTC().Hour())*3600)
	f.pass(24 * time.Hour)
	days := must(f.Days(f.ctx, Everyone, 3, noon))
	f.equal(days[1].Counts, map[Status]int{Told: searchBatch + 10, Denied: 1, Pending: 1})
	f.equal(len(days[0].Counts)+len(days[2].Counts), 0)
}

func testRetention(f *fixture) {
	old := f.ask("stopped", "rm old")
	must(f.Kill(f.ctx, Scope{f.machine.ID, "stopped"}, f.device))
	f.ok(f.SawRun(f.ctx, f.machine, "idle"))
	f.equal(len(must(f.Runs(f.ctx, Everyone))), 2)
	cursor := must(f.Cursor(f.ctx))
	f.pass(48 * time.Hour)
	f.ok(f.Prune(f.ctx, 72*time.Hour))
	f.equal(f.status(old), Stopped)
	f.ok(f.Prune(f.ctx, 24*time.Hour))
	f.is(second(f.Question(f.ctx, f.machine.ID, old.ID)), ErrNotFound)
	runs := must(f.Runs(f.ctx, Everyone))
	f.equal([]any{len(runs), runs[0].Agent, len(must(f.Kills(f.ctx, "")))}, []any{1, "Codex - app", 1})
	f.equal(f.ask("s", "rm new").Seq, cursor+1)
}

func testEvents(f *fixture) {
	ctx, stop := context.WithCancel(f.ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	const writes = 20
	last, events := must(f.LastEvent(f.ctx)), make(chan Event, 2*writes)
	follower := f.open()
	group.Go(func() { follower.Follow(ctx, last, slog.New(slog.DiscardHandler), func(e Event) { events <- e }) })
	for _, s := range []*Store{f.Store, f.open()} {
		group.Go(func() {
			for range writes {
				if err := third(s.Ask(ctx, f.request("s", "rm a"))); err != nil {
					f.Error(err)
				}
			}
		})
	}
	for i := range int64(2 * writes) {
		event := <-events
		f.equal([]any{event.Cursor, event.Kind}, []any{last.Cursor + i + 1, EventAsked})
	}
}

func testWrongKey(f *fixture) {
	key := filepath.Join(f.dir, keyFile)
	f.ok(os.Remove(key))
	f.fails(second(Open(f.ctx, f.dir, f.url)), "the key is missing")
	f.equal(isMissing(key), true)
	f.ok(os.WriteFile(key, make([]byte, 32), 0o600))
	f.fails(second(Open(f.ctx, f.dir, f.url)), "encrypted with another key")
}

func testNewerSchema(f *fixture) {
	must(f.writer.Exec(`INSERT INTO migrations VALUES (999, 0)`))
	f.fails(second(Open(f.ctx, f.dir, f.url)), "upgrade gate-server")
}

func testMovedAnswer(f *fixture) {
	harmless, harmful := f.ask("s", "ls"), f.ask("s", "rm a")
	must(f.Answer(f.ctx, harmless.ID, Answer{Value: "yes"}))
	must(f.writer.Exec(`UPDATE questions SET status = 'approved', answer = (SELECT answer FROM questions WHERE id = $1) WHERE id = $2`, harmless.ID, harmful.ID))
	f.is(second(f.Question(f.ctx, f.machine.ID, harmful.ID)), errSeal)
}

// Nothing follows this store's events, so only PostgreSQL can have sent the nudge.
func TestNotifyReachesAnotherServer(t *testing.T) {
	f := newFixture(t, pgtest.Start(t).Database(t))
	other := f.open()
	go func() { _ = other.postgres.listen(f.ctx) }()
	<-other.written
	f.ask("s", "rm a")
	<-other.written
}

func TestFilesArePrivateAndHoldNoPlainText(t *testing.T) {
	f := newFixture(t, "")
	token := must(f.Invite(f.ctx, firstAdmin))
	must(f.Answer(f.ctx, f.ask("s", "rm -rf quarterly-report").ID, Answer{Value: "no", Message: "keep that folder"}))
	for _, entry := range must(os.ReadDir(f.dir)) {
		data := must(os.ReadFile(filepath.Join(f.dir, entry.Name())))
		for _, secret := range []string{"quarterly-report", "keep that folder", "Codex - app", f.key[len(f.key)-48:], f.cookie, token} {
			if bytes.Contains(data, []byte(secret)) {
				t.Errorf("%s holds %q", entry.Name(), secret)
			}
		}
		if mode := must(entry.Info()).Mode(); runtime.GOOS != "windows" && mode != 0o600 {
			t.Errorf("%s has mode %v", entry.Name(), mode)
		}
	}
}

func TestLinksAreRefused(t *testing.T) {
	for _, name := range []string{"key", "gate.db", "gate.db-wal", "gate.db-shm"} {
		dir := t.TempDir()
		if err := os.Symlink(filepath.Join(t.TempDir(), "elsewhere"), filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
		if _, err := Open(t.Context(), dir, ""); err == nil || !strings.Contains(err.Error(), name+" is not a plain file") {
			t.Errorf("%s as a link: %v", name, err)
		}
	}
}

func TestBadDatabaseURLIsExplainedAndNotRepeated(t *testing.T) {
	for url, want := range map[string]string{
		"mysql://u:swordfish@h/d":         "must be a URL",
		"postgres://u:swordfish@h:port/d": "must be a URL",
		"postgres://u:swordfish@127.0.0.1/d?sslmode=verify-full&sslrootcert=absent.pem": "absent.pem",
		"postgres://127.0.0.1/d?password=swordfish&sslmode=maybe":                       "sslmode",
		"postgres://u:swordfish@127.0.0.1/d?connect_timeout=soon":                       "connect_timeout",
	} {
		if _, err := Open(t.Context(), t.TempDir(), url); err == nil || strings.Contains(err.Error(), "swordfish") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", url, err)
		}
	}
}
