package config

import (
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

func checkUnder(t *testing.T, text, dir, command string) gate.Decision {
	t.Helper()
	config, err := load(t, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	g := gate.Gate{Policy: config.For}
	return g.Check(t.Context(), gate.Call{Dir: dir, Actions: []gate.Action{{Kind: gate.RunCommand, Command: command, Shell: gate.POSIX}}})
}

func TestTheOfferedRuleCoversWhatWasAskedAndNoMore(t *testing.T) {
	home := testhome.New(t)
	for asked, others := range map[string][]string{
		"git push -f": {"git switch main && git push -f", "git push -f --all", "git push -f origin main"},
		"kubectl --context dev delete ns web": {
			"kubectl --context prod delete ns web", "kubectl delete ns web", "kubectl --context dev delete ns web --context prod",
		},
		"kubectl delete pod web":                   {"kubectl -n prod delete pod web"},
		"psql -h localhost -c 'DROP TABLE a;'":     {"psql -h db.example.com -c 'DROP TABLE a;'", "psql -h localhost -c 'DROP TABLE a, users;'"},
		`psql -c "DELETE FROM t; SELECT 'a|*'"`:    {`psql -c "DELETE FROM t; SELECT 'a"`},
		"mysql -pS3cr3tPassw0rd -e 'DROP TABLE a'": {"mysql -h db.example.com -pS3cr3tPassw0rd -e 'DROP TABLE a'"},
		"docker compose down -v":                   {"docker compose -f prod.yml down -v", "docker --context prod compose down -v"},
		"terraform apply -var-file dev.tfvars":     {"terraform apply -var-file prod.tfvars"},
		"rm -rf ~/Documents":                       {"rm -rf ~/other"},
	} {
		text := "rules = [\n"
		for _, finding := range checkUnder(t, "", home+"/app", asked).Findings {
			if finding.Exception != "" {
				text += finding.Exception + ",\n"
			}
		}
		text += "]"
		if d := checkUnder(t, text, home+"/app", asked); d.Verdict == gate.Ask || strings.Contains(text, "S3cr3t") {
			t.Errorf("%s: %s under %s", asked, d.Verdict, text)
		}
		if d := checkUnder(t, text, home+"/clean", asked); d.Verdict != gate.Ask {
			t.Errorf("%s: %s in another project under %s", asked, d.Verdict, text)
		}
		for _, other := range others {
			if d := checkUnder(t, text, home+"/app", other); d.Verdict != gate.Ask {
				t.Errorf("%s: %s under %s", other, d.Verdict, text)
			}
		}
	}
}

func TestTrustCoversWorktreesAndItsLossIsSaid(t *testing.T) {
	home := testhome.New(t)
	const policy = "rules = [{ verdict = 'allow', command = 'terraform apply' }]\n"
	testhome.Write(t, home, map[string]string{"app/.gate.toml": policy, "claimed/.git": "gitdir: " + home + "/app/.git/worktrees/fy\n"})
	testhome.Git(t, home+"/app", "worktree add ../fy")
	if repository, err := LoadRepository(home + "/app"); err != nil || repository.Trust() != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]gate.Verdict{"/fy": gate.Allow, "/claimed": gate.Ask} {
		if d := checkUnder(t, "", home+dir, "terraform apply"); d.Verdict != want || strings.Contains(d.Reason, "gate trust") {
			t.Errorf("in %s: %s. %s", dir, d.Verdict, d.Reason)
		}
	}
	testhome.Write(t, home, map[string]string{"app/.gate.toml": policy + "# edited\n"})
	if d := checkUnder(t, "", home+"/app", "terraform apply"); d.Verdict != gate.Ask || !strings.HasSuffix(d.Reason, LostTrustNote) {
		t.Errorf("after an edit: %s. %s", d.Verdict, d.Reason)
	}
}

func TestRulesThatCanFitNothingAreNamed(t *testing.T) {
	testhome.Empty(t)
	for condition, want := range map[string]string{
		"command = 'cd db && make'": "one program", "command = 'Bash(git push:*)'": "a host's settings", "path = 'a', project = 'app'": "not a whole path",
	} {
		if _, err := load(t, "rules = [{ verdict = 'deny', "+condition+" }]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", condition, err)
		}
	}
}
