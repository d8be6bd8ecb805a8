package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/apitest"
)

// pose asks a question without waiting, and returns its id.
func (f *fixture) pose(arguments object) string {
	arguments["wait"] = false
	return f.machine.Tool(f.t, "ask_user", arguments)["correlationId"].(string)
}

// poseCommand asks about a command, with what Gate's hook adds.
func (f *fixture) poseCommand(session, command string, gate object) string {
	arguments := apitest.Question(session, command)
	arguments["gate"] = gate
	return f.pose(arguments)
}

// outcome yields what the machine is told, once the question has ended.
func (f *fixture) outcome(id string) <-chan object {
	result := make(chan object, 1)
	go func() {
		body, err := f.machine.TryTool("wait_for_answer", object{"correlationId": id, "timeoutMs": 55_000})
		if err != nil {
			body = object{"error": err.Error()}
		}
		result <- body
	}()
	return result
}

func TestFromHookToPhoneAndBack(t *testing.T) {
	f := startOn(t, t.TempDir(), "", "")
	b := openApp(f)
	if got := b.eval(`[addressAtFirstRequest, document.cookie, localStorage.length, sessionStorage.length]`); got != b.origin+"/,,0,0" {
		t.Fatalf("address, cookies and storage are %s", got)
	}
	b.press("Turn on")
	b.shows(".steps", "Get notifications Done")
	b.press("Connect")
	b.write("dialog input", "laptop")
	b.press("Make its key")
	b.sees("gate login --url " + f.anyone.URL)
	desk := newDesk(f, b.eval(`$$("dialog code")[1].textContent`))
	deliver := b.pusher()

	t.Log("approve on the notification")
	verdict := desk.hook("git push --force origin main")
	b.sees("Connected.")
	b.press("Done")
	deliver(f.endpoint.next())
	b.until(notifications + `[0]?.body.startsWith("git push --force origin main")`)
	b.shows(".card mark", "--force")
	b.tapNotification("Approve")
	contains(t, <-verdict, hookAllows)
	b.shows(".card .state", "Approved By Chrome")
	b.pass(10 * time.Second)
	b.sees("Nothing is waiting")

	t.Log("deny on another device, and the notification goes")
	verdict = desk.hook("git reset --hard")
	ring := f.endpoint.next()
	deliver(ring)
	b.trayHolds(ring.message.ID)
	f.signedIn("tablet").Must(t, "POST", apitest.AnswerPath(ring.message.ID), object{"value": "no", "message": "Stash it instead"})
	contains(t, <-verdict, hookDenies, "Stash it instead")
	deliver(f.endpoint.next())
	b.trayHolds()
}

func TestMarkupStaysText(t *testing.T) {
	f := start(t)
	b := openApp(f)
	const markup = `<img src=x onerror="window.ran=1"><b>bold</b>`
	question := apitest.Question(markup, markup)
	question["agentName"] = markup
	question["gate"] = object{"repo": markup, "branch": markup, "folder": markup, "stakes": []string{markup}, "files": []string{markup}, "undo": markup, "marks": [][2]int{{1, 9}}}
	id := f.pose(question)
	inert := func(selector string) {
		t.Helper()
		b.becomes(fmt.Sprintf(`$(%q).textContent`, selector), markup)
		b.until(`!window.ran && !$("main img, main b, dialog img, dialog b")`)
	}
	inert(".card .command")
	b.press("Stop agent")
	b.shows("dialog h2", markup)
	b.press("Stop")
	has(t, <-f.outcome(id), object{"value": "no", "status": "stopped"})
	b.press("History")
	inert(".entry code")
	b.press(markup)
	inert("dialog .command")
}

// Each control has a name and room for a finger, and no page is wider than the narrowest phone.
func TestPagesFitAndAreNamed(t *testing.T) {
	f := start(t)
	b := openApp(f)
	b.do(chromedp.EmulateViewport(320, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	long := strings.Repeat("unbroken", 12)
	gate := object{"repo": long, "branch": long, "folder": long, "stakes": []string{long}}
	f.signedIn(long[:60]).Must(t, "POST", apitest.AnswerPath(f.poseCommand(long, long, gate)), object{"value": "yes"})
	f.poseCommand(long, long, gate)
	f.setRules(outright("Bash(" + long + ":*)"))
	for _, page := range [][2]string{{"Overview", ".card"}, {"History", ".entry"}, {"Policy", ".rules .note"}, {"Devices", ".row"}} {
		b.press(page[0])
		b.until(fmt.Sprintf(`$("[data-page=%s] %s") && !$(".loading")`, page[0], page[1]))
		b.becomes(`document.documentElement.scrollWidth`, "320")
		const controls = `$$("button, input, select, textarea, nav a").filter((c) => c.checkVisibility())`
		b.becomes(controls+`.filter((c) => !(c.ariaLabel || c.labels?.length || c.matches("button, a") && c.innerText)).map((c) => c.outerHTML)`, "")
		b.becomes(controls+`.filter((c) => Math.min(c.offsetWidth, c.offsetHeight) < 44).map((c) => c.outerHTML)`, "")
	}
}
