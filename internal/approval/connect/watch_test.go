package connect

import (
	"errors"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testserver"
	"agentgate/policycache"
)

// watchInProcess has hooks start their watchers as goroutines, and returns where each reports its end.
func watchInProcess(t *testing.T) <-chan error {
	ended := make(chan error, 100)
	var watchers sync.WaitGroup
	startWatcher = func(Account) error {
		watchers.Go(func() { ended <- Watch(t.Context(), config.Config{}) })
		return nil
	}
	t.Cleanup(watchers.Wait)
	return ended
}

func useKey(t *testing.T, prefix, address string) {
	t.Setenv(map[string]string{"GATE": "GATE_KEY", "PUSHARY": "PUSHARY_API_KEY"}[prefix], testserver.Key)
	t.Setenv(map[string]string{"GATE": "GATE_URL", "PUSHARY": "PUSHARY_BASE_URL"}[prefix], address)
}

func TestWhoseFirstOrdinaryCallStartsAWatcher(t *testing.T) {
	for _, c := range []struct {
		prefix, address string
		want            int
	}{{"GATE", "http://127.0.0.1:1", 1}, {"GATE", PusharyURL, 0}, {"PUSHARY", "http://127.0.0.1:1", 0}} {
		t.Run(c.prefix+c.address, func(t *testing.T) {
			_, watchers := setUp(t, testserver.Script{})
			useKey(t, c.prefix, c.address)
			if settle(t, config.Config{}, gate.Pass); *watchers != c.want {
				t.Errorf("%d watchers started", *watchers)
			}
		})
	}
}

func TestTheFirstCallWaitsForTheWatcherButNotForLong(t *testing.T) {
	for heardAfter, want := range map[time.Duration]bool{900 * time.Millisecond: true, time.Hour: false} {
		synctest.Test(t, func(t *testing.T) {
			testhome.Empty(t)
			useKey(t, "GATE", "http://127.0.0.1:1")
			startWatcher = func(a Account) error {
				timer := time.AfterFunc(heardAfter, func() {
					_ = errors.Join(a.Cache().SetKilled(policycache.Everything, true), os.Truncate(pulsePath(a.Cache()), 1))
				})
				t.Cleanup(func() { timer.Stop() })
				return nil
			}
			link, began := Open(config.Config{}, nil), time.Now()
			account, _ := link.account()
			link.servers = map[string]dialled{account.id: {err: errors.New("not dialled")}}
			if killed, _ := link.Killed(t.Context(), "s1", false); killed != want || time.Since(began) > startingWait+10*time.Millisecond {
				t.Errorf("heard after %v: killed is %v after %v", heardAfter, killed, time.Since(began))
			}
			synctest.Wait() // for the timer's function, before the home goes
		})
	}
}

func TestFirstCallsSideBySideEachWaitForAWatcher(t *testing.T) {
	server, _ := setUp(t, testserver.Script{Watchable: true})
	useKey(t, "GATE", server.URL)
	account, _ := Find(config.Config{})
	lock, err := openLock(account.Cache())
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	// The last watcher has left its pulse behind, and another hook is just finding that it is gone.
	_, err = state.LockShared(lock)
	if err = errors.Join(err, os.WriteFile(pulsePath(account.Cache()), []byte{0}, 0o600)); err != nil {
		t.Fatal(err)
	}
	startWatcher = func(Account) error { return nil }
	if !keepWatching(account) {
		t.Error("the call did not wait")
	}
}

func TestAServerThatCannotBeWatchedIsTriedOnce(t *testing.T) {
	server, _ := setUp(t, testserver.Script{})
	useKey(t, "GATE", server.URL)
	ended := watchInProcess(t)
	settle(t, config.Config{}, gate.Pass)
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	startWatcher = func(Account) error { t.Error("a second watcher started"); return nil }
	settle(t, config.Config{}, gate.Pass)
}

func TestLogoutEndsTheWatcherOfAKeyInTheEnvironment(t *testing.T) {
	server, _ := setUp(t, testserver.Script{Watchable: true, Kill: true})
	useKey(t, "GATE", server.URL)
	ended := watchInProcess(t)
	for settle(t, config.Config{}, gate.Pass); !ServerKillIsOn(); {
		time.Sleep(10 * time.Millisecond)
	}
	if _, err := Logout(t.Context()); errors.Join(err, <-ended) != nil || ServerKillIsOn() {
		t.Errorf("Logout gave %v; a kill is on: %v", err, ServerKillIsOn())
	}
}

func TestAKeyInTheEnvironmentGetsNoRunPastTheLoginsKill(t *testing.T) {
	server, _ := setUp(t, testserver.Script{Kill: true})
	logIn(t, server)
	settle(t, config.Config{}, gate.Ask)
	useKey(t, "GATE", "http://127.0.0.1:1")
	if got := settle(t, config.Config{}, gate.Pass); got.Verdict != gate.Deny {
		t.Errorf("got %+v", got)
	}
}
