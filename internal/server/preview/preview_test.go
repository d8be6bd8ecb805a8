package preview

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agentgate/internal/sys/wire/policy"
)

func rule(tool, mode string, seconds float64, action string) policy.Rule {
	return policy.Rule{Tool: tool, Mode: mode, TimeoutSeconds: &seconds, TimeoutAction: action}
}

func with(rules ...policy.Rule) policy.Policy {
	return policy.Policy{Rules: rules, Mode: policy.PushOnly, TimeoutSeconds: new(45.0), TimeoutAction: policy.Wait}
}

func wantWarning(t *testing.T, r policy.Rule, want string) {
	t.Helper()
	warnings := Describe(with(r)).Warnings
	if got := fmt.Sprint(warnings); !strings.Contains(got, want) || (want == "") != (len(warnings) == 0) {
		t.Errorf("%s: got %s, want %q", r.Tool, got, want)
	}
}

func TestWarnsOfAPatternThatMisses(t *testing.T) {
	for tool, want := range map[string]string{
		"terraform": "write Bash(terraform:*)", "bash(git push:*)": "Write Bash(git push:*)", "webfetch": "Write WebFetch",
		"Bash(sudo rm:*)": "seen as “rm x”", "Bash(timeout 5 git push:*)": "seen as “git push x”", "Bash(CI=1 npm publish)": "seen as “npm publish”",
		"Bash(/bin/rm:*)": "seen as “rm x”", "Bash(git fetch && git push)": "“git fetch” and “git push”", "Bash(rm -rf ~/tmp)": "/home/you/tmp",
		"Bash(git push *)": "write Bash(git push:*)", "Bash(*)": "stops at a slash", "Bash(git * --force:*)": "only a star", "Bash( )": "empty",
		"Write(src/**)": "only Bash takes", "mcp__github__*": "no wildcard",

		"*": "", "Bash": "", "Edit": "", "mcp__github__delete_repository": "", "Bash(git push:*)": "", "Bash(git status)": "", "Bash(rm -rf build/*)": "",
		"Bash(terraform:*)": "", "Bash(git push **)": "", "Bash(rm -rf build/:*)": "", "Bash(kubectl delete pod * -n dev)": "", "Bash(acme-deploy:*)": "",
		"Bash(npm run deploy:*)": "", "Bash(docker volume rm:*)": "", "Bash(git:*)": "",
	} {
		wantWarning(t, rule(tool, policy.PushOnly, 30, policy.Deny), want)
	}
}

func TestWarnsOfAnActionThatIsNotTaken(t *testing.T) {
	wantWarning(t, rule("Bash", policy.PushOnly, 50, policy.Deny), "will not run out")
	wantWarning(t, rule("Bash", policy.PushOnly, 600, policy.Approve), "will not run out")
	wantWarning(t, rule("Bash", policy.PushOnly, 0, policy.Approve), "must name a program")
	wantWarning(t, rule("Write", policy.PushOnly, 10, policy.Approve), "only a shell command")
	wantWarning(t, rule("Bash", policy.PushFirst, 600, policy.Deny), "")
	wantWarning(t, rule("Bash(git push:*)", policy.PushOnly, 0, policy.Approve), "")
}

func TestOutcomeSaysWhatHappens(t *testing.T) {
	const push = "Bash(git push:*)"
	for _, c := range []struct {
		rule           policy.Rule
		override, want string
	}{
		{rule(push, policy.PushOnly, 30, policy.Deny), "", "Your phone is asked for 30 s. If nobody answers, the call is denied."},
		{rule(push, policy.PushOnly, 60, policy.Deny), "", "Your phone is asked for about 50 s, which is all that a hook usually has. If nobody answers, the desk is asked."},
		{rule(push, policy.PushFirst, 30, policy.Deny), "", "Your phone is asked for 20 s. If nobody answers, the desk is asked."},
		{rule(push, policy.PushFirst, 30, policy.Deny), policy.PushOnly, "While the override is set: Your phone is asked for 30 s. If nobody answers, the call is denied."},
		{rule(push, policy.PushFirst, 30, policy.Approve), policy.PushOnly, "While the override is set: Your phone is asked for 30 s. If nobody answers, the desk is asked."},
		{rule(push, policy.PushOnly, 0, policy.Approve), "", "The call is approved without asking"},
		{rule(push, policy.PushOnly, 0, policy.Approve), policy.TerminalOnly, "While the override is set: The desk is asked."},
		{rule("Write", policy.PushOnly, 10, policy.Approve), "", "Your phone is asked for 10 s. If nobody answers, the desk is asked."},
	} {
		p := with(c.rule)
		p.ModeOverride = c.override
		if got := Describe(p).Rules[0].Text; !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTryMatchesEachCommandAsTheHookSeesIt(t *testing.T) {
	t.Setenv("DATABASE", "a value of the server's")
	p := with(rule("Bash(git push *)", policy.PushOnly, 0, policy.Approve), rule("Bash(rm:*)", policy.PushOnly, 30, policy.Deny))
	for _, c := range []struct {
		line     string
		commands []Match
		rule     int
	}{
		{"git push origin main", []Match{{"git push origin main", 0}}, 0},
		{"git push origin feature/x", []Match{{"git push origin feature/x", Defaults}}, Defaults},
		{`git push -f && sudo rm -r "my notes"`, []Match{{"git push -f", 0}, {"rm -r 'my notes'", 1}}, 1},
		{`bash -c 'B=main; git push origin $B'`, []Match{{"git push origin main", 0}}, 0},
		{"rm $DATABASE", []Match{{"rm $DATABASE", 1}}, 1},
		{"git push '", []Match{}, Defaults},
	} {
		got := Try(p, Shell, c.line)
		if !reflect.DeepEqual(got.Commands, c.commands) || got.Rule != c.rule || got.Outcome.Approves != (c.rule == 0) {
			t.Errorf("%s: got %+v", c.line, got)
		}
	}
}
