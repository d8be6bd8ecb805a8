package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/testhome"
	"agentgate/policycache"
	"agentgate/remote"
)

// A listener is a server that keeps what it is sent, and fails as it is told to.
type listener struct {
	t        *testing.T
	failure  error
	statuses []wire.MachineStatus
	events   []wire.Event
}

func (l *listener) ReportStatus(_ context.Context, status wire.MachineStatus) error {
	l.statuses = append(l.statuses, status)
	return status.Check()
}

func (l *listener) ReportEvents(_ context.Context, batch wire.Batch) error {
	if err := batch.Check(); err != nil {
		l.t.Error(err)
	}
	if l.failure == nil {
		l.events = append(l.events, batch.Events...)
	}
	return l.failure
}

// take returns the calls that have come since it was last asked, each with its kind and outcome.
func (l *listener) take() (calls []string) {
	for _, e := range l.events {
		if e.Kind != wire.AnchorEvent {
			calls = append(calls, e.Kind+" "+e.Outcome+" "+e.Call)
		}
	}
	l.events = nil
	return calls
}

func reporting(t *testing.T, since time.Time) (*Reporter, *listener) {
	t.Helper()
	server := &listener{t: t}
	team := policycache.Team{Server: "https://gate.example.com", Latest: wire.TeamPolicy{Revision: 3, TOML: "report = true"}, Reporting: since}
	return &Reporter{Server: server, Team: func() (policycache.Team, error) { return team, nil }}, server
}

func record(t *testing.T, command string, d gate.Decision) {
	t.Helper()
	if err := ledger.Record(config.Ledger{}, gate.Call{Actions: []gate.Action{{Kind: gate.RunCommand, Command: command}}}, d); err != nil {
		t.Fatal(err)
	}
}

func expectReport(t *testing.T, r *Reporter, want ...string) {
	t.Helper()
	err := r.report(t.Context())
	if got := r.Server.(*listener).take(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %.300q, %v; want %.300q", got, err, want)
	}
}

var refused = gate.Decision{Verdict: gate.Deny, Rule: "wipe"}

func TestNothingIsSentUnlessTurnedOn(t *testing.T) {
	testhome.Empty(t)
	record(t, "rm -rf ~", refused)
	r, server := reporting(t, time.Time{})
	if err := r.report(t.Context()); err != nil || len(server.events)+len(server.statuses) > 0 {
		t.Errorf("sent %v and %v, %v", server.events, server.statuses, err)
	}
}

func TestOnlyAsksAndRefusalsSinceThenAreSent(t *testing.T) {
	testhome.Empty(t)
	record(t, "earlier", refused)
	r, server := reporting(t, time.Now())
	record(t, "ls", gate.Decision{Verdict: gate.Pass})
	record(t, "by a rule", gate.Decision{Verdict: gate.Allow, Rule: "rule"})
	record(t, "PGPASSWORD=hunter2hunter2 wipe", refused)
	record(t, "desk", gate.Decision{Verdict: gate.Ask})
	record(t, "yes", gate.Decision{Verdict: gate.Allow, By: "Pixel"})
	record(t, "kept", gate.Decision{Verdict: gate.Deny, By: "held"})
	record(t, "killed", gate.Decision{Verdict: gate.Deny, Rule: "kill", By: "kill switch"})
	if err := r.report(t.Context()); err != nil {
		t.Fatal(err)
	}
	anchor := server.events[len(server.events)-1]
	reader, _ := ledger.Open()
	if report, err := reader.Verify(anchor.Hash); err != nil || len(report.Faults) > 0 || report.Hash != anchor.Hash || report.Last != anchor.Seq {
		t.Errorf("the anchor %+v is not the ledger's: %+v, %v", anchor, report, err)
	}
	got := server.take()
	if len(got) != 5 || !strings.HasPrefix(got[0], "refusal denied PGPASSWORD=") || strings.Contains(got[0], "hunter2") ||
		!slices.Equal(got[1:], []string{"ask asked desk", "ask allowed yes", "ask held kept", "refusal denied killed"}) {
		t.Errorf("got %q", got)
	}
	expectReport(t, r)
	if len(server.statuses) != 1 || server.statuses[0].Revision != 3 || server.statuses[0].Mode != "auto" {
		t.Errorf("statuses: %+v", server.statuses)
	}
}

func TestEventsWaitForTheServerAndKeepToTheBounds(t *testing.T) {
	testhome.Empty(t)
	r, server := reporting(t, time.Now())
	server.failure = errors.New("no network")
	var want []string
	for i := range 2*wire.MaxBatch + 5 {
		record(t, fmt.Sprint("call ", i), refused)
		want = append(want, fmt.Sprint("refusal denied call ", i))
	}
	if r.report(t.Context()) == nil {
		t.Fatal("the failure was lost")
	}
	r, server = reporting(t, time.Now().Add(-time.Hour)) // as after a restart
	expectReport(t, r, want...)

	record(t, strings.Repeat("long \x01", 5000), refused)
	server.failure = &remote.StatusError{Code: 400}
	expectReport(t, r)
	server.failure = nil
	record(t, "next", refused)
	expectReport(t, r, "refusal denied next")
}

func TestANewLedgerIsSentFromItsStart(t *testing.T) {
	testhome.Empty(t)
	r, _ := reporting(t, time.Now())
	for _, length := range []int{3, 1, 4} {
		if err := os.RemoveAll(ledger.Dir()); err != nil {
			t.Fatal(err)
		}
		for range length {
			record(t, "call", refused)
		}
		expectReport(t, r, slices.Repeat([]string{"refusal denied call"}, length)...)
	}
}
