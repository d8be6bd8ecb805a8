package server

import (
	"bytes"
	"context"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
)

const firstAdmin = "first"

var has = apitest.Has

// A fixture is a running server, with one machine that has a key.
type fixture struct {
	*Server
	t               *testing.T
	dir, key        string
	anyone, machine apitest.Client
	endpoint        *pushEndpoint
	log             lockedBuffer
	stop            func()
}

func start(t *testing.T) *fixture {
	f := startOn(t, filepath.Join(t.TempDir(), "data"), "", "")
	f.key = f.newKey("laptop")
	f.machine = f.anyone.Machine(f.key)
	return f
}

func startOn(t *testing.T, dir, database, publicURL string) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: dir, endpoint: newPushEndpoint(t)}
	db := must(store.Open(t.Context(), dir, database))
	web := httptest.NewUnstartedServer(nil)
	f.anyone.URL = "http://" + web.Listener.Addr().String()
	if publicURL == "" {
		publicURL = f.anyone.URL
	}
	f.Server = must(New(t.Context(), db, Options{
		URL: must(ParseURL(publicURL)), Retention: 90 * 24 * time.Hour, Log: slog.New(slog.NewJSONHandler(&f.log, nil)), PushClient: f.endpoint.client,
	}))
	web.Config.Handler = f.Handler()
	web.Start()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	f.stop = func() { cancel(); running.Wait() }
	t.Cleanup(func() { f.stop(); web.Close(); _ = db.Close() })
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) newKey(name string) string {
	_, key, err := f.store.AddMachine(f.t.Context(), firstAdmin, name)
	return must(key, err)
}

func (f *fixture) token() string { return must(f.store.Invite(f.t.Context(), firstAdmin)) }

func (f *fixture) signedIn(name string) apitest.Client { return f.anyone.SignIn(f.t, f.token(), name) }

// later runs a request that will wait, and returns once the server holds it on that topic.
func (f *fixture) later(topic string, request func() (object, error)) <-chan object {
	result := make(chan object, 1)
	go func() {
		body, err := request()
		if err != nil {
			body = object{"error": err.Error()}
		}
		result <- body
	}()
	eventually(f.t, "a request to wait on "+topic, func() bool {
		f.hub.mu.Lock()
		defer f.hub.mu.Unlock()
		return len(f.hub.waiters[topic]) > 0
	})
	return result
}

func (f *fixture) waiter(machine apitest.Client, id string) <-chan object {
	return f.later(id, func() (object, error) { return machine.TryTool("wait_for_answer", object{"correlationId": id}) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func first(body object, list string) object { return body[list].([]any)[0].(object) }

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
