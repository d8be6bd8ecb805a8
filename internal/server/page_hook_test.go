package server

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/testhome"
)

// In these tests the real gate hook is at the other end.

func TestPageShowsTheRealHooksTimeOut(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	f.setRules(object{"tool": "Bash(terraform destroy:*)", "mode": "push_only", "timeoutSeconds": 1, "timeoutAction": "deny"})
	contains(t, <-desk.hook("terraform destroy"), hookDenies)
	b.shows(".entry", "Denied By the rule Bash(terraform destroy:*), as nobody answered")
}

func TestPageNamesWhereTheCallRuns(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	<-desk.hook("ls")
	infra := filepath.Join(filepath.Dir(desk.folder), "infra")
	testhome.Write(t, infra, map[string]string{"network/main.tf": ""})
	testhome.Git(t, infra, "init -b rollout", "add -A", "commit -m start")
	desk.folder = filepath.Join(infra, "network")
	verdict := desk.hook("git push --force origin main")
	b.shows(".card [title=repository]", "infra")
	b.shows(".card [title=branch]", "rollout")
	b.shows(".card [title=folder]", "network")
	b.press("Leave to desk")
	contains(t, <-verdict, hookAsks)
	b.shows(".entry", "infra · rollout")
}

func TestPageDoesNotApproveForADeadHook(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	verdict := desk.hook("git push --force origin main")
	b.counts(".card", 1)
	if err := desk.last.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	<-verdict
	b.press("Approve")
	b.shows(".card .state", "No longer waiting The agent went away before an answer. Your answer did not count.")
	b.shows(".entry", "No longer waiting")
}

func TestPageDeliversADraftWhole(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	verdict := desk.hook("git reset --hard")
	b.press("Deny with message")
	b.write(".card textarea", strings.Repeat("я", 2003))
	b.sees("This is 3 characters too long")
	b.press("Deny")
	b.shows(".card > .problem", "2000 characters")

	words := strings.Repeat("я", 1200) + "конец"
	b.write(".card textarea", words)
	b.press("History")
	b.sees("No question has ended yet")
	b.press("Overview")
	b.holds(".card textarea", words)
	b.do(chromedp.Reload())
	b.holds(".card textarea", words)
	b.press("Deny") // the one above the message
	contains(t, <-verdict, hookDenies, words)
	b.becomes("sessionStorage.length", "0")
}

func TestPageStopsAMachineThatMadeOnlyOrdinaryCalls(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	if desk.stopped() {
		t.Fatal("ls was denied before the kill")
	}
	b.press("Stop all")
	b.sees("All agents are stopped. Confirmed by laptop.")
	if !desk.stopped() {
		t.Fatal("ls passed under a kill that the page calls confirmed")
	}
	b.confirm("Resume all", "Resume")
	b.lacks("All agents are stopped")
	eventually(t, "ls to pass again", func() bool { return !desk.stopped() })
}

func TestPageSaysThatRevokingLiftsAStop(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	b.confirm("Stop every agent on laptop", "Stop")
	eventually(t, "ls to be denied", desk.stopped)
	b.press("Devices", "Revoke laptop")
	b.shows("dialog", "ask at the desk", "Revoking lifts that")
	b.press("Revoke")
	b.sees("No machine is connected")
	eventually(t, "ls to pass again", func() bool { return !desk.stopped() })
	contains(t, <-desk.hook("git reset --hard"), hookAsks)
}

func TestPageRuleApprovesOnRecordAndStopsAtOnce(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	const command = "terraform apply -auto-approve"
	approved := func() {
		t.Helper()
		b.press("Policy")
		b.addRule("Bash(terraform apply:*)", "outright")
		b.savePolicy()
		contains(t, <-desk.hook(command), hookAllows)
	}
	approved()
	b.press("History")
	b.shows(".entry", "Approved by a rule By the rule Bash(terraform apply:*)")

	b.press("Policy", "Remove")
	b.savePolicy()
	verdict := desk.hook(command)
	b.press("Overview", "Deny")
	contains(t, <-verdict, hookDenies)

	t.Log("the override stops it too")
	approved()
	b.choose("[name=override]", "terminal_only")
	b.savePolicy()
	contains(t, <-desk.hook(command), hookAsks)
}

func TestPageRevokingEndsAWaitWithItsCause(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	verdict := desk.hook("git reset --hard")
	b.counts(".card", 1)
	b.press("Devices")
	b.confirm("Revoke laptop", "Revoke")
	contains(t, <-verdict, hookAsks, "revoked")
	b.press("History")
	b.shows(".entry", "No longer waiting Chrome", "revoked the machine's key")
}

func TestPageLateYesReleasesAParkedCallOnce(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	f.setRules(object{"tool": "Bash", "mode": "push_only", "timeoutSeconds": 1, "timeoutAction": "escalate"})
	const command = "git push --force origin main"
	b.confirm("Set away", "Turn on")
	b.sees("Away on all machines")
	contains(t, <-desk.hook(command), hookDenies, "parked")
	b.shows(".card", "Parked")
	b.press("Approve")
	b.shows(".entry", "The agent may now make the call")
	contains(t, <-desk.hook(command), hookAllows)
	b.shows(".entry", "has since used this yes")
	contains(t, <-desk.hook(command), hookDenies, "parked")
}

func TestPageGrantHoldsUntilItIsRevoked(t *testing.T) {
	f := start(t)
	b, desk := openApp(f), newDesk(f, f.key)
	const command = "git push --force origin main"
	verdict := desk.hook(command)
	b.press("Approve and remember…")
	b.shows("dialog .option", "origin/main", "for this run")
	b.press("Approve")
	contains(t, <-verdict, hookAllows)
	contains(t, <-desk.hook(command), hookAllows)

	b.press("Policy", "Revoke")
	b.shows("dialog", "origin/main")
	b.press("Revoke")
	b.shows(".grants", "None.")
	verdict = desk.hook(command)
	b.press("Overview", "Deny")
	contains(t, <-verdict, hookDenies)
}
