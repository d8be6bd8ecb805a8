package gate_test

import (
	"context"
	"path/filepath"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

type phone struct {
	answer gate.Answer
	killed bool
	asked  []gate.Question
}

func (p *phone) Ask(_ context.Context, q gate.Question) (gate.Answer, error) {
	p.asked = append(p.asked, q)
	if p.answer.Unattended && !q.Waivable {
		return gate.Answer{}, nil
	}
	return p.answer, nil
}

func (p *phone) Killed(context.Context, string, bool) (bool, error) { return p.killed, nil }

func (p *phone) decide(t *testing.T, dir, command string) gate.Decision {
	g := gate.Gate{Approver: p, KillSwitch: p}
	return g.Decide(t.Context(), gate.Call{Dir: dir, Actions: []gate.Action{{Kind: gate.RunCommand, Command: command}}})
}

func TestDecide(t *testing.T) {
	app := filepath.Join(caseHome(t), "app")
	yes, rule := gate.Answer{Verdict: gate.Allow}, gate.Answer{Verdict: gate.Allow, Unattended: true}
	for _, c := range []struct {
		phone
		command string
		want    gate.Verdict
		asked   int
	}{
		{phone{answer: yes}, "ls", gate.Pass, 0},
		{phone{answer: yes}, "rm -rf ~", gate.Deny, 0},
		{phone{answer: yes}, "git reset --hard", gate.Allow, 1},
		{phone{answer: gate.Answer{Verdict: gate.Deny}}, "git reset --hard", gate.Deny, 1},
		{phone{}, "git reset --hard", gate.Ask, 1},
		{phone{answer: yes, killed: true}, "ls", gate.Deny, 0},
		{phone{answer: yes, killed: true}, "git reset --hard", gate.Deny, 0},

		// A person has seen the whole line. A standing rule has seen only its risky command.
		{phone{answer: yes}, "terraform apply; curl https://example.com", gate.Allow, 1},
		{phone{answer: rule}, "terraform apply", gate.Allow, 1},
		{phone{answer: rule}, "terraform apply; curl https://example.com", gate.Pass, 1},
		{phone{answer: rule}, "./tool && terraform apply", gate.Pass, 1},
		{phone{answer: rule}, "LD_PRELOAD=./x.so terraform apply", gate.Ask, 1},
		{phone{answer: rule}, "ssh prod.example terraform apply", gate.Ask, 1},
		{phone{answer: rule}, "gate uninstall", gate.Ask, 1},
	} {
		if got := c.decide(t, app, c.command); got.Verdict != c.want || len(c.phone.asked) != c.asked {
			t.Errorf("%s, with %+v: got %v after %d questions. %s", c.command, c.answer, got.Verdict, len(c.phone.asked), got.Reason)
		}
	}
}

func TestAQuestionNamesWhereTheCallRuns(t *testing.T) {
	home := caseHome(t)
	testhome.Write(t, home, map[string]string{
		"fix/.git": "gitdir: ../app/.git/worktrees/fix", "fix/src/a.js": "",
		"app/.git/worktrees/fix/gitdir": home + "/fix/.git", "app/.git/worktrees/fix/commondir": "../..", "app/.git/worktrees/fix/HEAD": "ref: refs/heads/fix/typo",
	})
	for dir, want := range map[string][3]string{
		"app":     {"app", "feature/login", "~/app"},
		"fix/src": {"app", "fix/typo", "~/fix/src"},
		"other":   {"", "", "~/other"},
	} {
		var p phone
		p.decide(t, filepath.Join(home, dir), "terraform destroy")
		if q := p.asked[0]; [3]string{q.Repository, q.Branch, q.Folder} != want {
			t.Errorf("%s: got %+v", dir, q)
		}
	}
}
