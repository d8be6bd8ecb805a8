package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"agentgate/internal/testkit/apitest"
)

// askAsGate asks as Gate's own hook does, with more fields in gate.
func askAsGate(t *testing.T, machine apitest.Client, command string, gate object) string {
	t.Helper()
	question := apitest.Question("s", command)
	question["gate"] = gate
	return machine.Tool(t, "ask_user", question)["correlationId"].(string)
}

func cardOf(t *testing.T, phone apitest.Client, id string) object {
	t.Helper()
	return phone.Must(t, "GET", "/api/v1/questions/"+id, nil)
}

func TestCardHistoryAndChartShareTheHooksEnding(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	for _, ending := range []object{
		{"status": "approved", "cause": "silence", "by": "Bash(terraform:*)"}, {"status": "denied", "cause": "silence"},
		{"status": "expired", "cause": "silence"}, {"status": "deferred", "cause": "hook"},
		{"status": "withdrawn", "cause": "hook"}, {"status": "stopped", "cause": "kill"},
	} {
		id, status := askAsGate(t, f.machine, "terraform destroy", object{"waitMs": 600_000}), ending["status"].(string)
		has(t, f.machine.Tool(t, "cancel_question", object{"correlationId": id, "ending": ending}), object{"cancelled": true})
		has(t, cardOf(t, phone, id), ending)
		has(t, first(phone.Must(t, "GET", "/api/v1/questions", nil), "ended"), ending)
		has(t, first(phone.Must(t, "GET", "/api/v1/history?status="+status, nil), "questions"), object{"id": id})
		// An agent can read the key, so what a machine says must never come back as a yes.
		has(t, f.machine.Tool(t, "wait_for_answer", object{"correlationId": id}), object{"answered": false, "value": nil})
	}
	counts := map[string]float64{}
	for _, day := range phone.Must(t, "GET", "/api/v1/history/days?count=2&zone=Asia/Kathmandu", nil)["days"].([]any) {
		for status, count := range day.(object)["counts"].(object) {
			counts[status] += count.(float64)
			found := phone.Must(t, "GET", fmt.Sprintf("/api/v1/history?status=%s&from=%.0f&to=%.0f", status, day.(object)["from"], day.(object)["to"]), nil)
			has(t, object{"rows": len(found["questions"].([]any))}, object{"rows": count})
		}
	}
	has(t, object{"counts": counts}, object{"counts": object{"approved": 1, "denied": 1, "expired": 1, "deferred": 1, "withdrawn": 1, "stopped": 1}})
}

func TestHookCorrectsATimeoutButNeverAPerson(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	end := func(id, status string, want bool) {
		t.Helper()
		has(t, f.machine.Tool(t, "cancel_question", object{"correlationId": id, "ending": object{"status": status, "cause": "silence"}}), object{"cancelled": want})
	}
	id := f.machine.Ask(t, "s", "rm a")
	end(id, "expired", true)
	end(id, "approved", true)
	end(id, "expired", false)
	has(t, cardOf(t, phone, id), object{"status": "approved", "cause": "silence"})

	id = f.machine.Ask(t, "s", "rm b")
	for _, claim := range []object{{"status": "approved", "cause": "person", "by": "phone"}, {"status": "approved", "cause": "hook"}, {"status": "pending", "cause": "hook"}} {
		if _, err := f.machine.TryTool("cancel_question", object{"correlationId": id, "ending": claim}); err == nil {
			t.Errorf("%v was taken", claim)
		}
	}
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "no"})
	end(id, "approved", false)
	has(t, cardOf(t, phone, id), object{"status": "denied", "cause": "person", "by": "phone"})
}

func TestApprovalByARuleIsRecordedAndRingsNobody(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	phone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	ending := object{"status": "approved_by_rule", "cause": "rule", "by": "Bash(git push:*)"}
	askAsGate(t, f.machine, "git push -f", object{"ending": ending})
	has(t, first(phone.Must(t, "GET", "/api/v1/history?q=push:*", nil), "questions"), ending)
	if next := f.machine.Ask(t, "s", "rm a"); f.endpoint.next().message.ID != next {
		t.Error("the record was pushed")
	}
}

func TestWaitDoesNotDependOnTheMachinesClock(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	for _, skew := range []time.Duration{-48 * time.Second, -time.Hour, time.Hour} {
		question := apitest.Question("s", "rm a")
		question["waitEndsAt"], question["gate"] = time.Now().Add(50*time.Second+skew).Format(time.RFC3339), object{"waitMs": 50_000}
		card := cardOf(t, phone, f.machine.Tool(t, "ask_user", question)["correlationId"].(string))
		has(t, card, object{"expiresAt": card["createdAt"].(float64) + 50_000})
	}
}

// hangingUp sends requests that end when its context does, as those of a hook that is killed.
type hangingUp struct{ context.Context }

func (h hangingUp) RoundTrip(r *http.Request) (*http.Response, error) {
	return http.DefaultTransport.RoundTrip(r.WithContext(h))
}

func (f *fixture) waitAndDie(machine apitest.Client, id string) {
	ctx, die := context.WithCancel(f.t.Context())
	machine.HTTP = &http.Client{Transport: hangingUp{ctx}}
	ended := f.waiter(machine, id)
	die()
	eventually(f.t, "the hook to be missed", func() bool { return must(f.store.AnyQuestion(f.t.Context(), id)).MissedAt > 0 })
	<-ended
}

func TestTapOnADeadHooksQuestionApprovesNothing(t *testing.T) {
	for name, ask := range map[string]func(*fixture) string{
		"its connection dropped": func(f *fixture) string {
			id := f.machine.Ask(f.t, "s", "rm a")
			f.waitAndDie(f.machine, id)
			return id
		},
		"it never polls again": func(f *fixture) string { return askAsGate(f.t, f.machine, "rm a", object{"waitMs": 600_000}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t)
			phone := f.signedIn("phone")
			refusal := phone.Want(t, 409, "POST", apitest.AnswerPath(ask(f)), object{"value": "yes"})
			has(t, refusal, object{"error": "too late: the agent is no longer waiting"})
			has(t, refusal["question"], object{"status": "withdrawn", "cause": "gone", "answer": nil})
		})
	}
}

func TestHookThatComesBackKeepsItsQuestion(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	id := askAsGate(t, f.machine, "rm a", object{"waitMs": 600_000})
	f.waitAndDie(f.machine, id)
	verdict := f.waiter(f.machine, id)
	eventually(t, "the hook to be found", func() bool { return must(f.store.AnyQuestion(t.Context(), id)).MissedAt == 0 })
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	has(t, <-verdict, object{"value": "yes"})
}

func TestAnswerCanBeRetried(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	id, message := f.machine.Ask(t, "s", "rm a"), strings.Repeat("я", 2000)
	for range 2 {
		has(t, phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "no", "message": message, "attempt": "tap-1"}), object{"status": "denied"})
	}
	has(t, phone.Want(t, 409, "POST", apitest.AnswerPath(id), object{"value": "yes", "attempt": "tap-2"})["question"], object{"status": "denied", "by": "phone"})
	has(t, f.machine.Tool(t, "wait_for_answer", object{"correlationId": id}), object{"message": message})
}

func TestLeavingToTheDeskIsNoAnswer(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	handOff := object{"answered": false, "value": nil, "status": "deferred", "handoffAction": "cancel_then_ask_in_current_client"}
	for _, c := range []struct {
		kind         string
		answer, want object
	}{
		{"select", object{"defer": true}, handOff},
		{"input", object{"value": "defer"}, handOff},
		{"input", object{"value": "defer", "defer": false}, object{"answered": true, "value": "defer"}},
		{"select", object{"value": "defer"}, object{"answered": true, "value": "defer", "option": 1}},
		{"confirm", object{"value": "yes", "defer": true}, object{"answered": true, "value": "defer"}},
	} {
		id := f.machine.Tool(t, "ask_user", object{"question": "When?", "type": c.kind, "options": []string{"now", "defer"}, "wait": false})["correlationId"].(string)
		phone.Must(t, "POST", apitest.AnswerPath(id), c.answer)
		has(t, f.machine.Tool(t, "wait_for_answer", object{"correlationId": id}), c.want)
	}
}

func TestCardAndRunNameThePlaceAndEveryFile(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	place := object{"repo": "infra", "branch": "main", "folder": "~/infra/prod"}
	question := apitest.Question("019b6a00-0000-7000-8000-00000abc123", "git clean -fd")
	question["gate"] = object{"repo": "infra", "branch": "main", "folder": "~/infra/prod", "files": []string{"a", "b\u202e"}, "moreFiles": 3}
	card := cardOf(t, phone, f.machine.Tool(t, "ask_user", question)["correlationId"].(string))
	has(t, card, object{"files": []string{"a", "b<U+202E>"}, "moreFiles": 3})
	for _, shown := range []object{card, first(phone.Must(t, "GET", "/api/v1/agents", nil), "runs")} {
		has(t, shown, place)
		has(t, shown, object{"run": "abc123"})
	}
	question["gate"] = object{"files": make([]string, maxFiles+1)}
	if _, err := f.machine.TryTool("ask_user", question); err == nil || !strings.Contains(err.Error(), "moreFiles") {
		t.Errorf("got %v", err)
	}
}

func TestWhatAnAgentAsksIsRedacted(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	const random = "R8x2Kq9ZmT4vB7nL1cW6yH3sD5fG0jPa"
	one, other := "ghp_"+random+"Ue7i", "ghp_"+random+"Vd8o"
	id := f.machine.Tool(t, "ask_user", object{
		"question": "Use " + one + "?", "context": "or " + other, "placeholder": one, "actionBody": "echo " + one, "agentName": one,
		"type": "select", "options": []string{one, other}, "wait": false,
	})["correlationId"].(string)
	f.machine.Tool(t, "send_notification", object{"title": one, "body": other, "context": object{"askQuestion": object{"question": one}}})
	f.machine.Tool(t, "send_notification", object{"title": one, "context": object{"errorMessage": "postgres://app:" + random + "@db/app"}})
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": cardOf(t, phone, id)["options"].([]any)[1]})
	has(t, f.machine.Tool(t, "wait_for_answer", object{"correlationId": id}), object{"option": 1})
	for _, path := range []string{"questions", "history", "agents"} {
		if shown := fmt.Sprint(phone.Must(t, "GET", "/api/v1/"+path, nil)); strings.Contains(shown, random) {
			t.Errorf("%s shows a secret: %s", path, shown)
		}
	}
}

func TestRedactedCommandKeepsItsMarks(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	for _, lead := range []string{"PASSWORD=[REDACTED:password] ", "curl -H 'Authorization: Bearer [REDACTED:github]' x; ", "psql postgres://a:[REDACTED:url-password]@h; "} {
		id := askAsGate(t, f.machine, lead+"rm a", object{"marks": [][2]int{{len(lead), len(lead) + 4}}})
		has(t, cardOf(t, phone, id), object{"parts": []object{{"text": lead}, {"text": "rm a", "risky": true}}})
	}
}
