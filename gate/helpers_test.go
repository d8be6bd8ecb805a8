package gate_test

import (
	"path/filepath"
	"strings"
	"testing"

	"agentgate/gate"
)

// A row is a call, and the verdict and rule that it must get.
type row struct {
	action gate.Action
	want   gate.Verdict
	rule   string
}

func sh(command string) gate.Action {
	return gate.Action{Kind: gate.RunCommand, Command: command, Shell: gate.POSIX}
}

func onFile(kind gate.ActionKind, path string) gate.Action {
	return gate.Action{Kind: kind, Path: path, Content: "text"}
}

func fetch(url string) gate.Action { return gate.Action{Kind: gate.FetchURL, URL: url} }

func judge(t testing.TB, dir string, policy gate.Policy, action gate.Action) gate.Decision {
	t.Helper()
	g := gate.Gate{Policy: func(string) (gate.Policy, error) { return policy, nil }}
	return g.Check(t.Context(), gate.Call{Dir: dir, Tool: "Tool", Actions: []gate.Action{action}})
}

func expect(t *testing.T, home string, policy gate.Policy, rows []row) {
	t.Helper()
	for _, r := range rows {
		if d := judge(t, filepath.Join(home, "app"), policy, r.action); d.Verdict != r.want || d.Rule != r.rule {
			t.Errorf("%s %s%s%s: got %s by %q, want %s by %q. %s", r.action.Kind, short(r.action.Command), r.action.Path, r.action.URL, d.Verdict, d.Rule, r.want, r.rule, d.Reason)
		}
	}
}

func short(text string) string { return strings.ToValidUTF8(text[:min(len(text), 120)], "") }
