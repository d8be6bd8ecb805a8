package remote

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"agentgate/gate"
)

func TestMatches(t *testing.T) {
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
		if got := matches(c.pattern, c.command); got != c.want {
			t.Errorf("matches(%q, %q) = %v", c.pattern, c.command, got)
		}
	}
}

func TestRuleOrder(t *testing.T) {
	p, err := parsePolicy([]byte(`{"defaultTimeoutSeconds":60,"defaultTimeoutAction":"deny","policies":[{"tool":"*"},{"tool":"Bash"},
		{"tool":"Bash(git:*)"},{"tool":"Bash(git push)"},{"tool":"Bash(git push:*)"},{"tool":"Bash(rm:*)","repoKey":"example.com/other"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{"git push": "Bash(git push)", "git push -f": "Bash(git push:*)", "git reset": "Bash(git:*)", "rm x": "Bash"} {
		if got := p.match("Bash", command); got.Tool != want || got.TimeoutAction != "deny" {
			t.Errorf("%s: got %+v, want %s", command, got, want)
		}
	}
	if got := p.ruleFor(gate.Question{Kind: gate.WriteFile}); got.Tool != "*" {
		t.Errorf("a write got %s", got.Tool)
	}
}

func TestStandingYesNamesAProgram(t *testing.T) {
	for tool, want := range map[string]bool{
		"Bash(git push:*)": true, "Bash(terraform:*)": true, "Bash(rm -rf build/*)": true,
		"*": false, "Bash": false, "Write": false, "Bash()": false, "Bash(*)": false, "Bash(:*)": false, "Bash( :*)": false, "Bash(g**)": false, "Bash(** **)": false,
	} {
		if got := (rule{Tool: tool, TimeoutAction: "approve", TimeoutSeconds: new(0.0)}).standingYes(); got != want {
			t.Errorf("%s: got %v", tool, got)
		}
	}
}

func TestLastEvent(t *testing.T) {
	stream := "data: {\"id\":0}\n\n: note\n\nevent: message\ndata: {\"id\":\ndata: 1}\n\ndata: {\"method\":\"ping\"}\n\ndata: [DONE]\n\n"
	for _, ending := range []string{"\n", "\r\n"} {
		if got := lastEvent([]byte(strings.ReplaceAll(stream, "\n", ending))); strings.Join(strings.Fields(string(got)), "") != `{"id":1}` {
			t.Errorf("got %q", got)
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

func FuzzReplies(f *testing.F) {
	f.Add([]byte(`{"policies":[{"tool":"Bash(a:*)","timeoutSeconds":1e300}],"defaultTimeoutSeconds":0,"defaultTimeoutAction":"approve"}`))
	f.Add([]byte(`data: {"result":{"content":[{"text":"{\"answered\":true,\"value\":\"no\"}"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := parsePolicy(data); err == nil {
			if window := p.ruleFor(gate.Question{Kind: gate.RunCommand, Commands: []string{"a b", "c"}}).window(); window <= 0 {
				t.Errorf("window = %v", window)
			}
		}
		var reply pollReply
		if decodeResult(lastEvent(data), &reply) == nil && reply.answer().Verdict == gate.Allow && reply.Value != "yes" {
			t.Errorf("%v counted as a yes", reply.Value)
		}
	})
}
