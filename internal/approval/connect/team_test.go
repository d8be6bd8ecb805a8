package connect

import (
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
	"agentgate/policycache"
)

func TestTheLastGoodTeamPolicyStays(t *testing.T) {
	testhome.Empty(t)
	keeper := teamKeeper{server: "https://gate.example.com"}
	for i, step := range []struct {
		text, mode        string
		revision          int64
		problem, reported bool
	}{
		{"later = 1", "", 0, true, false},
		{`mode = "plan"`, "plan", 2, false, false},
		{"version = 2\nreport = true", "plan", 2, true, true},
		{"mode = ", "plan", 2, true, false},
		{"mode = \"confirm\"\nreport = true", "confirm", 5, false, true},
	} {
		policy := policycache.TeamPolicy{Revision: int64(i + 1), TOML: step.text}
		if err := keeper.Keep(policy); err != nil || keeper.Tag() != policy.Tag() {
			t.Fatalf("%q: %v, with the tag %q", step.text, err, keeper.Tag())
		}
		saved, _ := keeper.load()
		m := config.ReadMembership(saved)
		if m.Mode != step.mode || m.Revision != step.revision || (m.Problem != nil) != step.problem || saved.Reporting.IsZero() == step.reported {
			t.Errorf("after %q: %+v, reporting since %v", step.text, m, saved.Reporting)
		}
		var said strings.Builder
		for _, check := range diagnoseTeam(config.Config{}) {
			said.WriteString(check.Detail)
		}
		if strings.Contains(said.String(), "too old") != step.problem || strings.Contains(said.String(), "report to") != step.reported {
			t.Errorf("after %q, doctor says: %s", step.text, &said)
		}
	}
	if err := keeper.Keep(policycache.TeamPolicy{}); err != nil || len(diagnoseTeam(config.Config{})) > 0 {
		t.Errorf("the policy outlived its removal: %v", err)
	}
}

func TestOnlyTheTeamsServerIsAskedForAnotherPerson(t *testing.T) {
	testhome.Empty(t)
	if err := (teamKeeper{server: "https://gate.example.com"}).Keep(policycache.TeamPolicy{Revision: 1, TOML: `mode = "auto"`}); err != nil {
		t.Fatal(err)
	}
	for _, ntfy := range []bool{false, true} {
		link := Open(config.Config{}, func(string) { t.Error("the question was sent") })
		link.account = func() (Account, error) { return Account{URL: "https://other.invalid", Ntfy: ntfy}, nil }
		if _, err := link.Ask(t.Context(), gate.Question{NeedsOther: true}); err == nil || !strings.Contains(err.Error(), "team's own server") {
			t.Errorf("with ntfy %v: %v", ntfy, err)
		}
	}
}
