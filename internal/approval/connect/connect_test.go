package connect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zalando/go-keyring"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testserver"
)

// setUp gives a test its own home, keychain and server, and counts the watchers it would start.
func setUp(t *testing.T, script testserver.Script) (server *testserver.Server, watchers *int) {
	t.Helper()
	testhome.Empty(t)
	keyring.MockInit()
	server, watchers = testserver.Start(script), new(int)
	t.Cleanup(server.Stop)
	startWatcher = func(Account) error { *watchers++; return errors.New("not started") }
	return server, watchers
}

func logIn(t *testing.T, server *testserver.Server) Account {
	t.Helper()
	account, err := Save(t.Context(), Account{URL: server.URL, Secret: Secret{Key: testserver.Key}}, true)
	if err != nil {
		t.Fatal(err)
	}
	return account
}

func settle(t *testing.T, cfg config.Config, judged gate.Verdict) gate.Decision {
	link := Open(cfg, nil)
	g := gate.Gate{Approver: link, KillSwitch: link}
	return g.Settle(t.Context(), gate.Call{Session: "s1"}, gate.Decision{Verdict: judged})
}

func TestKeySources(t *testing.T) {
	server, _ := setUp(t, testserver.Script{})
	var cfg config.Config
	expect := func(address, source string) {
		t.Helper()
		if got, err := Find(cfg); err != nil || got.URL != address || !strings.HasSuffix(got.Source, source) {
			t.Errorf("got %+v, %v; want %s from %s", got, err, address, source)
		}
	}
	if _, err := Find(cfg); !errors.Is(err, gate.ErrNoApprover) {
		t.Errorf("with no key: %v", err)
	}
	testhome.Write(t, os.Getenv("HOME"), map[string]string{".pushary/config.json": "\ufeff{\"apiKey\": \" pk_a.b \"}\r\n", "other.json": `{"apiKey":"pk_c.d"}`})
	expect(PusharyURL, "config.json")
	t.Setenv("PUSHARY_CONFIG_FILE", filepath.Join(os.Getenv("HOME"), "other.json"))
	t.Setenv("PUSHARY_API_URL", "http://127.0.0.1:1")
	expect("http://127.0.0.1:1", "other.json")
	t.Setenv("PUSHARY_API_KEY", "pk_e.f")
	t.Setenv("PUSHARY_BASE_URL", " http://127.0.0.1:2/ ")
	expect("http://127.0.0.1:2", "PUSHARY_API_KEY")
	cfg.Approver = config.Approver{URL: "http://127.0.0.1:3", Key: "pk_g.h"}
	expect("http://127.0.0.1:3", "config.toml")
	logIn(t, server)
	t.Setenv("GATE_URL", "http://127.0.0.1:4")
	expect(server.URL, "the keychain")
	t.Setenv("GATE_KEY", "pk_i.j")
	expect("http://127.0.0.1:4", "GATE_KEY")
}

func TestBadSourcesNameTheirCause(t *testing.T) {
	setUp(t, testserver.Script{})
	expect := func(want string) {
		t.Helper()
		if _, err := Find(config.Config{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	testhome.Write(t, os.Getenv("HOME"), map[string]string{".pushary/config.json": "{"})
	expect("config.json is not the JSON")
	testhome.Write(t, state.KeyPath(), map[string]string{"login.json": `{"version":1,"url":"http://127.0.0.1:1","id":"../.."}`})
	expect("is damaged")
	testhome.Write(t, state.KeyPath(), map[string]string{"login.json": `{"version":2}`})
	expect("newer Gate")
	t.Setenv("GATE_KEY", "pk_a.b")
	expect("set GATE_URL")
	t.Setenv("GATE_URL", "http://gate.example.com")
	expect("needs https")
}

func TestPluginKey(t *testing.T) {
	dir := t.TempDir()
	for header, want := range map[string]string{"Bearer pk_A1.b2": "pk_A1.b2", "Bearer ${env:PUSHARY_API_KEY}": "", "Bearer pk_xxx.sk_xxx": "", "pk_a.": ""} {
		testhome.Write(t, dir, map[string]string{".mcp.json": `{"mcpServers":{"pushary":{"headers":{"Authorization":"` + header + `"}}}}`})
		if got := pluginKey(filepath.Join(dir, ".mcp.json")); got != want {
			t.Errorf("%s: got %q", header, got)
		}
	}
}

func TestKeyGoesToTheKeychainElseAFile(t *testing.T) {
	server, _ := setUp(t, testserver.Script{Answer: "yes"})
	for _, inKeychain := range []bool{true, false} {
		account := logIn(t, server)
		data, _ := os.ReadFile(loginPath())
		if account.inKeychain != inKeychain || strings.Contains(string(data), testserver.Key) == inKeychain {
			t.Errorf("key in %s; the file holds %s", account.Source, data)
		}
		if got := settle(t, config.Config{}, gate.Ask); got.Verdict != gate.Allow {
			t.Errorf("got %+v", got)
		}
		if had, err := Logout(t.Context()); !had || err != nil || exists(account.Cache().Dir) {
			t.Errorf("Logout = %v, %v", had, err)
		}
		if _, err := keyring.Get(keychainService, account.id); err == nil {
			t.Error("the key outlived the login")
		}
		keyring.MockInitWithError(errors.New("no keychain"))
	}
}

func TestOrdinaryCallNeedsNoKeyAndNoServer(t *testing.T) {
	server, _ := setUp(t, testserver.Script{Answer: "yes"})
	account := logIn(t, server)
	settle(t, config.Config{}, gate.Ask)
	before := len(server.Seen("*"))
	keyring.MockInitWithError(errors.New("locked"))
	if killed, err := Open(config.Config{}, nil).Killed(t.Context(), "s1", false); killed || err != nil || len(server.Seen("*")) != before {
		t.Errorf("got %v, %v", killed, err)
	}
	if got := settle(t, config.Config{}, gate.Ask); got.Verdict != gate.Ask || !strings.Contains(got.Reason, "keychain") {
		t.Errorf("a risky call with no key: %+v", got)
	}
	if err := account.Cache().SetKilled("s1", true); err != nil {
		t.Fatal(err)
	}
	if got := settle(t, config.Config{}, gate.Pass); got.Verdict != gate.Deny {
		t.Errorf("a locked keychain lifted a kill: %+v", got)
	}
	testhome.Write(t, state.KeyPath(), map[string]string{"login.json": "{"})
	if got := settle(t, config.Config{}, gate.Pass); got.Verdict != gate.Deny {
		t.Errorf("a damaged login lifted a kill: %+v", got)
	}
}

func TestLockedKeychainLeavesTimeToAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		_, err := unlessLocked(ctx, func() (string, error) { <-t.Context().Done(); return "", nil })
		if err == nil || ctx.Err() != nil {
			t.Errorf("got %v, with the deadline %v", err, ctx.Err())
		}
	})
}

func TestOfflineSendsNothing(t *testing.T) {
	server, watchers := setUp(t, testserver.Script{Answer: "yes"})
	offline := config.Config{Offline: true}
	if err := logIn(t, server).Cache().SetWatchable(true); err != nil {
		t.Fatal(err)
	}
	got := settle(t, offline, gate.Ask)
	Diagnose(t.Context(), offline)
	if got.Verdict != gate.Ask || len(server.Seen("*")) > 0 || *watchers > 0 {
		t.Errorf("got %+v; sent %q; %d watchers", got, server.Seen("*"), *watchers)
	}
	if err := LocalSwitch().SetKilled("s1", true); err != nil || settle(t, offline, gate.Pass).Verdict != gate.Deny {
		t.Errorf("gate kill has no effect offline: %v", err)
	}
}

func TestOfflineKeepsAServersKill(t *testing.T) {
	server, watchers := setUp(t, testserver.Script{})
	if err := logIn(t, server).Cache().SetKilled("s1", true); err != nil {
		t.Fatal(err)
	}
	got := settle(t, config.Config{Offline: true}, gate.Pass)
	if got.Verdict != gate.Deny || len(server.Seen("*")) > 0 || *watchers > 0 {
		t.Errorf("got %+v; sent %q; %d watchers", got, server.Seen("*"), *watchers)
	}
}

func TestOneWatcher(t *testing.T) {
	server, watchers := setUp(t, testserver.Script{Answer: "yes", Watchable: true})
	account := logIn(t, server)
	if settle(t, config.Config{}, gate.Pass); *watchers == 0 {
		t.Error("the first call started no watcher")
	}
	done := make(chan error)
	go func() { done <- Watch(t.Context(), config.Config{}) }()
	server.Change(func(s *testserver.Script) { s.Kill = true })
	for !account.Cache().AnyKilled() {
		select {
		case err := <-done:
			t.Fatalf("the watcher ended: %v", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	*watchers = 0
	if got := settle(t, config.Config{}, gate.Pass); got.Verdict != gate.Deny || *watchers != 0 {
		t.Errorf("got %+v, and %d more watchers", got, *watchers)
	}
	if err := Watch(t.Context(), config.Config{}); err != nil {
		t.Errorf("a second watcher: %v", err)
	}
	if err := errors.Join(os.RemoveAll(state.Path()), <-done); err != nil || exists(state.Path()) {
		t.Errorf("once its folder was gone: %v", err)
	}
}

func TestWatcherEndsWhenIdle(t *testing.T) {
	server, _ := setUp(t, testserver.Script{})
	account := logIn(t, server)
	testhome.Write(t, account.Cache().Dir, map[string]string{"watcher.pulse": "1"})
	// A hook ran while the clock was a year fast.
	if err := os.Chtimes(pulsePath(account.Cache()), time.Time{}, time.Now().AddDate(1, 0, 0)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if awaitDisuse(ctx, account, 100*time.Millisecond); ctx.Err() != nil {
		t.Error("the watcher never went idle")
	}
}

func TestDiagnose(t *testing.T) {
	server, _ := setUp(t, testserver.Script{})
	expect := func(want string) {
		t.Helper()
		var got []string
		for _, check := range Diagnose(t.Context(), config.Config{}) {
			got = append(got, fmt.Sprint(check.Name, "=", check.OK))
			if !check.OK && check.Fix == "" {
				t.Errorf("%+v has no fix", check)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("approver=true")
	logIn(t, server)
	expect("key=true server=true phone=true")
	server.Change(func(s *testserver.Script) { s.Broken = map[string]any{"mode": `{"kill":true,"paired":false}`} })
	expect("key=true server=true kill switch=false phone=false")
	server.Change(func(s *testserver.Script) { s.Broken = map[string]any{"*": 401} })
	expect("key=true server=false kill switch=false")
	keyring.MockInitWithError(errors.New("locked"))
	expect("key=false")
}
