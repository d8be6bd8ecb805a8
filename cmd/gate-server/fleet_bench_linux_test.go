package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/pgtest"
)

const (
	fleetSize   = 500
	fleetEvents = 1_000_000
)

// A benchFleet is machines that watch two servers in turn, and an admin on the first.
type benchFleet struct {
	*testing.B
	admin    apitest.Client
	machines []apitest.Client
	changed  chan struct{} // gets one value whenever a machine has a new state
	revision int
}

// BenchmarkFleet has 500 machines on two servers report a million events. During
// that and after it, it times changes of policy and kills until the last machine
// has each. Then it exports the events, and reports that server's peak memory.
func BenchmarkFleet(b *testing.B) {
	for b.Loop() {
		first := startServer(b, "--database", pgtest.Start(b).Database(b))
		second := &process{t: b, dir: first.dir, flags: first.flags, address: "127.0.0.1:0"}
		second.start()
		b.Cleanup(second.kill)
		f := newBenchFleet(b, first, second)
		ctx, stop := context.WithCancel(b.Context())
		var watchers sync.WaitGroup
		for _, machine := range f.machines {
			watchers.Go(func() { f.watch(ctx, machine) })
		}
		f.awaitAll()

		began, reported := time.Now(), make(chan struct{})
		go func() { defer close(reported); f.report() }()
		f.timeChanges("busy")
		<-reported
		b.ReportMetric(fleetEvents/time.Since(began).Seconds(), "events-in/s")
		f.timeChanges("idle")
		stop()
		watchers.Wait()

		second.kill() // so that its peak is the export's
		second.start()
		collector := second.client().Machine(first.command("token", "create", "collector"))
		f.export(collector, fleetEvents/10)
		b.ReportMetric(second.peakMiB(), "tenth-MiB")
		began = time.Now()
		f.export(collector, fleetEvents)
		b.ReportMetric(time.Since(began).Seconds(), "export-s")
		b.ReportMetric(second.peakMiB(), "export-MiB")
	}
}

func newBenchFleet(b *testing.B, nodes ...*process) *benchFleet {
	f := &benchFleet{B: b, admin: nodes[0].client().SignIn(b, nodes[0].token(), "phone"), changed: make(chan struct{}, fleetSize)}
	for i := range fleetSize {
		machine := nodes[i%len(nodes)].client().Machine(f.admin.Must(b, "POST", "/api/v1/machines", object{"name": strconv.Itoa(i)})["key"].(string))
		machine.HTTP = &http.Client{Transport: &http.Transport{}}
		f.machines = append(f.machines, machine)
	}
	f.changePolicy()
	return f
}

func (f *benchFleet) changePolicy() {
	f.admin.Must(f, "PUT", "/api/v1/team-policy", object{"toml": "report = true", "revision": f.revision})
	f.revision++
}

// watch makes the requests of a machine's watcher, at its pace.
func (f *benchFleet) watch(ctx context.Context, machine apitest.Client) {
	for version, tag := "", ""; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		state, err := machine.Try("GET", "/api/mcp/mode?wait=2000&watch="+version+"&teamPolicy="+tag, nil)
		if err == nil && state.Status == http.StatusOK && state.Body["teamPolicy"] != tag {
			_, err = machine.Try("GET", wire.TeamPolicyPath, nil)
		}
		if err != nil || state.Status != http.StatusOK {
			f.Error(state, err)
			return
		}
		if state.Body["version"] != version {
			version, tag = state.Body["version"].(string), state.Body["teamPolicy"].(string)
			f.changed <- struct{}{}
		}
	}
}

func (f *benchFleet) awaitAll() {
	for range fleetSize {
		select {
		case <-f.changed:
		case <-time.After(time.Minute):
			f.Fatal("a machine never heard of the change")
		}
	}
}

// timeChanges reports the slowest of five changes of policy, and of five kills.
func (f *benchFleet) timeChanges(load string) {
	timed := func(change func()) time.Duration {
		time.Sleep(time.Second)
		began := time.Now()
		change()
		f.awaitAll()
		return time.Since(began)
	}
	var policy, kill time.Duration
	for range 5 {
		policy = max(policy, timed(f.changePolicy))
		kill = max(kill, timed(func() { f.admin.Must(f, "PUT", "/api/v1/kill", object{"on": true}) }))
		timed(func() { f.admin.Must(f, "PUT", "/api/v1/kill", object{"on": false}) })
	}
	f.ReportMetric(policy.Seconds()*1000, load+"-policy-ms")
	f.ReportMetric(kill.Seconds()*1000, load+"-kill-ms")
}

// report has all the machines send their share at once.
func (f *benchFleet) report() {
	var senders sync.WaitGroup
	for _, machine := range f.machines {
		senders.Go(func() {
			for first := 0; first < fleetEvents/fleetSize; first += wire.MaxBatch {
				var batch wire.Batch
				for i := first; i < first+wire.MaxBatch; i++ {
					batch.Events = append(batch.Events, wire.Event{
						ID: strconv.Itoa(i), Kind: wire.AskEvent, Time: time.Now(), Seq: uint64(i + 1), Host: "claude", Project: "app", Tool: "Bash",
						Call: "git push --force origin main", Rule: "git.push-force", Level: "risky", Target: "origin/main", Outcome: "denied",
					})
				}
				if reply, err := machine.Try("POST", wire.EventsPath, batch); reply.Status != http.StatusOK {
					f.Error(reply, err)
					return
				}
			}
		})
	}
	senders.Wait()
}

// export reads that many events, and checks that none is skipped.
func (f *benchFleet) export(collector apitest.Client, count int) {
	req, _ := http.NewRequest(http.MethodGet, fmt.Sprintf("%s/api/v1/audit?limit=%d", collector.URL, count), nil)
	req.Header = collector.Header
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		f.Fatal(err)
	}
	defer resp.Body.Close()
	lines := bufio.NewScanner(resp.Body)
	for want := 1; want <= count; want++ {
		var record struct{ Seq int }
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &record) != nil || record.Seq != want {
			f.Fatalf("event %d is %q, error %v", want, lines.Text(), lines.Err())
		}
	}
}

func (p *process) peakMiB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	if _, scanErr := fmt.Sscan(peak, &kib); scanErr != nil {
		p.t.Fatal(err, scanErr)
	}
	return kib / 1024
}
