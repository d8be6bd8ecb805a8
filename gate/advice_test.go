package gate_test

import (
	"slices"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

func TestAdviceIsSafeAndFits(t *testing.T) {
	app := testhome.New(t) + "/app"
	testhome.Write(t, app, map[string]string{"package.json": `{"scripts": {"test:e2e": "docker compose down -v"}}`, "key.pem": "stands for a key\n"})
	for _, c := range []struct{ command, says, never string }{
		{"rm .env", "Move it aside", "Commit"},
		{"rm -rf data", " aside", "Commit"},
		{"rm -rf .git", "Move it aside", "Commit"},
		{"rm -rf notes", "Commit it first", "person"},
		{"yarn publish", "npm pack", "Use --dry-run"},
		{"yarn publish --dry-run", "publishes a package", "Use --dry-run"},
		{"npm run test:e2e", "through npm run test:e2e", "Leave out -v"},
		{"sudo docker compose down -v", "Leave out -v", "through"},
		{"psql -c 'DROP DATABASE app'", "Leave it to the person", "records"},
		{"psql -c 'DELETE FROM users'", "Name the records", "Leave it"},
		{"node -e 'prisma.user.deleteMany()'", "every row of a table", "collection"},
	} {
		if d := judge(t, app, gate.Policy{}, sh(c.command)); !strings.Contains(d.Reason, c.says) || strings.Contains(d.Reason, c.never) {
			t.Errorf("%s: %q", c.command, d.Reason)
		}
	}
}

func TestASubcommandStartsAsItWasTyped(t *testing.T) {
	app := caseHome(t) + "/app"
	for _, command := range []string{"docker compose down -v", "podman compose down -v", "dotnet ef database drop"} {
		findings := judge(t, app, gate.Policy{}, sh(command)).Findings
		if !slices.ContainsFunc(findings, func(f gate.Finding) bool { return f.Verdict == gate.Ask && f.Command == command }) {
			t.Errorf("%s: %+v", command, findings)
		}
	}
}
