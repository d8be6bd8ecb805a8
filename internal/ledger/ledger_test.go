package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shellCall(command string) gate.Call {
	return gate.Call{Host: "claude", Session: "s1", Dir: "/home/dev/app", Tool: "Bash", Actions: []gate.Action{{Kind: gate.RunCommand, Command: command}}}
}

func fill(t testing.TB, n int) {
	t.Helper()
	for i := range n {
		must(t, Record(config.Ledger{}, shellCall(fmt.Sprint("echo ", i)), gate.Decision{Verdict: gate.Pass}))
	}
}

func reader(t testing.TB) *Reader {
	t.Helper()
	r, err := Open()
	must(t, err)
	return r
}

func events(t testing.TB) (all []Event) {
	t.Helper()
	must(t, reader(t).Rest(func(e Event) error { all = append(all, e); return nil }))
	return all
}

// faults lists what Verify finds, such as "3 altered".
func faults(t testing.TB, anchor string) (Report, string) {
	t.Helper()
	report, err := reader(t).Verify(anchor)
	must(t, err)
	var found []string
	for _, f := range report.Faults {
		found = append(found, fmt.Sprint(f.Seq, " ", f.Kind))
	}
	return report, strings.Join(found, ", ")
}

func wantIntact(t testing.TB, last uint64) Report {
	t.Helper()
	report, found := faults(t, "")
	if found != "" || report.Last != last {
		t.Fatalf("want an intact ledger ending at %d, got %+v", last, report)
	}
	return report
}

func firstFile() string { return filepath.Join(Dir(), "000000000001.log") }
func headFile() string  { return filepath.Join(Dir(), headName) }

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	must(t, os.WriteFile(path, data, 0o600))
}

func TestASkippedCallHasNoOutcome(t *testing.T) {
	testhome.Empty(t)
	for i, c := range []struct {
		result Result
		want   Kind
	}{{Done, "outcome"}, {"", "outcome"}, {Skipped, "skipped"}} {
		must(t, Outcome(config.Ledger{}, shellCall("make"), c.result, ""))
		if e := events(t)[i]; e.Kind != c.want || e.Result != c.result {
			t.Errorf("the result %q is recorded as %q, %q", c.result, e.Kind, e.Result)
		}
	}
}

func TestRecordsAreRedactedBoundedAndEncrypted(t *testing.T) {
	testhome.Empty(t)
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	// The token lies across the place where the command is cut.
	call := shellCall(strings.Repeat("x", maxActions-22) + " " + token + strings.Repeat(" tail", 1<<18))
	d := gate.Decision{Verdict: gate.Deny, Rule: "net.upload", Reason: "sends " + token}
	for range 100 {
		d.Findings = append(d.Findings, gate.Finding{Verdict: gate.Pass, Level: "notable", Effect: "contact", Target: "https://me:" + token + "@api.test:8443/v1"})
	}
	d.Findings = append(d.Findings, gate.Finding{Verdict: gate.Deny, Level: "risky", Effect: "reveal", Rule: "net.upload"})
	must(t, Record(config.Ledger{}, call, d))
	must(t, Outcome(config.Ledger{}, gate.Call{Actions: []gate.Action{{Kind: gate.WriteFile, Path: "a.txt", Content: "private"}}}, Done, "ran"))
	must(t, Note(config.Ledger{}, "kill", "everything"))

	all := events(t)
	text, err := json.Marshal(all)
	must(t, err)
	if bytes.Contains(text, []byte("ghp_")) || bytes.Contains(text, []byte("private")) || len(text) > 16<<10 {
		t.Errorf("%d bytes: %s", len(text), text)
	}
	e := all[0]
	if !slices.Equal(e.Contacts, []string{"api.test"}) || e.Findings[0].Effect != "reveal" || e.Omitted != 85 || !strings.Contains(e.Subject(), "(cut from ") {
		t.Errorf("%+v", e)
	}
	if all[1].Subject() != "write a.txt" || all[2].Kind != "kill" || all[2].Seq != 3 {
		t.Errorf("%+v", all[1:])
	}
	if raw := read(t, firstFile()); bytes.Contains(raw, []byte("net.upload")) {
		t.Error("the file is readable without the key")
	}
	wantIntact(t, 3)
}

func TestLargestEventFitsALine(t *testing.T) {
	testhome.Empty(t)
	big := strings.Repeat("\x01", 9000)
	call := gate.Call{Host: big, Session: big, ID: big, Dir: big, Tool: big}
	d := gate.Decision{Rule: big, Reason: big, By: big, SentTo: big, Undo: big, Project: big}
	for i := range 2 * maxItems {
		call.Actions = append(call.Actions, gate.Action{Command: big})
		d.Findings = append(d.Findings, gate.Finding{Effect: "contact", Target: fmt.Sprint(i, big), Rule: big, Summary: big})
	}
	must(t, Record(config.Ledger{}, call, d))
	wantIntact(t, 1)
}

func TestOffWritesNothing(t *testing.T) {
	testhome.Empty(t)
	must(t, Note(config.Ledger{Off: true}, "kill", ""))
	if _, err := os.Stat(state.Path()); err == nil {
		t.Error("the state folder was made")
	}
}

func TestVerifyNamesTheRecord(t *testing.T) {
	for _, c := range []struct {
		want   string
		tamper func(lines []string) []string
	}{
		{"3 altered", func(l []string) []string { l[2] = l[2][:100] + "AAAAAA" + l[2][106:]; return l }},
		{"3 altered", func(l []string) []string { l[2] = "nonsense\n"; return l }},
		{"3 altered", func(l []string) []string { l[2] = "1 9" + l[2][3:]; return l }},
		{"3 altered", func(l []string) []string { return slices.Insert(l, 2, "nonsense\n") }},
		{"5 altered", func(l []string) []string { l[4] = strings.Replace(l[4], "\n", "\r\n", 1); return l }},
		{"1 missing", func(l []string) []string { return l[2:] }},
		{"3 missing", func(l []string) []string { return slices.Delete(l, 2, 3) }},
		{"4 missing", func(l []string) []string { return l[:3] }},
		{"5 missing", func(l []string) []string { l[4] = l[4][:50]; return l }},
		{"1 missing", func([]string) []string { return nil }},
		{"2 reordered", func(l []string) []string { l[1], l[2] = l[2], l[1]; return l }},
		{"2 reordered", func(l []string) []string { return slices.Insert(l, 3, l[1]) }},
	} {
		t.Run(c.want, func(t *testing.T) {
			testhome.Empty(t)
			fill(t, 5)
			write(t, firstFile(), []byte(strings.Join(c.tamper(slices.Collect(strings.Lines(string(read(t, firstFile()))))), "")))
			for _, when := range []string{"at once", "after more records"} {
				if _, got := faults(t, ""); got != c.want {
					t.Errorf("%s: got %q", when, got)
				}
				fill(t, 2)
			}
		})
	}
}

func TestLostHeadIsNeverForgotten(t *testing.T) {
	testhome.Empty(t)
	fill(t, 3)
	must(t, os.Remove(headFile()))
	for range 2 {
		if _, got := faults(t, ""); got != "4 unproven" {
			t.Errorf("got %q", got)
		}
		fill(t, 1)
	}
	if all := events(t); len(all) != 6 || all[3].Kind != Repaired {
		t.Errorf("%+v", all)
	}
}

func TestLostKey(t *testing.T) {
	testhome.Empty(t)
	fill(t, 2)
	must(t, os.Remove(state.KeyPath("ledger")))
	fill(t, 1)
	if report, got := faults(t, ""); got != "1 altered, 2 altered, 3 unproven" || report.Last != 4 {
		t.Errorf("got %q, %+v", got, report)
	}
}

func TestAnchorShowsARollback(t *testing.T) {
	testhome.Empty(t)
	fill(t, 2)
	records, head := read(t, firstFile()), read(t, headFile())
	fill(t, 1)
	anchor := wantIntact(t, 3).Hash
	fill(t, 1)
	if _, got := faults(t, anchor); got != "" {
		t.Errorf("got %q", got)
	}
	write(t, firstFile(), records)
	write(t, headFile(), head)
	fill(t, 2)
	if _, got := faults(t, anchor); got != "4 unproven" {
		t.Errorf("got %q", got)
	}
}

// A kill leaves some start of a record after the last one that the head counts.
func TestKillAtEveryByte(t *testing.T) {
	for _, before := range []int{0, 2} {
		testhome.Empty(t)
		fill(t, before)
		l, err := open(config.Ledger{})
		must(t, err)
		w, err := l.lock()
		must(t, err)
		w.close()
		head, start := read(t, headFile()), len(read(t, firstFile()))
		fill(t, 1)
		records := read(t, firstFile())
		for cut := start; cut <= len(records); cut++ {
			must(t, os.RemoveAll(l.segmentPath(3)))
			write(t, headFile(), head)
			write(t, firstFile(), records[:cut])
			kept := uint64(before + cut/len(records))
			wantIntact(t, kept)
			fill(t, 1)
			wantIntact(t, kept+1)
		}
	}
}

func TestConcurrentWritersAndReaders(t *testing.T) {
	testhome.Empty(t)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			for range 25 {
				if err := Note(config.Ledger{}, "mode", "auto"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 20 {
		if _, got := faults(t, ""); got != "" {
			t.Errorf("while writing: %s", got)
		}
	}
	group.Wait()
	if all := events(t); len(all) != 400 {
		t.Errorf("%d events", len(all))
	}
}

func TestStuckLockLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		testhome.Empty(t)
		l, err := open(config.Ledger{})
		must(t, err)
		stuck, err := l.lock()
		must(t, err)
		fill(t, 2)
		if all := events(t); len(all) != 2 || all[0].Seq != 0 {
			t.Errorf("%+v", all)
		}
		stuck.close()
		must(t, Note(config.Ledger{}, "resume", "all"))
		if all := events(t); wantIntact(t, 3).Queued != 0 || all[0].Subject() != "echo 0" || all[1].Subject() != "echo 1" {
			t.Errorf("%+v", all)
		}
	})
}

func TestRotation(t *testing.T) {
	testhome.Empty(t)
	follower, followed := reader(t), uint64(0)
	for range 30 {
		for range 10 {
			must(t, Record(config.Ledger{MaxMB: 1}, shellCall(strings.Repeat("word ", 1500)), gate.Decision{}))
		}
		must(t, follower.Next(func(e Event) error {
			if followed++; e.Seq != followed {
				t.Fatalf("followed to %d, want %d", e.Seq, followed)
			}
			return nil
		}))
	}
	segments, err := follower.ledger.segments()
	must(t, err)
	var size int64
	for _, s := range segments {
		size += s.size
	}
	report := wantIntact(t, 300)
	if followed != 300 || report.First == 1 || size > 1<<20 || size < 1<<19 {
		t.Errorf("followed %d; %d bytes; %+v", followed, size, report)
	}
	last, err := reader(t).Last(40, func(e Event) bool { return e.Seq%2 == 0 })
	if err != nil || len(last) != 40 || last[0].Seq != 222 || last[39].Seq != 300 {
		t.Errorf("%d events, %v", len(last), err)
	}
	must(t, os.Remove(follower.ledger.segmentPath(report.First)))
	if _, got := faults(t, ""); got != fmt.Sprint(report.First, " missing") {
		t.Errorf("with the oldest file removed: %q", got)
	}
}

func TestLinksAreRefused(t *testing.T) {
	for _, name := range []string{"", "keys", "keys/ledger", "ledger", "ledger/head", "ledger/000000000001.log"} {
		elsewhere := filepath.Join(testhome.Empty(t), "elsewhere")
		fill(t, 1)
		path := state.Path(name)
		must(t, os.Rename(path, elsewhere))
		must(t, os.Symlink(elsewhere, path))
		if err := Note(config.Ledger{}, "kill", ""); err == nil || !strings.Contains(err.Error(), path+" is ") {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	testhome.Empty(t)
	fill(t, 1)
	newer := append([]byte("2"), read(t, headFile())[1:]...)
	write(t, headFile(), newer)
	_, readErr := Open()
	for _, err := range []error{readErr, Note(config.Ledger{}, "kill", "")} {
		if err == nil || !strings.Contains(err.Error(), "upgrade Gate") {
			t.Error(err)
		}
	}
	if !bytes.Equal(read(t, headFile()), newer) {
		t.Error("the head was replaced")
	}
}

// FuzzEncode holds the hand-written encoder to encoding/json, for every field.
func FuzzEncode(f *testing.F) {
	f.Add("a \"b\" \\ \x00\n é \xff")
	f.Fuzz(func(t *testing.T, text string) {
		text += "."
		event := Event{
			Time: time.Unix(1e9, 5).UTC(), Omitted: 1, Contacts: []string{text, text},
			Actions: []Action{{text, text}}, Findings: []Finding{{text, text, text, text, text}},
		}
		for _, field := range reflect.ValueOf(&event).Elem().Fields() {
			if field.Kind() == reflect.String {
				field.SetString(text)
			}
		}
		var got, want Event
		standard, err := json.Marshal(event)
		must(t, err)
		must(t, json.Unmarshal(standard, &want))
		must(t, json.Unmarshal(event.encode(), &got))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

// FuzzVerify splices bytes into a ledger. No change within its records may pass.
func FuzzVerify(f *testing.F) {
	f.Add(uint(0), uint(1), []byte("2"))
	f.Add(uint(300), uint(0), []byte("\n"))
	f.Fuzz(func(t *testing.T, at, drop uint, insert []byte) {
		testhome.Empty(t)
		fill(t, 3)
		records := read(t, firstFile())
		at %= uint(len(records))
		changed := slices.Concat(records[:at], insert, records[at+drop%(uint(len(records))-at):])
		write(t, firstFile(), changed)
		if _, got := faults(t, ""); got == "" && !bytes.HasPrefix(changed, records) {
			t.Error("the change went unnoticed")
		}
	})
}

func BenchmarkRecord(b *testing.B) {
	for _, records := range []int{1, 1_000_000} {
		b.Run(fmt.Sprint("after ", records), func(b *testing.B) {
			testhome.Empty(b)
			cfg, call := config.Ledger{MaxMB: 1024}, shellCall("cd src && npm test -- --watch=false 2>&1 | tail -n 20")
			l, err := open(cfg)
			must(b, err)
			w, err := l.lock()
			must(b, err)
			d := new(gate.Gate).Check(b.Context(), call)
			event := callEvent(call, d)
			for range records {
				must(b, w.append(event.encode()))
			}
			w.close()
			for b.Loop() {
				must(b, Record(cfg, call, d))
			}
		})
	}
}
