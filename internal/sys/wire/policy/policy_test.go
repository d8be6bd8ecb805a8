package policy

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWhatAnApprovingPatternCovers(t *testing.T) {
	for _, c := range []struct {
		pattern, command string
		want             bool
	}{
		{"git status", "git status", true},
		{"git status", "git status -s", false},
		{"git push:*", "git push", true},
		{"git push:*", "git push -f origin", true},
		{"git push:*", "git pushall", false},
		{"git push --force:*", "git push --force-with-lease", false},
		{"npm run deploy:*", "npm run deploy-prod", false},
		{"rm -rf build/:*", "rm -rf build/cache", true},
		{"rm -rf build/:*", "rm -rf build/../../Documents", false},
		{"rm -rf build/*", "rm -rf build/cache", true},
		{"rm -rf build/*", "rm -rf build/a/b", false},
		{"rm -rf build/*", "rm -rf build/..", false},
		{"rm -rf build/**", "rm -rf build/a/b", true},
		{"kubectl delete pod * -n dev", "kubectl delete pod web -n dev", true},
		{"kubectl delete pod * -n dev", "kubectl delete pod web -n prod", false},
		{"a*a*a*a*a*a*a*a*a*", "aaaaaaaaaaa", false},
	} {
		if got := matches(c.pattern, c.command) && !overreaches(c.pattern, c.command); got != c.want {
			t.Errorf("matches(%q, %q) = %v", c.pattern, c.command, got)
		}
	}
}

func TestRuleOrder(t *testing.T) {
	p, err := Parse([]byte(`{"defaultTimeoutSeconds":60,"defaultTimeoutAction":"deny","policies":[{"tool":"*"},{"tool":"Bash"},
		{"tool":"Bash(git:*)"},{"tool":"Bash(git push)"},{"tool":"Bash(git push:*)"},{"tool":"Bash(rm:*)","repoKey":"example.com/other"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{"git push": "Bash(git push)", "git push -f": "Bash(git push:*)", "git reset": "Bash(git:*)", "rm x": "Bash"} {
		if got := p.Match("Bash", command); got.Tool != want || got.TimeoutAction != "deny" {
			t.Errorf("%s: got %+v, want %s", command, got, want)
		}
	}
	if got := p.For("Write", nil); got.Tool != "*" {
		t.Errorf("a write got %s", got.Tool)
	}
}

func TestStandingYesNamesAProgram(t *testing.T) {
	for tool, want := range map[string]bool{
		"Bash(git push:*)": true, "Bash(terraform:*)": true, "Bash(rm -rf build/*)": true,
		"*": false, "Bash": false, "Write": false, "Bash()": false, "Bash(*)": false, "Bash(:*)": false, "Bash( :*)": false, "Bash(g**)": false, "Bash(** **)": false,
	} {
		if got := (Rule{Tool: tool, TimeoutAction: "approve", TimeoutSeconds: new(0.0)}).StandingYes(); got != want {
			t.Errorf("%s: got %v", tool, got)
		}
	}
}

func FuzzGlob(f *testing.F) {
	f.Add("rm */a**", "rm x/a/b")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		oracle, err := regexp.Compile("(?s)^" + strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*").Replace(regexp.QuoteMeta(pattern)) + "$")
		if err == nil && utf8.ValidString(text) && glob(pattern, text) != oracle.MatchString(text) {
			t.Errorf("glob(%q, %q) = %v", pattern, text, glob(pattern, text))
		}
	})
}

func TestAStrictRuleIsAPlainPrefix(t *testing.T) {
	for _, c := range []struct{ approves, strict, command string }{
		{"git push:*", "git push --force:*", "git push --force-with-lease origin main"},
		{"npm run:*", "npm run deploy:*", "npm run deploy-prod"},
		{"rm:*", "rm -rf data/:*", "rm -rf data/../data/x"},
	} {
		p := Policy{TimeoutSeconds: new(0.0), TimeoutAction: Approve, Rules: []Rule{
			{Tool: "Bash(" + c.approves + ")"},
			{Tool: "Bash(" + c.strict + ")", Mode: TerminalOnly, TimeoutSeconds: new(60.0)},
		}}
		if got := p.Match("Bash", c.command); got.Mode != TerminalOnly || got.StandingYes() {
			t.Errorf("%s got the rule %s", c.command, got.Tool)
		}
	}
}

func TestAnOverrideWakesNoApproval(t *testing.T) {
	for mode, want := range map[string]string{PushOnly: Approve, PushFirst: Escalate, TerminalOnly: Escalate} {
		r := Rule{Mode: mode, TimeoutAction: Approve, TimeoutSeconds: new(30.0)}.Under(PushOnly)
		if r.Mode != PushOnly || r.TimeoutAction != want {
			t.Errorf("%s became %+v", mode, r)
		}
	}
}
