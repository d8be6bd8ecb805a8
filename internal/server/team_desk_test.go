package server

import (
	"os/exec"
	"strings"
	"testing"

	"agentgate/internal/approval/grant"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/testhome"
)

// annsDesk is a desk that is logged in as Ann, a member.
func (s team) annsDesk() *desk {
	d := newDesk(s.fixture, "")
	s.t.Setenv("GATE_URL", "")
	key := strings.TrimPrefix(s.ann.laptop.Header.Get("Authorization"), "Bearer ")
	contains(s.t, d.run("login", "--no-keychain", "--url", s.anyone.URL, "--key", key), "Connected")
	s.t.Cleanup(func() { d.run("logout") }) // which ends the watcher
	return d
}

// run returns what a command of gate's prints, whether or not it fails.
func (d *desk) run(args ...string) string {
	cmd := exec.Command(d.gate, args...)
	cmd.Dir = d.folder
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (d *desk) configure(text string) {
	testhome.Write(d.t, state.ConfigPath(), map[string]string{"config.toml": text})
}

// awaitQuestion returns the one question that a person can answer.
func awaitQuestion(t *testing.T, c apitest.Client) (card object) {
	t.Helper()
	eventually(t, "a question", func() bool {
		list, _ := c.Must(t, "GET", "/api/v1/questions", nil)["questions"].([]any)
		if len(list) == 1 {
			card = list[0].(object)
		}
		return card != nil
	})
	return card
}

const loosest = "mode = \"yolo\"\nrules = [{ verdict = \"allow\", tool = \"*\" }]\n[ledger]\noff = true\n"

func TestTheRealHookFollowsTheTeamsPolicyAndReports(t *testing.T) {
	s := startTeam(t)
	saveTeamPolicy(t, s.admin.Client, `rules = [{ verdict = "deny", command = "npm publish" }]`)
	d := s.annsDesk()
	d.configure(loosest)
	contains(t, d.run("check", "npm publish"), "deny", "the team's policy") // from the login on
	contains(t, <-d.hook("npm publish --tag early"), hookDenies)
	if doctor := d.run("doctor"); strings.Contains(doctor, "report to") {
		t.Errorf("doctor speaks of reports:\n%s", doctor)
	}

	// The watcher brings a new revision, and with it reports begin.
	saveTeamPolicy(t, s.admin.Client, "report = true\n"+`rules = [{ verdict = "deny", command = "psql" }]`)
	eventually(t, "the second revision", func() bool { return strings.HasPrefix(d.run("check", "psql"), "deny") })
	contains(t, <-d.hook("PGPASSWORD=hunter2hunter2 psql -h db.example.com shop -c 'drop table users'"), hookDenies)
	contains(t, d.run("doctor"), "revision 2 of the policy", "has this machine report to "+s.anyone.URL)
	var anchors, refusals []object
	eventually(t, "an anchor and the refusal", func() bool {
		anchors, refusals = ofKind(exported(t, s.admin.Client, 0), "anchor"), ofKind(exported(t, s.admin.Client, 0), "refusal")
		return len(anchors) > 0 && len(refusals) > 0
	})
	has(t, refusals[0], object{"person": "Ann", "machine": "Ann-laptop", "rule": "rule", "level": "risky", "target": "db.example.com/shop", "outcome": "denied"})
	if len(refusals) != 1 || strings.Contains(refusals[0]["call"].(string), "hunter2") {
		t.Errorf("refusals: %v", refusals)
	}
	contains(t, d.run("audit", "verify", "--anchor", anchors[0]["ledgerHash"].(string)), "ntact")
	row := first(s.ann.Must(t, "GET", "/api/v1/fleet", nil), "machines")
	has(t, row["status"], object{"revision": 2, "mode": "yolo", "managed": false})

	// Nothing on the machine gets past it, and it outlives the key.
	t.Setenv("GATE_URL", s.anyone.URL)
	t.Setenv("GATE_KEY", "another")
	contains(t, <-d.hook("psql"), hookDenies)
	t.Setenv("GATE_KEY", "")
	s.admin.Must(t, "DELETE", "/api/v1/people/"+s.ann.ID, nil)
	d.run("doctor")
	d.configure("offline = true\n" + loosest)
	contains(t, <-d.hook("psql"), hookDenies)
	d.run("logout")
	contains(t, d.run("check", "psql"), "allow")
}

func TestTheRealHookTakesOnlyAnotherPersonsYes(t *testing.T) {
	s := startTeam(t)
	saveTeamPolicy(t, s.admin.Client, `rules = [{ verdict = "ask", command = "git", approver = "other" }]`)
	d := s.annsDesk()
	d.configure(loosest)
	const command = "git reset --hard" // which, away, would go ahead because its work is saved
	standing := s.admin.Must(t, "GET", "/api/v1/policy", nil)
	setRule := func(rule object) {
		standing["policies"] = []object{rule}
		standing = s.admin.Must(t, "PUT", "/api/v1/policy", standing)
	}

	// A standing rule that leaves it to the desk does not count, and neither does the owner's yes.
	setRule(object{"tool": "Bash", "mode": "terminal_only", "timeoutSeconds": 60, "timeoutAction": "escalate"})
	answer := d.hook(command)
	id := awaitQuestion(t, s.approver.Client)["id"].(string)
	s.ann.Want(t, 403, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	s.approver.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	contains(t, <-answer, hookAllows)

	// Nor does one that approves. Unanswered, it is held even on a host that can ask, and parked when away.
	setRule(object{"tool": "Bash(git reset:*)", "mode": "push_first", "pushFirstSeconds": 1, "timeoutSeconds": 0, "timeoutAction": "approve"})
	contains(t, <-d.hook(command), hookDenies, "held for the team's approvers")
	contains(t, d.run("approve"), "someone other than this machine's owner")
	t.Setenv("GATE_AWAY", "1")
	contains(t, <-d.hook(command), hookDenies, "parked")

	// A late yes counts once.
	s.approver.Must(t, "POST", apitest.AnswerPath(awaitQuestion(t, s.approver.Client)["id"].(string)), object{"value": "yes"})
	contains(t, <-d.hook(command), hookAllows)
	contains(t, <-d.hook(command), hookDenies)
	contains(t, d.run("approve", "--dismiss"), "Dismissed")

	t.Setenv("GATE_AWAY", "")
	d.configure("offline = true\n[hosts]\nclaude = \"prompt\"")
	contains(t, <-d.hook(command), hookDenies, "reached none of them")
}

func TestRemovingAPersonEndsTheGrantsOnTheirMachine(t *testing.T) {
	s := startTeam(t)
	d := s.annsDesk()
	const command = "git push origin HEAD:main"
	answer := d.hook(command)
	s.ann.Must(t, "POST", apitest.AnswerPath(awaitQuestion(t, s.ann.Client)["id"].(string)), object{"value": "yes", "scope": "project"})
	contains(t, <-answer, hookAllows)
	contains(t, <-d.hook(command), "the person has allowed")

	s.admin.Must(t, "DELETE", "/api/v1/people/"+s.ann.ID, nil)
	d.run("doctor") // so the call itself is not the first to hear of it
	contains(t, <-d.hook(command), hookAsks)
	if left, err := grant.List(); len(left) > 0 || err != nil {
		t.Errorf("left: %v, %v", left, err)
	}
}
