package gate_test

import (
	"testing"

	"agentgate/gate"
)

func TestTheFirstPromptSettlesTheProject(t *testing.T) {
	home := caseHome(t)
	g := &gate.Gate{Runs: t.TempDir()}
	for _, dir := range []string{"/app/src", "/clean"} {
		if err := g.Prompted(t.Context(), gate.Call{Host: "codex", Session: "s", Dir: home + dir}); err != nil {
			t.Fatal(err)
		}
	}
	d := g.Check(t.Context(), gate.Call{Host: "codex", Session: "s", Dir: home + "/Documents", Actions: []gate.Action{sh("rm thesis.md")}})
	if d.Verdict != gate.Ask || d.Project != home+"/app" {
		t.Errorf("%s in the project %s. %s", d.Verdict, d.Project, d.Reason)
	}
}
