package gate_test

import (
	"path/filepath"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

func TestDiffsAndLogsKeepToTheIgnoreFile(t *testing.T) {
	dir := filepath.Join(caseHome(t), "clean")
	policy := gate.Policy{Ignore: []string{"/private/\n"}}
	try := func(want gate.Verdict, commands ...string) {
		t.Helper()
		for _, command := range commands {
			if d := judge(t, dir, policy, sh(command)); d.Verdict != want {
				t.Errorf("%s: got %s, want %s. %s", command, d.Verdict, want, d.Reason)
			}
		}
	}
	testhome.Write(t, dir, map[string]string{"private/people.csv": "alice\n"})
	testhome.Git(t, dir, "add -A", "commit -m people")
	testhome.Write(t, dir, map[string]string{"README.md": "more\n"})
	testhome.Git(t, dir, "commit -am readme")
	try(gate.Deny, "git log -p", "git show HEAD~1", "git diff HEAD~2", "git show HEAD:private/people.csv", "git -C src log -p -2")
	try(gate.Pass, "git diff", "git show", "git log -p -1", "git log --stat", "git log -p -- src", "git diff --stat HEAD~2", "git diff no-such-commit")

	testhome.Write(t, dir, map[string]string{"private/people.csv": "alice\nbob\n"})
	try(gate.Deny, "git diff", "git diff HEAD | cat", "git diff -- 'private/*.csv'")
	try(gate.Pass, "git diff --cached", "git diff README.md", "git diff --name-only")

	testhome.Git(t, dir, "commit -am bob")
	testhome.Write(t, dir, map[string]string{"private/new.csv": "carol\n", "README.md": "still more\n"})
	testhome.Git(t, dir, "commit -m readme README.md", "commit --allow-empty -m nothing")
	try(gate.Deny, "git add -A && git diff --cached", "git add . && git commit -m new && git show", "git diff --cached; git add -A; git diff --cached")
	try(gate.Pass, "git add -A && git diff --cached src", "git add src && git diff --cached", "git add -A && git commit -m new && git diff HEAD",
		"git add -A && git diff --cached '*.md'", "git diff --name-only | xargs git add && git diff --cached", "git add -A && git reset && git diff --cached", "git add -A && git commit -m new && git show HEAD~1")
}
