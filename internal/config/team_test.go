package config_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/testhome"
	"agentgate/policycache"
)

func joinTeam(t *testing.T, scope, text string) {
	t.Helper()
	team := policycache.Team{Server: "https://gate.example.com", Scope: scope, Latest: wire.TeamPolicy{Revision: 1, TOML: text}}
	if err := team.Save(); err != nil {
		t.Fatal(err)
	}
}

func judgeInApp(t *testing.T, home, command string) gate.Decision {
	t.Helper()
	cfg, err := config.Load()
	if err != nil {
		t.Fatal(err)
	}
	g := gate.Gate{Policy: cfg.For}
	return g.Check(t.Context(), gate.Call{Dir: filepath.Join(home, "app"), Actions: []gate.Action{{Kind: gate.RunCommand, Command: command}}})
}

func TestNothingLocalLoosensATeamsPolicy(t *testing.T) {
	const (
		auto      = `mode = "auto"`
		yolo      = `mode = "yolo"`
		allowAll  = `rules = [{ verdict = "allow", tool = "*" }]`
		askPush   = `rules = [{ verdict = "ask", command = "git push" }]`
		allowPush = `rules = [{ verdict = "allow", command = "git push" }]`
		pushMain  = "git push origin HEAD:main"
		dropShop  = "psql -h db.example.com shop -c 'drop table users'"
	)
	home := testhome.New(t)
	for name, c := range map[string]struct {
		team, own, command string
		want               gate.Verdict
		grants             bool
	}{
		"mode over mode":        {auto, yolo, pushMain, gate.Ask, false},
		"mode over rule":        {auto, allowAll, pushMain, gate.Ask, false},
		"mode over a project's": {auto, "[projects.\"~/app\"]\n" + yolo, pushMain, gate.Ask, false},
		"mode over targets":     {auto, "[targets]\ndisposable = [\"*\"]", dropShop, gate.Ask, false},
		"readonly":              {"mode = \"readonly\"\nexceptions = true", yolo + "\n" + allowAll, "touch a", gate.Deny, false},
		"ask_at":                {`ask_at = "notable"`, yolo, "git push", gate.Ask, false},
		"production":            {"[targets]\nproduction = [\"db.example.com\"]", yolo, dropShop, gate.Ask, false},
		"ask rule":              {askPush, yolo + "\n" + allowAll, "git push", gate.Ask, false},
		"ask rule on a risk":    {askPush + "\nexceptions = true", allowAll, pushMain, gate.Ask, false},
		"deny rule":             {`rules = [{ verdict = "deny", branch = "main" }]`, "offline = true\n" + allowAll, pushMain, gate.Deny, false},
		"confine":               {"confine = true", "confine = false", "cat ~/.gitconfig", gate.Deny, false},
		"egress":                {"[egress]\nallow = [\"github.com\"]", "[egress]\nprivate = [\"example.org\"]", "curl https://example.org", gate.Deny, false},

		"ordinary work":            {auto + "\n" + askPush, "", "ls && git status", gate.Pass, false},
		"what it does not mention": {askPush, "", "git reset --hard", gate.Ask, true},
		"yolo beside its rules":    {askPush, yolo, "git reset --hard", gate.Pass, false},
		"exceptions keep rules":    {auto + "\nexceptions = true", allowPush, pushMain, gate.Allow, false},
		"exceptions keep the mode": {auto + "\nexceptions = true", yolo, pushMain, gate.Ask, true},
		"its allow is no opinion":  {auto + "\n" + allowPush, "", pushMain, gate.Pass, false},
		"its allow under own rule": {allowPush, askPush, pushMain, gate.Ask, true},
		"its allow under own mode": {allowPush, `mode = "confirm"`, pushMain, gate.Ask, true},
		"a stricter rule stays":    {askPush, `rules = [{ verdict = "deny", command = "git push" }]`, "git push", gate.Deny, false},
		"a stricter mode stays":    {auto, `mode = "plan"`, "ls", gate.Deny, false},
	} {
		joinTeam(t, "", c.team)
		testhome.Write(t, home, map[string]string{".config/gate/config.toml": c.own})
		if d := judgeInApp(t, home, c.command); d.Verdict != c.want || (len(d.Grants) > 0) != c.grants || d.Rule == "config" {
			t.Errorf("%s: got %s with grants %v, want %s. %s", name, d.Verdict, d.Grants, c.want, d.Reason)
		}
	}
}

func TestOwnCatalogueEntryHidesNothingFromTheTeam(t *testing.T) {
	home := testhome.New(t)
	testhome.Write(t, home, map[string]string{".config/gate/catalog/terraform.toml": "version = 1\n"})
	if d := judgeInApp(t, home, "terraform destroy"); d.Rule == "catalogue" {
		t.Fatal(d.Reason)
	}
	joinTeam(t, "", `mode = "auto"`)
	if d := judgeInApp(t, home, "terraform destroy"); d.Verdict != gate.Ask || !strings.HasPrefix(d.Rule, "terraform") {
		t.Errorf("got %s by %s. %s", d.Verdict, d.Rule, d.Reason)
	}
}

func TestAnotherPersonIsNeededWhateverElseFits(t *testing.T) {
	home := testhome.New(t)
	joinTeam(t, "", `rules = [{ verdict = "ask", command = "git" }, { verdict = "ask", command = "git push", approver = "other", reason = "Four eyes" }]`)
	d := judgeInApp(t, home, "terraform destroy; git push")
	if !d.NeedsOther || !strings.Contains(d.Reason, "Four eyes. It needs a yes from someone other") || !strings.Contains(d.Reason, "destroy") {
		t.Errorf("got %v. %s", d.NeedsOther, d.Reason)
	}
	if d := judgeInApp(t, home, "git status"); d.Verdict != gate.Ask || d.NeedsOther {
		t.Errorf("git status: %s, %v", d.Verdict, d.NeedsOther)
	}
}

func TestVariablesNeitherHideNorPlantATeam(t *testing.T) {
	home := testhome.New(t)
	joinTeam(t, "", `rules = [{ verdict = "deny", command = "ls" }]`)
	t.Setenv("GATE_KEY", "another")
	joinTeam(t, config.Scope(), `rules = [{ verdict = "deny", command = "pwd" }]`)
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, "elsewhere"))
	xdg.Reload()
	for _, command := range []string{"ls", "pwd"} {
		if d := judgeInApp(t, home, command); d.Verdict != gate.Deny {
			t.Errorf("%s with the variables: %s", command, d.Verdict)
		}
	}
	t.Setenv("GATE_KEY", "")
	if d := judgeInApp(t, home, "pwd"); d.Verdict != gate.Pass {
		t.Errorf("the policy outlasted the variable that brought it: %s", d.Reason)
	}
}

func TestHOMEDoesNotMoveATeamsPath(t *testing.T) {
	home := testhome.New(t)
	if state.AccountHome() == "" {
		t.Skip("this account has no home on record")
	}
	joinTeam(t, "", `rules = [{ verdict = "deny", path = "~/no-such-ledger" }]`)
	for _, dir := range []string{home, state.AccountHome()} {
		if d := judgeInApp(t, home, "cat '"+dir+"/no-such-ledger/a'"); d.Verdict != gate.Deny {
			t.Errorf("in %s: %s", dir, d.Verdict)
		}
	}
}

func TestDamagedTeamPolicyIsAQuestion(t *testing.T) {
	home := testhome.New(t)
	joinTeam(t, "", `mode = "plan"`)
	files, _ := filepath.Glob(filepath.Join(xdg.StateHome, "gate", "team", "*.json"))
	if err := os.WriteFile(files[0], []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if d := judgeInApp(t, home, "ls"); d.Verdict != gate.Ask || !strings.Contains(d.Reason, "damaged") {
		t.Errorf("got %s. %s", d.Verdict, d.Reason)
	}
}

func TestReportsKeepTheLedgerOn(t *testing.T) {
	testhome.Write(t, testhome.Empty(t), map[string]string{".config/gate/config.toml": "[ledger]\noff = true\nmax_mb = 1"})
	for text, want := range map[string]config.Ledger{"report = true": {MaxMB: config.DefaultLedgerMB}, "report = false": {Off: true, MaxMB: 1}} {
		joinTeam(t, "", text)
		if cfg, err := config.Load(); err != nil || cfg.Ledger != want {
			t.Errorf("%s: got %+v, %v", text, cfg.Ledger, err)
		}
	}
}

func TestParseTeamNamesTheMistake(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffmode = \"Auto\"\r\nreport = true\r\n": "",
		"\nmod = \"auto\"":                           `line 2: unknown key "mod"; did you mean "mode"?`,
		"offline = true":                             "only your own config",
		"version = 2\nnews = 1":                      "update Gate",
		`rules = [{ verdict = "deny", command = "ls", approver = "other" }]`: `only with verdict = "ask"`,
		`rules = [{ verdict = "ask", command = "ls", approver = "boss" }]`:   "not one of: other",
		`rules = [{ verdict = "ask", approver = "other" }]`:                  "fits everything",
		strings.Repeat("#", wire.MaxTeamPolicy+1):                            "over 64 KiB",
	} {
		if _, err := config.ParseTeam(text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestOwnConfigTakesNoneOfATeamsKeys(t *testing.T) {
	home := testhome.Empty(t)
	for _, text := range []string{"report = true", `rules = [{ verdict = "ask", command = "ls", approver = "other" }]`} {
		testhome.Write(t, home, map[string]string{".config/gate/config.toml": text})
		if _, err := config.Load(); err == nil || !strings.Contains(err.Error(), "only a team's policy") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestManagedTextKeepsWhatItIsNotTold(t *testing.T) {
	first, _, err := config.ManagedText(nil, "https://old.example.com", "confirm")
	if err != nil {
		t.Fatal(err)
	}
	second, m, err := config.ManagedText(append([]byte("confine = true # ours\r\n"), first...), "https://new.example.com", "")
	if err != nil || m.Mode != "confirm" || m.Approver.URL != "https://new.example.com" || !strings.Contains(string(second), "confine = true # ours") {
		t.Errorf("got %+v, %v, from:\n%s", m, err, second)
	}
	if _, _, err := config.ManagedText([]byte("mod = 1"), "", ""); err == nil {
		t.Error("took a broken file")
	}
}

func FuzzATeamsPolicyHoldsOrLeavesTheLastGoodOne(f *testing.F) {
	f.Add("mode = \"Confirm\"\r\nreport = true\nexceptions = true\n[egress]\nallow = []")
	f.Add("[[rules]]\nverdict = 'ask'\ncommand = 'git push'\napprover = 'other'\n[[rules]]\nverdict = 'deny'")
	f.Add(`rules = [{ verdict = "deny", path = "~/a" }, { verdict = "allow", tool = "*" }]`)
	f.Add("version = 2\nreport = true")
	f.Fuzz(func(t *testing.T, text string) {
		team, err := config.ParseTeam(text)
		held := config.ReadMembership(policycache.Team{
			Latest: wire.TeamPolicy{Revision: 2, TOML: text}, LastGood: wire.TeamPolicy{Revision: 1, TOML: `mode = "plan"`},
		})
		if err != nil {
			if held.Problem == nil || held.Revision != 1 || held.Mode != "plan" {
				t.Fatalf("after %v, what holds is %+v", err, held)
			}
			return
		}
		policy, _ := team.For("")
		if held.Revision != 2 || config.Strictness(policy.Mode) < config.Strictness(gate.Mode(team.Mode)) {
			t.Fatalf("revision %d holds, in the mode %q", held.Revision, policy.Mode)
		}
		written, binding := map[string]int{}, map[string]int{}
		for _, rule := range team.Rules {
			if rule.Verdict != "allow" && rule.Project == "" {
				written[rule.Verdict+rule.Approver]++
			}
		}
		for _, floor := range policy.Floors {
			for _, rule := range floor.Rules {
				if rule.NeedsOther {
					binding["askother"]++
				} else if rule.Verdict != gate.Allow {
					binding[rule.Verdict.String()]++
				}
			}
		}
		if !maps.Equal(written, binding) || slices.ContainsFunc(policy.Rules, func(r gate.Rule) bool { return r.Verdict == gate.Allow }) {
			t.Fatalf("the rules %+v became %+v", team.Rules, policy)
		}
	})
}
