package server

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"agentgate/internal/testkit/apitest"
)

func park(t *testing.T, machine apitest.Client, id string, want bool) {
	t.Helper()
	ending := object{"status": "parked", "cause": "hook", "by": "away"}
	has(t, machine.Tool(t, "cancel_question", object{"correlationId": id, "ending": ending}), object{"cancelled": want})
}

func (f *fixture) parkedQuestion(command string) string {
	id := askAsGate(f.t, f.machine, command, object{"waitMs": 600_000})
	park(f.t, f.machine, id, true)
	return id
}

func (f *fixture) outcomeOf(id string) object {
	return f.machine.Tool(f.t, "wait_for_answer", object{"correlationId": id, "timeoutMs": 0})
}

func TestParkedQuestionOutlivesItsHookAndTheServer(t *testing.T) {
	before := start(t)
	phone := before.signedIn("phone")
	phone.Must(t, "PUT", "/api/v1/push", before.endpoint.subscription("https://push.example/a"))
	id := before.parkedQuestion("git push -f")
	park(t, before.machine, id, true)
	urgent := before.machine.Ask(t, "s", "rm a")
	for range 2 { // one ring each, in either order
		if m := before.endpoint.next().message; m.Title == "" {
			t.Errorf("parking pushed %+v", m)
		}
	}
	before.stop()

	f := startOn(t, before.dir, "", "")
	f.machine, phone.URL = f.anyone.Machine(before.key), f.anyone.URL
	has(t, first(phone.Must(t, "GET", "/api/v1/questions?limit=1", nil), "questions"), object{"id": urgent})
	card := cardOf(t, phone, id)
	has(t, card, object{"status": "pending", "parked": true, "parkedFor": "away", "expiresAt": card["createdAt"].(float64) + 24*3600_000})
	f.machine.Must(t, "PUT", "/api/mcp/runs/s", object{"ended": true})
	has(t, cardOf(t, phone, urgent), object{"runEnded": nil})
	phone.Want(t, 400, "POST", apitest.AnswerPath(id), object{"defer": true})
	has(t, phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"}), object{"status": "approved", "lateYes": "ready", "runEnded": true})
	for range 2 {
		has(t, f.outcomeOf(id), object{"value": "yes", "scope": "once", "by": "phone"})
	}
}

func TestLateYesIsUsedOnce(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	id := f.parkedQuestion("git push -f")
	use := object{"correlationId": id, "used": true}
	has(t, f.machine.Tool(t, "cancel_question", use), object{"used": false})
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	has(t, f.anyone.Machine(f.newKey("other")).Tool(t, "cancel_question", use), object{"used": false})
	var winners atomic.Int32
	var hooks sync.WaitGroup
	for range 8 {
		hooks.Go(func() {
			if must(f.machine.TryTool("cancel_question", use))["used"] == true {
				winners.Add(1)
			}
		})
	}
	if hooks.Wait(); winners.Load() != 1 {
		t.Errorf("%d hooks used one yes", winners.Load())
	}
	has(t, f.outcomeOf(id), object{"answered": false, "lateYes": "used"})
}

func TestKillBeatsALateYesThatIsNotYetUsed(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	waiting, ready, used, void := f.parkedQuestion("rm a"), f.parkedQuestion("rm b"), f.parkedQuestion("rm c"), f.parkedQuestion("rm d")
	for _, id := range []string{ready, used, void} {
		phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	}
	f.machine.Tool(t, "cancel_question", object{"correlationId": used, "used": true})
	f.machine.Tool(t, "cancel_question", object{"correlationId": void, "ending": object{"status": "withdrawn", "cause": "hook"}})
	has(t, f.outcomeOf(void), object{"answered": false})
	justTimedOut := f.machine.Ask(t, "s", "rm e")
	f.machine.Tool(t, "cancel_question", object{"correlationId": justTimedOut, "ending": object{"status": "expired", "cause": "silence"}})

	phone.Must(t, "PUT", "/api/v1/kill", object{"on": true})
	park(t, f.machine, justTimedOut, false)
	phone.Must(t, "PUT", "/api/v1/kill", object{"on": false})
	for _, id := range []string{waiting, ready, justTimedOut} {
		has(t, f.outcomeOf(id), object{"value": "no", "status": "stopped"})
		has(t, f.machine.Tool(t, "cancel_question", object{"correlationId": id, "used": true}), object{"used": false})
	}
	has(t, cardOf(t, phone, used), object{"status": "approved", "lateYes": "used"})
	has(t, cardOf(t, phone, void), object{"status": "approved", "lateYes": "void"})
}

func TestOnlyAnUndecidedQuestionIsParked(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	denied, timedOut := f.machine.Ask(t, "s", "rm a"), f.machine.Ask(t, "s", "rm b")
	phone.Must(t, "POST", apitest.AnswerPath(denied), object{"value": "no"})
	park(t, f.machine, denied, false)
	park(t, f.anyone.Machine(f.newKey("other")), timedOut, false)
	f.machine.Tool(t, "cancel_question", object{"correlationId": timedOut, "ending": object{"status": "expired", "cause": "silence"}})
	park(t, f.machine, timedOut, true)
	list := phone.Must(t, "GET", "/api/v1/questions", nil)
	has(t, first(list, "questions"), object{"id": timedOut, "cause": nil})
	has(t, object{"ended": len(list["ended"].([]any))}, object{"ended": 1})
}

func TestWiderYesIsOnlyOneThatWasOffered(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	offer := object{"scope": "run", "words": "plain pushes to origin/main, for this run"}
	id := askAsGate(t, f.machine, "git push", object{"scopes": []object{offer}})
	has(t, cardOf(t, phone, id), object{"scopes": []object{offer}})
	for _, answer := range []object{{"value": "yes", "scope": "project"}, {"value": "yes", "scope": "Run"}, {"value": "no", "scope": "run"}} {
		phone.Want(t, 400, "POST", apitest.AnswerPath(id), answer)
	}
	has(t, phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes", "scope": "run"})["answer"], offer)
	has(t, f.outcomeOf(id), object{"value": "yes", "scope": "run"})

	question := apitest.Question("s", "git push")
	for _, scopes := range [][]object{{offer, offer}, {{"scope": "run"}}, {{"scope": "always", "words": "all"}}} {
		question["gate"] = object{"scopes": scopes}
		if _, err := f.machine.TryTool("ask_user", question); err == nil {
			t.Errorf("%v was taken", scopes)
		}
	}
}

func TestReportRingsAndIsKeptWhole(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	phone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	report := strings.Repeat("изменён\n", maxReport/8)
	f.machine.Tool(t, "send_notification", object{"title": "Finished", "gate": object{"report": report, "kind": "finished"}})
	has(t, cardOf(t, phone, f.endpoint.next().message.ID), object{"report": report, "reportKind": "finished"})
	if _, err := f.machine.TryTool("send_notification", object{"title": "Finished", "gate": object{"report": report + "x"}}); err == nil {
		t.Error("a report past the limit was taken")
	}
}
