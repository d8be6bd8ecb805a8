package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentgate/internal/testkit/apitest"
)

// cancel ends a question as a hook does.
func (f *fixture) cancel(id, status, cause, by string) {
	f.machine.Tool(f.t, "cancel_question", object{"correlationId": id, "ending": object{"status": status, "cause": cause, "by": by}})
}

func (f *fixture) stillWaits(id string) {
	f.t.Helper()
	has(f.t, f.machine.Tool(f.t, "wait_for_answer", object{"correlationId": id, "timeoutMs": 0}), object{"status": "pending"})
}

func TestPageGivesOneEndingOnCardHistoryAndChart(t *testing.T) {
	f := start(t)
	b := openApp(f)
	endings := []struct{ status, cause, by, name, words string }{
		{"expired", "silence", "", "Timed out", "Nobody answered"},
		{"approved", "silence", "Bash(terraform destroy:*)", "Approved", "By the rule Bash(terraform destroy:*), as nobody answered"},
		{"denied", "silence", "", "Denied", "By the policy, as nobody answered"},
		{"deferred", "hook", "", "Left to the desk", "By the machine that asked"},
	}
	var ids []string
	for range endings {
		ids = append(ids, f.machine.Ask(t, "run", "terraform destroy"))
	}
	b.counts(".card", len(endings))
	for i, e := range endings {
		f.cancel(ids[i], e.status, e.cause, e.by)
		b.shows(fmt.Sprintf(".card:nth-child(%d) .state", i+1), e.name+" "+e.words)
	}
	t.Log("the hook corrects a time-out once it has checked the kill")
	f.cancel(ids[0], "approved", "silence", "")
	b.shows(".card:first-child .state", "Approved By the policy")

	b.press("History")
	for _, e := range endings[1:] {
		b.shows(".entry", e.name+" "+e.words)
	}
	b.becomes(`text(".totals a")`, "Approved 2 | Denied 1 | Left to the desk 1")
}

func TestPageKeepsCardsStillUnderAFinger(t *testing.T) {
	f := start(t)
	b := openApp(f)
	early, late := f.machine.Ask(t, "run-1", "git reset --hard"), f.machine.Ask(t, "run-2", "git clean -fd")
	b.counts(".card", 2)
	b.eval("glance(2000)")
	const secondTop = `$(".card:last-child").getBoundingClientRect().top`
	top := b.eval(secondTop)
	var points []string
	for _, name := range []string{"Approve", "Deny", "Leave to desk", "Stop agent"} {
		points = append(points, b.eval(fmt.Sprintf(`middle(control(%q)).join(" ")`, name)))
	}
	tapAll := func() {
		t.Helper()
		b.pass(750 * time.Millisecond)
		for _, point := range points {
			b.tapAt(point)
		}
		b.until(`!$("dialog, .card[aria-busy=true], .card:last-child.ended")`)
		f.stillWaits(late)
	}

	f.cancel(early, "expired", "silence", "")
	b.shows(".card:first-child .state", "Timed out")
	tapAll()
	b.becomes(secondTop, top)

	t.Log("when the ended card does go, the next takes no tap for a moment")
	b.eval("glance(30_000)")
	b.counts(".card", 1)
	tapAll()

	t.Log("Stop agent names its agent first")
	b.press("Stop agent")
	b.shows("dialog", "run-2", "laptop")
	b.press("Cancel")
	f.stillWaits(late)
	b.confirm("Stop agent", "Stop")
	b.shows(".card .state", "Stopped By Chrome")
}

func TestPageKeepsADraftWhoseQuestionEnds(t *testing.T) {
	f := start(t)
	b := openApp(f)
	id := f.pose(object{"question": "Which name?", "type": "input"})
	b.write(".card textarea", "A long and careful answer")
	f.cancel(id, "expired", "silence", "")
	b.shows(".card .state", "Timed out")
	b.eval("glance(600_000)")
	b.shows(".card .state", "Not sent: A long and careful answer")
	b.press("Dismiss")
	b.sees("Nothing is waiting")
}

func TestPageTellsAHandOffFromAnAnswer(t *testing.T) {
	f := start(t)
	b := openApp(f)
	choice, text := object{"question": "What now?", "type": "select", "options": []string{"ship", "defer"}}, object{"question": "What now?", "type": "input"}
	for _, question := range []object{choice, text} {
		id := f.pose(question)
		b.press("Leave to desk")
		has(t, <-f.outcome(id), object{"answered": false, "status": "deferred", "value": nil})
		b.becomes(`text(".card .state > strong")`, "Left to the desk")
	}

	id := f.pose(choice)
	b.press("defer")
	has(t, <-f.outcome(id), object{"answered": true, "value": "defer"})
	id = f.pose(text)
	b.write(".card:not(.ended) textarea", "defer")
	b.press("Send")
	has(t, <-f.outcome(id), object{"answered": true, "value": "defer"})
}

func TestPageShowsWhatBecameOfASlowOrLostAnswer(t *testing.T) {
	f := start(t)
	b := openApp(f)
	ask := func(how fault) string {
		id := f.machine.Ask(t, "run", "git reset --hard")
		b.net.spoil("POST "+apitest.AnswerPath(id), how)
		b.press("Approve")
		return id
	}

	t.Log("slow, and another device is first")
	slow, release := delay()
	defer release()
	id := ask(slow)
	b.shows(".card .state", "Sending your answer")
	b.until(`!control("Deny")`)
	f.signedIn("tablet").Must(t, "POST", apitest.AnswerPath(id), object{"value": "no"})
	release()
	b.shows(".card .state", "Denied By tablet. Your answer did not count.")

	t.Log("every reply is lost")
	has(t, <-f.outcome(ask(loseReply)), object{"value": "yes"})
	b.shows(".card .state", "Approved By Chrome")
	b.becomes(`text(".card .problem")`, "")

	t.Log("the request never arrives")
	id = ask(loseRequest)
	b.shows(".card .problem", "did not confirm your answer")
	f.stillWaits(id)
	b.net.mend()
	b.press("Deny")
	b.shows(".card .state", "Denied By Chrome")
}

func TestPageKeepsRiskAndButtonsTogether(t *testing.T) {
	f := start(t)
	b := openApp(f)
	const risky = "git clean -fd"
	before := strings.Repeat("echo step\n", 50)
	var files []string
	for i := range 13 {
		files = append(files, fmt.Sprintf("notes/draft-%d.md", i+1))
	}
	f.poseCommand("run-1", before+risky+strings.Repeat("\necho done", 9), object{
		"marks": [][2]int{{len(before), len(before + risky)}}, "stakes": []string{"deletes 13 untracked files"}, "files": files,
	})
	f.machine.Ask(t, "run-2", "git reset --hard")
	f.machine.Ask(t, "run-3", "git stash clear")
	b.counts(".card", 3)
	b.until(`[$(".card mark"), $(".card .stakes"), control("Approve")].every(inView)`)

	b.press("Show 13 files")
	b.shows(".card .files", strings.Join(files, " "))
	b.press("Show all 60 lines")
	b.until(`$(".command").scrollHeight === $(".command").clientHeight`)
	b.press("Approve")
	b.shows(".card:first-child .state", "Approved")
	const nextInView = `$$(".card:not(.ended)")[0].querySelectorAll("h3, .command, .choices > .button, footer .button").values().every(inView)`
	b.until(nextInView)
	b.becomes(`text("#toast")`, "")
	b.eval("glance(30_000)")
	b.counts(".card", 2)
	b.until(nextInView)
}

func TestPageCountsDownByNobodysWrongClock(t *testing.T) {
	f := start(t)
	b := openTab(f)
	b.before(`{ const real = Date.now; Date.now = () => real() + 7 * 3600_000; }`)
	b.signIn(f)
	const wait = 2*time.Hour + 29*time.Minute + 59*time.Second
	question := apitest.Question("run", "git reset --hard")
	question["gate"], question["waitEndsAt"] = object{"waitMs": wait.Milliseconds()}, time.Now().Add(wait-time.Hour).Format(time.RFC3339)
	f.outcome(f.pose(question))
	b.shows(".card .clock", "2 h 2")
}
