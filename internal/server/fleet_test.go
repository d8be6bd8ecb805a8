package server

import (
	"database/sql"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/apitest"
)

func statusOf(version string, revision int64) wire.MachineStatus {
	return wire.MachineStatus{Version: version, System: "linux/amd64", Hosts: []string{"claude", "codex"}, Mode: "auto", Revision: revision}
}

// refusals returns a batch whose events are numbered from first on.
func refusals(first, count int) (batch wire.Batch) {
	for i := first; i < first+count; i++ {
		batch.Events = append(batch.Events, wire.Event{
			ID: strconv.Itoa(i), Kind: wire.RefusalEvent, Time: time.Unix(1e9, 0).UTC(), Seq: uint64(i), Host: "claude",
			Call: "rm -rf ~", Rule: "wipe", Level: "catastrophic", Target: "~", Outcome: "denied",
		})
	}
	return batch
}

func (f *fixture) lastSeen(machineID string, at time.Time) {
	db := must(sql.Open("sqlite", filepath.Join(f.dir, "gate.db")+"?_pragma=busy_timeout(10000)"))
	defer db.Close()
	must(db.Exec(`UPDATE machines SET seen_at = $1 WHERE id = $2`, at.UnixMilli(), machineID))
}

func fleetOf(t *testing.T, c apitest.Client) map[string]any {
	byName := map[string]any{}
	for _, m := range c.Must(t, "GET", "/api/v1/fleet", nil)["machines"].([]any) {
		byName[m.(object)["name"].(string)] = m
	}
	return byName
}

// mixedFleet leaves the admin's laptop in order, and something amiss with each of the others.
func (s team) mixedFleet() {
	t := s.t
	s.release = "1.10.0"
	saveTeamPolicy(t, s.admin.Client, "report = true")
	followTeam(t, s.bob.laptop)
	s.bob.laptop.Must(t, "PUT", wire.StatusPath, statusOf("1.9.2", 1))
	s.lastSeen(s.bob.laptopID, time.Now().Add(-3*silentAfter))
	saveTeamPolicy(t, s.admin.Client, "report = true\nmode = \"auto\"\n\n[[rules]]\nverdict = \"deny\"\ncommand = \"terraform destroy\"\nreason = \"Use the pipeline.\"\n")
	followTeam(t, s.admin.laptop)
	s.admin.laptop.Must(t, "PUT", wire.StatusPath, statusOf("1.10.0", 2))
	followTeam(t, s.ann.laptop)
	stuck := statusOf("1.10.0", 1)
	stuck.Problem = "revision 2 cannot be read; update Gate"
	s.ann.laptop.Must(t, "PUT", wire.StatusPath, stuck)
	acknowledge(t, s.approver.laptop)
}

func TestFleetMarksTheSilentAndTheOutdated(t *testing.T) {
	s := startTeam(t)
	s.newKey("spare")
	s.mixedFleet()
	fleet := fleetOf(t, s.admin.Client)
	has(t, fleet["admin-laptop"], object{"person": "admin", "revision": 2, "silent": false, "outdated": []string{}})
	has(t, fleet["admin-laptop"].(object)["status"], object{"version": "1.10.0", "hosts": []string{"claude", "codex"}, "mode": "auto"})
	has(t, fleet["Bob-laptop"], object{"person": "Bob", "revision": 1, "silent": true, "outdated": []string{"policy", "version"}})
	has(t, fleet["Ann-laptop"], object{"revision": 1, "silent": false, "outdated": []string{"policy"}})
	has(t, fleet["Priya-laptop"], object{"revision": 0, "status": nil, "outdated": []string{"too_old"}})
	has(t, fleet["spare"], object{"seenAt": 0, "silent": true})
	if own := fleetOf(t, s.ann.Client); len(own) != 1 || own["Ann-laptop"] == nil {
		t.Errorf("a member sees %v", own)
	}

	query := followTeam(t, s.bob.laptop)
	cursor := must(s.store.Cursor(t.Context()))
	s.bob.laptop.Must(t, "GET", query+"&wait=100", nil)
	s.bob.laptop.Must(t, "PUT", wire.StatusPath, statusOf("1.9.2", 1))
	if must(s.store.Cursor(t.Context())) != cursor {
		t.Error("a poll or a status that said nothing new was written")
	}
}

func TestReportsAreTakenOnlyWhileThePolicyAsksForThem(t *testing.T) {
	s := startTeam(t)
	report := func(status int) {
		t.Helper()
		s.ann.laptop.Want(t, status, "PUT", wire.StatusPath, statusOf("1.0.0", 1))
		s.ann.laptop.Want(t, status, "POST", wire.EventsPath, refusals(int(must(s.store.LastRecord(t.Context()))), 1))
	}
	report(403)
	saveTeamPolicy(t, s.admin.Client, "report = true")
	report(200)
	saveTeamPolicy(t, s.admin.Client, `mode = "auto"`)
	report(403)
	has(t, fleetOf(t, s.admin.Client)["Ann-laptop"], object{"status": nil})
	if kept := ofKind(exported(t, s.admin.Client, 0), "refusal"); len(kept) != 1 {
		t.Errorf("kept %v", kept)
	}
}

func TestReportsAreBoundedRedactedAndKeptOnce(t *testing.T) {
	s := startTeam(t)
	saveTeamPolicy(t, s.admin.Client, "report = true")
	send := func(c colleague, batch wire.Batch, added int) {
		t.Helper()
		has(t, c.laptop.Must(t, "POST", wire.EventsPath, batch), object{"added": added})
	}
	send(s.ann, refusals(1, 60), 60)
	send(s.ann, refusals(1, wire.MaxBatch), 40)
	send(s.ann, wire.Batch{Events: append(refusals(101, 30).Events, refusals(101, 30).Events...)}, 30)
	send(s.bob, refusals(1, 1), 1)
	send(s.bob, wire.Batch{}, 0)

	largest := refusals(200, wire.MaxBatch)
	for i := range largest.Events {
		largest.Events[i].Call, largest.Events[i].Reason = strings.Repeat("a ", wire.MaxText/2), strings.Repeat("b ", wire.MaxText/2)
	}
	send(s.bob, largest, wire.MaxBatch)
	largest.Events[0].Call += "a"
	s.bob.laptop.Want(t, 400, "POST", wire.EventsPath, largest)
	s.bob.laptop.Want(t, 400, "POST", wire.EventsPath, refusals(1, wire.MaxBatch+1))
	s.bob.laptop.Want(t, 413, "POST", wire.EventsPath, strings.Repeat(" ", wire.MaxBatchBytes+1))
	s.bob.laptop.Want(t, 400, "POST", wire.EventsPath, `{"events": [{"id": "a", "kind": "answer", "time": "2026-01-01T00:00:00Z"}]}`)

	after := must(s.store.LastRecord(t.Context()))
	s.bob.laptop.Must(t, "POST", wire.EventsPath,
		`{"events": [{"id": "a", "kind": "ask", "time": "2026-01-01T00:00:00Z", "call": "mysql -pXy7k9Qw2zAb3 \u202e", "person": "Ann", "later": 1}]}`)
	record := exported(t, s.admin.Client, after)[0]
	has(t, record, object{"person": "Bob", "machine": "Bob-laptop"})
	if call := record["call"].(string); strings.Contains(call, "Xy7k9") || !strings.Contains(call, "<U+202E>") {
		t.Errorf("the call is %q", call)
	}

	s.reportedEvents = newLimiter(0, 150)
	send(s.ann, refusals(1000, 100), 100)
	s.ann.laptop.Want(t, 429, "POST", wire.EventsPath, refusals(2000, 100))
	send(s.bob, refusals(2000, 100), 100)
}

func TestOneMachinesNewsWakesNoOtherWatcher(t *testing.T) {
	var h hub
	woken, stop := h.watch(modeEvent, machineTopic("a"))
	defer stop()
	for _, machine := range []string{"b", "a"} {
		h.publish(store.Event{Kind: store.EventMachine, Subject: machine})
		if got := len(woken) > 0; got != (machine == "a") {
			t.Errorf("news of %s: woken is %v", machine, got)
		}
	}
}
