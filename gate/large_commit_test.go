package gate_test

import (
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/stakes/scan"
	"agentgate/internal/testkit/testhome"
)

func TestACommitOfTextTooLargeToScanAsks(t *testing.T) {
	app := caseHome(t) + "/app"
	testhome.Write(t, app, map[string]string{"rows.sql": strings.Repeat("x\n", scan.MaxFile/2+1), "film.mov": strings.Repeat("\x00\x00\x00x", scan.MaxFile/4+1)})
	for file, want := range map[string]gate.Verdict{"rows.sql": gate.Ask, "film.mov": gate.Pass} {
		d := judge(t, app, gate.Policy{}, sh("git add "+file+" && git commit -m x"))
		if d.Verdict != want || strings.Contains(d.Reason, file) != (want == gate.Ask) {
			t.Errorf("%s: got %s, want %s. %s", file, d.Verdict, want, d.Reason)
		}
	}
}
