package main

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentgate/internal/testkit/apitest"
)

const waiters = 5000

// BenchmarkWaitingHooks holds 5,000 long polls, each on its own connection, and
// answers them one by one. It times each from the sending of the answer to the
// arrival of the verdict, and reports the server process's peak memory.
func BenchmarkWaitingHooks(b *testing.B) {
	for b.Loop() {
		p := startServer(b)
		machine, phone := p.client().Machine(p.command("key", "create", "fleet")), p.client().SignIn(b, p.token(), "phone")
		ids, verdicts := make([]string, waiters), make([]chan error, waiters)
		for i := range ids {
			ids[i] = machine.Ask(b, strconv.Itoa(i), "git push --force origin main")
		}
		hooks := machine
		hooks.HTTP = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		for i, id := range ids {
			verdicts[i] = make(chan error, 1)
			go func() { verdicts[i] <- awaitYes(hooks, id) }()
		}
		for end := time.Now().Add(time.Minute); !holds(b, machine, waiters); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(end) {
				b.Fatal("the server never held every hook; see ulimit -n")
			}
		}
		times := make([]time.Duration, waiters)
		for i, id := range ids {
			sent := time.Now()
			phone.Must(b, "POST", apitest.AnswerPath(id), object{"value": "yes"})
			if err := <-verdicts[i]; err != nil {
				b.Fatal(err)
			}
			times[i] = time.Since(sent)
		}
		p.kill()
		slices.Sort(times)
		b.ReportMetric(times[waiters/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(times[waiters*99/100].Seconds()*1000, "p99-ms")
		b.ReportMetric(float64(p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
	}
}

func awaitYes(machine apitest.Client, id string) error {
	for {
		result, err := machine.TryTool("wait_for_answer", object{"correlationId": id, "timeoutMs": 55000})
		if err != nil || result["value"] == "yes" {
			return err
		}
		if result["status"] != "pending" {
			return fmt.Errorf("got %v", result)
		}
	}
}

func holds(b *testing.B, machine apitest.Client, hooks int) bool {
	req, _ := http.NewRequest(http.MethodGet, machine.URL+"/metrics", nil)
	req.Header = machine.Header
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		b.Fatal(err)
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return strings.Contains(string(text), fmt.Sprintf("\ngate_waiting_hooks %d\n", hooks))
}
