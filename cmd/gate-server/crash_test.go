package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/testhome"
	"agentgate/remote"
)

var kills = flag.Int("kills", 10, "how many times TestKillNine kills the server")

// A load asks, answers and kills, and remembers what the server acknowledged.
type load struct {
	t              *testing.T
	machine, phone apitest.Client
	machineID      string
	done           atomic.Bool
	finished       atomic.Int64 // questions whose answer or kill was acknowledged
	interrupted    atomic.Int64 // requests that failed

	mu      sync.Mutex
	answers map[string]string // by question; empty for one left pending
	stopped []string
}

// persist repeats a request until the server, in one of its lives, replies.
func (l *load) persist(request func() error) {
	for end := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		err := request()
		if err == nil {
			return
		}
		if l.interrupted.Add(1); time.Now().After(end) {
			l.t.Error(err)
			return
		}
	}
}

func (l *load) send(method, path string, body object) (status int) {
	l.persist(func() error {
		reply, err := l.phone.Try(method, path, body)
		status = reply.Status
		return err
	})
	return status
}

func (l *load) work(worker int) {
	for i := 0; !l.done.Load() && !l.t.Failed(); i++ {
		name := fmt.Sprintf("%d-%d", worker, i)
		question := apitest.Question("load", "rm "+name)
		question["requestId"] = name
		var id string
		l.persist(func() error {
			result, err := l.machine.TryTool("ask_user", question)
			id, _ = result["correlationId"].(string)
			return err
		})
		value := []string{"", "yes", "no", "defer"}[i%4] // the kill switch first, so that even a short run has one
		if value != "" {
			// 409: an attempt was recorded, and the server died before it could say so.
			if status := l.send("POST", apitest.AnswerPath(id), object{"value": value}); status != http.StatusOK && status != http.StatusConflict {
				l.t.Errorf("answering acknowledged question %s: %d", id, status)
			}
		} else if status := l.send("PUT", "/api/v1/kill", object{"on": true, "machineId": l.machineID, "session": name}); status != http.StatusOK {
			l.t.Errorf("killing: %d", status)
		}
		l.mu.Lock()
		if l.answers[id] = value; value == "" {
			l.stopped = append(l.stopped, name)
		}
		l.mu.Unlock()
		l.finished.Add(1)
		time.Sleep(10 * time.Millisecond) // stays under the rate limits
	}
}

// await returns once count has grown by more. Counting work, not time, gives a slow machine the same load.
func (l *load) await(count *atomic.Int64, more int64) {
	for goal := count.Load() + more; count.Load() < goal && !l.t.Failed(); {
		time.Sleep(time.Millisecond)
	}
}

func (l *load) verify() {
	for id, value := range l.answers {
		want := object{"value": value}
		if value == "" {
			want = object{"status": "pending"}
		}
		apitest.Has(l.t, l.machine.Tool(l.t, "wait_for_answer", object{"correlationId": id, "timeoutMs": 0}), want)
	}
	stopped := map[any]bool{}
	for _, session := range l.machine.Must(l.t, "GET", "/api/mcp/mode?watch=", nil)["sessions"].([]any) {
		stopped[session] = true
	}
	for _, session := range l.stopped {
		if !stopped[session] {
			l.t.Errorf("the kill of %s was lost", session)
		}
	}
	// A retry that made a second question would show here.
	apitest.Has(l.t, l.phone.Must(l.t, "GET", "/api/v1/questions?limit=1", nil), object{"total": len(l.stopped)})
}

// waitingHook asks through the hook's own client, and returns the question and its coming verdict.
func waitingHook(t *testing.T, l *load, key string) (id string, verdict <-chan gate.Verdict) {
	hook, err := remote.NewPushary(l.machine.URL, key)
	if err != nil {
		t.Fatal(err)
	}
	result := make(chan gate.Verdict, 1)
	go func() {
		answer, _ := hook.Ask(t.Context(), gate.Question{Kind: gate.RunCommand, Text: "git push --force"})
		result <- answer.Verdict
	}()
	for len(result) == 0 {
		if list := l.phone.Must(t, "GET", "/api/v1/questions", nil)["questions"].([]any); len(list) > 0 {
			return list[0].(object)["id"].(string), result
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("the hook did not wait")
	return "", nil
}

func TestKillNine(t *testing.T) {
	testhome.Empty(t)
	p := startServer(t)
	key := p.command("key", "create", "laptop")
	l := &load{t: t, machine: p.client().Machine(key), phone: p.client().SignIn(t, p.token(), "phone"), answers: map[string]string{}}
	l.machineID = l.phone.Must(t, "GET", "/api/v1/agents", nil)["machines"].([]any)[0].(object)["id"].(string)
	id, verdict := waitingHook(t, l, key)

	var workers sync.WaitGroup
	defer workers.Wait()
	defer l.done.Store(true)
	for worker := range 8 {
		workers.Go(func() { l.work(worker) })
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range *kills {
		l.await(&l.finished, 10+random.Int64N(50))
		p.kill()
		l.await(&l.interrupted, 1)
		p.start()
	}
	l.done.Store(true)
	workers.Wait()

	l.phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	if got := <-verdict; got != gate.Allow {
		t.Errorf("the hook that waited through every restart got %v", got)
	}
	l.verify()
	if len(l.stopped) == 0 || l.interrupted.Load() == 0 {
		t.Error("the kills met no load")
	}
	t.Logf("%d kills, %d failed requests; kept %d questions, %d answers and %d kill switches",
		*kills, l.interrupted.Load(), len(l.answers), len(l.answers)-len(l.stopped), len(l.stopped))
}
