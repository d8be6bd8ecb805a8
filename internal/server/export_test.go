package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/apitest"
)

func exported(t *testing.T, c apitest.Client, after int64) (records []object) {
	t.Helper()
	lines := json.NewDecoder(get(t, c, fmt.Sprintf("/api/v1/audit?after=%d", after)))
	for {
		var record object
		if err := lines.Decode(&record); errors.Is(err, io.EOF) {
			return records
		} else if err != nil || record["seq"] == nil {
			t.Fatal(record, err)
		}
		records = append(records, record)
	}
}

func ofKind(records []object, kind string) []object {
	return slices.DeleteFunc(records, func(r object) bool { return r["kind"] != kind })
}

func newCollector(t *testing.T, admin apitest.Client, name string) (_ apitest.Client, id string) {
	made := admin.Must(t, "POST", "/api/v1/audit/tokens", object{"name": name})
	return apitest.Client{URL: admin.URL}.Machine(made["token"].(string)), made["id"].(string)
}

func TestExportSaysWhoDidWhatWhere(t *testing.T) {
	s := startTeam(t)
	collector, _ := newCollector(t, s.admin.Client, "siem")
	after := must(s.store.LastRecord(t.Context()))
	ask := func() string {
		question := apitest.Question("run-1", "git push --force origin main")
		question["gate"] = object{"rule": "git.push-force", "level": "risky", "target": "origin/main"}
		return s.ann.laptop.Tool(t, "ask_user", question)["correlationId"].(string)
	}
	s.approver.Must(t, "POST", apitest.AnswerPath(ask()), object{"value": "yes"})
	ask()
	s.approver.Must(t, "PUT", "/api/v1/kill", object{"on": true, "machineId": s.ann.laptopID})
	s.admin.Must(t, "PUT", "/api/v1/kill", object{"on": false, "machineId": s.ann.laptopID})
	saveTeamPolicy(t, s.admin.Client, "report = true")
	s.bob.laptop.Must(t, "POST", wire.EventsPath, refusals(7, 1))
	s.admin.Must(t, "PUT", "/api/v1/policy", s.admin.Must(t, "GET", "/api/v1/policy", nil))
	s.admin.Must(t, "PATCH", "/api/v1/people/"+s.ann.ID, object{"role": "approver"})
	s.admin.Must(t, "DELETE", "/api/v1/people/"+s.bob.ID, nil)
	s.ann.laptop.Tool(t, "send_notification", object{"title": "Done"})
	s.admin.Want(t, 400, "PATCH", "/api/v1/people/"+s.admin.ID, object{"role": "member"})

	records := exported(t, collector, after)
	var got []string
	for i, r := range records {
		has(t, r, object{"seq": after + int64(i) + 1})
		got = append(got, fmt.Sprintf("%s|%s|%s|%s|%s|%s|%s", r["kind"], r["person"], r["machine"], r["rule"], r["level"], r["target"], r["outcome"]))
	}
	const push = "|Ann|Ann-laptop|git.push-force|risky|origin/main|"
	want := []string{
		"question" + push + "pending", "answer" + push + "approved", "question" + push + "pending",
		"kill|Priya|Ann-laptop|||Ann-laptop|stopped", "ending" + push + "stopped", "kill|admin|Ann-laptop|||Ann-laptop|resumed",
		"policy|admin||||team policy|changed", "refusal|Bob|Bob-laptop|wipe|catastrophic|~|denied", "policy|admin||||phone policy|changed",
		"person|admin||||Ann|approver", "machine|admin|Bob-laptop|||Bob-laptop|revoked", "person|admin||||Bob|removed",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
	has(t, records[1], object{"answerer": "Priya", "call": "git push --force origin main", "session": "run-1", "question": records[0]["question"]})
	has(t, records[6], object{"revision": 1, "policy": "report = true"})
	has(t, records[7], object{"ledgerSeq": 7, "ledgerTime": "2001-09-09T01:46:40Z"})

	latest := after + int64(len(records))
	if rest := exported(t, collector, latest); len(rest) != 0 {
		t.Errorf("past the end are %v", rest)
	}
	has(t, collector.Want(t, 409, "GET", fmt.Sprint("/api/v1/audit?after=", latest+1), nil), object{"latest": latest})
	collector.Want(t, 400, "GET", "/api/v1/audit?after=-1", nil)
	var only object
	if err := json.Unmarshal(must(io.ReadAll(get(t, collector, "/api/v1/audit?limit=1"))), &only); err != nil || only["seq"] != 1.0 {
		t.Errorf("one line is %v, error %v", only, err)
	}
}

func TestExportTokenEndsWhenRevokedOrWithItsMakersRole(t *testing.T) {
	s := startTeam(t)
	role := func(role string) { s.admin.Must(t, "PATCH", "/api/v1/people/"+s.ann.ID, object{"role": role}) }
	role("admin")
	anns, _ := newCollector(t, s.ann.Client, "ann's")
	siem, id := newCollector(t, s.admin.Client, "siem")
	s.admin.Want(t, 400, "POST", "/api/v1/audit/tokens", object{"name": "siem"})
	anns.Must(t, "GET", "/api/v1/audit", nil)
	role("approver")
	role("admin")
	anns.Want(t, 401, "GET", "/api/v1/audit", nil)
	siem.Must(t, "GET", "/api/v1/audit", nil)
	s.admin.Must(t, "DELETE", "/api/v1/audit/tokens/"+id, nil)
	siem.Want(t, 401, "GET", "/api/v1/audit", nil)
}

// A firstWrite calls then once the first part of a reply has been written.
type firstWrite struct {
	http.ResponseWriter
	then func()
}

func (w firstWrite) Write(p []byte) (int, error) {
	defer w.then()
	return w.ResponseWriter.Write(p)
}

func TestExportThatIsCutShortDoesNotPassForWhole(t *testing.T) {
	s := startTeam(t)
	saveTeamPolicy(t, s.admin.Client, "report = true")
	for i := range 3 {
		s.ann.laptop.Must(t, "POST", wire.EventsPath, refusals(i*wire.MaxBatch, wire.MaxBatch))
	}
	collector, id := newCollector(t, s.admin.Client, "siem")
	routes, revoke := s.Handler(), sync.OnceFunc(func() { must(0, s.store.RevokeToken(t.Context(), id)) })
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { routes.ServeHTTP(firstWrite{w, revoke}, r) }))
	defer web.Close()
	collector.URL = web.URL
	if _, err := io.ReadAll(get(t, collector, "/api/v1/audit")); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the export ended with %v", err)
	}
}

// testExportSkipsNothing follows the cursor from server to server, while machines send the same events to both.
func (p pair) testExportSkipsNothing(t *testing.T) {
	const machines, batches, size = 4, 10, 7
	saveTeamPolicy(t, p.phone, "report = true")
	collector, _ := newCollector(t, p.phone, "siem")
	servers := []string{p.machine.URL, p.phone.URL}
	var writers sync.WaitGroup
	for m := range machines {
		key := p.hooks.newKey(fmt.Sprint("box-", m))
		for _, server := range servers {
			writers.Go(func() {
				for i := range batches {
					if reply, err := (apitest.Client{URL: server}).Machine(key).Try("POST", wire.EventsPath, refusals(i*size, size)); reply.Status != http.StatusOK {
						t.Error(reply, err)
					}
				}
			})
		}
	}
	written := make(chan struct{})
	go func() { writers.Wait(); close(written) }()
	var records []object
	for turn, last := 0, false; !last; turn++ {
		select {
		case <-written:
			last = true
		default:
		}
		collector.URL = servers[turn%2]
		for _, record := range exported(t, collector, int64(len(records))) {
			records = append(records, record)
			has(t, record, object{"seq": len(records)})
		}
	}
	if got := len(ofKind(records, "refusal")); got != machines*batches*size {
		t.Errorf("%d refusals were exported", got)
	}
}

func TestExportSkipsNothingOnTwoServers(t *testing.T) { newPair(t, "", "").testExportSkipsNothing(t) }
