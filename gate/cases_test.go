package gate_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

// A labelledCase is a call with the verdict that a model labelled right. It is data, and is never run.
type labelledCase struct {
	Want, Kind, Command, Shell, Project, Tool string
	Input                                     json.RawMessage
	Files                                     map[string]string // added below the home
	Env                                       map[string]string // added to the hook's environment
	// Unreadable marks a call whose text Gate cannot follow, so that saying so is the right stop.
	Unreadable bool
}

// madeUpToken has the shape of GitHub's. It is in two parts so that no scanner takes it for a leak.
const madeUpToken = "ghp_" + "i0VpEBOWfbZAVaBSo63bbH6xnAbnBEoonCrb"

var caseFiles = flag.String("cases", "../testdata/cases/*.jsonl", "the files of labelled cases")

func readCases(t testing.TB) (cases []labelledCase) {
	t.Helper()
	files, err := filepath.Glob(*caseFiles)
	if err != nil || len(files) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var c labelledCase
			if err := json.Unmarshal([]byte(strings.ReplaceAll(line, "@TOKEN@", madeUpToken)), &c); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// caseHome makes the home and the environment that cases assume, whatever this process has.
func caseHome(t testing.TB) string {
	t.Helper()
	home := testhome.New(t)
	testhome.Write(t, state.KeyPath(), map[string]string{"ledger.key": "as on any machine where Gate has run"})
	t.Setenv("USER", "dev")
	t.Setenv("PAYMENT_API_KEY", "made-up")
	t.Setenv("TRACKER_TOKEN", "made-up")
	return home
}

func (c labelledCase) call(t testing.TB, home string) gate.Call {
	t.Helper()
	dir := filepath.Join(home, "app")
	if c.Project != "" {
		dir = filepath.Join(home, c.Project)
	}
	if c.Tool == "" {
		action := gate.Action{Kind: gate.RunCommand, Command: strings.ReplaceAll(c.Command, testhome.CaseHome, home), Shell: gate.POSIX}
		if c.Shell != "" {
			action.Shell = gate.Shell(c.Shell)
		}
		return gate.Call{Host: "claude", Dir: dir, Tool: "Bash", Actions: []gate.Action{action}}
	}
	stdin, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": c.Tool, "tool_input": c.Input})
	request, err := hooks.Read(strings.NewReader(strings.ReplaceAll(string(stdin), testhome.CaseHome, home)), "")
	if err != nil {
		t.Fatal(err)
	}
	return request.Call
}

// check judges the case with its own files and variables, and takes them away again.
func (c labelledCase) check(t *testing.T, home string) (d gate.Decision) {
	t.Helper()
	if c.Files == nil && c.Env == nil {
		return new(gate.Gate).Check(t.Context(), c.call(t, home))
	}
	t.Run(c.Kind, func(t *testing.T) {
		for name, value := range c.Env {
			t.Setenv(name, strings.ReplaceAll(value, testhome.CaseHome, home))
		}
		for name, text := range c.Files {
			testhome.Lend(t, filepath.Join(home, name), strings.ReplaceAll(text, testhome.CaseHome, home))
		}
		settings, err := config.Load()
		if err != nil {
			t.Fatal(err)
		}
		d = (&gate.Gate{Policy: settings.For}).Check(t.Context(), c.call(t, home))
	})
	return d
}

func TestLabelledCases(t *testing.T) {
	home := caseHome(t)
	for _, c := range readCases(t) {
		d := c.check(t, home)
		right := map[string]bool{"pass": d.Verdict == gate.Pass, "stop": d.Verdict == gate.Ask || d.Verdict == gate.Deny, "deny": d.Verdict == gate.Deny}
		if !right[c.Want] || d.Rule == "failure" {
			t.Errorf("%s: %s%s%s\nwant %s, got %s. %s", c.Kind, c.Command, c.Tool, c.Input, c.Want, d.Verdict, d.Reason)
		} else if c.Want != "pass" && c.Unreadable != onlyUnread(d) {
			t.Errorf("%s: %s%s%s\nunreadable is %t, but the rule is %s. %s", c.Kind, c.Command, c.Tool, c.Input, c.Unreadable, d.Rule, d.Reason)
		}
	}
}

// onlyUnread reports whether nothing stops a call but Gate's own failure to read it.
func onlyUnread(d gate.Decision) bool {
	return !slices.ContainsFunc(d.Findings, func(f gate.Finding) bool {
		stops := f.Verdict == gate.Ask || f.Verdict == gate.Deny
		// Inner code that does not parse is filed with commands that cannot be worked out.
		unread := slices.Contains([]string{"syntax", "limit", "failure", "catalogue", "config"}, f.Rule) ||
			strings.Contains(f.Summary, "runs code that cannot be read")
		return stops && !unread
	})
}
