package server

import (
	"testing"
	"time"

	"agentgate/internal/server/store"
)

const (
	runWords     = "plain pushes to origin/main, for this run"
	projectWords = "plain pushes to origin/main, in this project for 30 days"
	sampleReport = "Changed 4 files in app.\n\nApproved\n  git push origin main, by Pixel\n\nStill parked\n  npm publish   gate approve 7f3a"
)

func pushOffers() []object {
	return []object{{"scope": "run", "words": runWords}, {"scope": "project", "words": projectWords}}
}

func pushGrant(id string) object {
	return object{"id": id, "words": projectWords, "project": "app", "by": "Pixel", "expiresAt": time.Now().AddDate(0, 0, 30).UnixMilli()}
}

func (f *fixture) park(id string) { f.cancel(id, "parked", "hook", "away") }

func (f *fixture) report(text string) {
	f.machine.Tool(f.t, "send_notification", object{"title": "The run has finished", "agentName": "Codex", "gate": object{"report": text, "kind": "finished"}})
}

func TestPageGivesAWiderYesOnlyInItsWords(t *testing.T) {
	f := start(t)
	b := openApp(f)
	id := f.poseCommand("run", "git push origin main", object{"scopes": pushOffers()})
	b.press("Approve and remember…")
	b.becomes(`$$("dialog .option").map((o) => [o.control.checked, o.textContent])`, "true,"+runWords+",false,"+projectWords)
	b.eval(`$("dialog [value=project]").click()`)
	b.press("Approve")
	has(t, <-f.outcome(id), object{"value": "yes", "scope": "project"})
	b.shows(".card .state", "Covers "+projectWords)
	b.shows(".entry", "Covers "+projectWords)

	t.Log("the plain button is for this call alone")
	id = f.poseCommand("run", "git push origin main", object{"scopes": pushOffers()})
	b.press("Approve")
	if scope := (<-f.outcome(id))["scope"]; scope != nil && scope != "once" {
		t.Fatal("the scope is", scope)
	}
	f.machine.Ask(t, "run", "git reset --hard")
	b.shows(".card", "git reset --hard")
	b.lacks("Approve and remember")
}

func TestPageRevokesARememberedApproval(t *testing.T) {
	f := start(t)
	b := openApp(f)
	b.press("Policy")
	f.machine.Must(t, "PUT", "/api/mcp/grants", object{"grants": []object{pushGrant("g1")}})
	b.shows(".grants", "app · laptop · by Pixel · until")
	b.confirm("Revoke plain pushes", "Revoke")
	b.shows(".grants", "None.")
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"revokedGrants": []string{"g1"}})
}

func TestPageSetsAwayFromACardThatTimedOut(t *testing.T) {
	f := start(t)
	builder := f.anyone.Machine(f.newKey("build-box"))
	b := openApp(f)
	id := f.machine.Ask(t, "run", "git push origin main")
	b.counts(".card", 1)
	f.cancel(id, "expired", "silence", "")
	b.shows(".card .state", "Set away")
	b.press("Set away")
	b.choose("dialog [name=span]", "3600000")
	b.press("Turn on")
	b.shows(".away", "Away on laptop Set by Chrome", "until")
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"away": true})
	has(t, builder.Must(t, "GET", "/api/mcp/mode", nil), object{"away": false})
	b.press("Turn off away on laptop")
	b.lacks("Away on")

	t.Log("an away that was set at the desk shows, and can be ended from here")
	builder.Must(t, "PUT", "/api/mcp/away", object{"on": true})
	b.shows(".away", "Away on build-box Set at its desk")
	b.press("Turn off away on build-box")
	b.lacks("Away on")
	has(t, builder.Must(t, "GET", "/api/mcp/mode", nil), object{"back": true})

	t.Log("for all machines, until one's person is back")
	b.eval("glance(30_000)")
	b.counts(".card", 0)
	b.confirm("Set away", "Turn on")
	b.shows(".away", "Away on all machines")
	b.counts(".away .row", 1)
	f.machine.Must(t, "PUT", "/api/mcp/away", object{"on": false})
	b.shows(".away", "Except laptop")
}

func TestPageSaysWhatALateYesDoes(t *testing.T) {
	f := start(t)
	b := openApp(f)
	id := f.machine.Ask(t, "run", "git push origin main")
	b.counts(".card", 1)
	f.cancel(id, "expired", "silence", "")
	b.shows(".card .state", "Timed out")
	f.park(id)
	b.shows(".card", "Parked: the agent was told to do other work", "23 h 5")
	b.until(`!control("Leave to desk")`)

	t.Log("a question that an agent stands still for comes before it")
	urgent := f.machine.Ask(t, "other", "git reset --hard")
	b.becomes(`text(".card .command")`, "git reset --hard | git push origin main")
	b.press("Deny")
	has(t, <-f.outcome(urgent), object{"value": "no"})

	f.machine.Must(t, "PUT", "/api/mcp/runs/run", object{"ended": true})
	b.shows(".parked", "Its run has ended")
	f.machine.Must(t, "PUT", "/api/mcp/runs/run", object{"ended": false})
	b.shows(".parked", "A yes lets it make this call once")
	b.press("Approve")
	b.shows(".parked .state", "Approved", "The agent may now make the call.")
	has(t, f.machine.Tool(t, "cancel_question", object{"correlationId": id, "used": true}), object{"used": true})
	b.shows(".parked .state", "has since used this yes")
	b.shows(".entry", "has since used this yes")
}

func TestPageOpensAReportFromItsNotification(t *testing.T) {
	f := start(t)
	b, push := openTray(f)
	f.report(sampleReport)
	b.shows(".entry", "The run has finished")
	push(message{ID: b.eval(`$(".entry").dataset.key`), Status: store.Told, Title: "Codex on laptop"})
	b.until(notifications + ".length === 1")
	b.tapNotification("")
	b.becomes(`$("dialog .report").textContent`, sampleReport)
	b.press("Close")
	b.becomes("location.hash", "#/history")
}
