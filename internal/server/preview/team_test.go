package preview

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
)

func TestJudgeFollowsTheDraft(t *testing.T) {
	const noTerraform = `rules = [{ verdict = "deny", command = "terraform apply", reason = "Use the pipeline." }]`
	for _, c := range []struct {
		policy, command string
		want            gate.Verdict
		reason          string
	}{
		{"", "npm test && rm -rf build", gate.Pass, ""},
		{"", "git push origin main", gate.Ask, "main"},
		{"", "rm -rf ~", gate.Deny, "home"},
		{noTerraform, "cd infra && sudo terraform apply", gate.Deny, "Use the pipeline."},
		{noTerraform, "terraform plan", gate.Pass, ""},
		{`mode = "readonly"`, "touch a", gate.Deny, "readonly"},
		{`rules = [{ verdict = "ask", path = "migrations" }]`, "echo > migrations/1.sql", gate.Ask, ""},
		{`egress.allow = ["example.com"]`, "curl https://example.org", gate.Deny, "example.org"},
	} {
		team, err := config.ParseTeam(c.policy)
		if got := Judge(t.Context(), team, c.command); err != nil || got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s under %s: got %+v, error %v", c.command, c.policy, got, err)
		}
	}
}

func TestJudgeSeesNothingOfTheServer(t *testing.T) {
	testhome.Empty(t)
	dir := filepath.ToSlash(t.TempDir())
	commands := []string{
		"bash DIR/x.sh", "cd DIR && npm test", "cat DIR/.env", "grep -r KEY DIR", "rm DIR/*", "cd DIR && git nuke", "git nuke", "psql -f DIR/x.sql",
		"psql -c 'DELETE FROM a'", "rm -rf ~/$USER", "rm -rf $XDG_DATA_DIRS", "rm -rf ./$ON_THE_SERVER/*",
	}
	judgeAll := func() (all []Judgement) {
		for _, command := range commands {
			all = append(all, Judge(t.Context(), config.Team{}, strings.ReplaceAll(command, " DIR", " "+dir)))
		}
		return all
	}
	before := judgeAll()
	for name, text := range map[string]string{
		"x.sh": "rm -rf ~", "package.json": `{"scripts": {"test": "rm -rf ~"}}`, ".env": "API_KEY=" + strings.Repeat("q7Zx", 8),
		"x.sql": "DROP TABLE a", "gitconfig": "[alias]\nnuke = push --force",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": dir + "/gitconfig", "PGHOST": "prod.example.com", "USER": "operator", "XDG_DATA_DIRS": "/srv/private", "ON_THE_SERVER": "1",
	} {
		t.Setenv(name, value)
	}
	for i, after := range judgeAll() {
		if after != before[i] {
			t.Errorf("%s: %+v became %+v", commands[i], before[i], after)
		}
	}
}
