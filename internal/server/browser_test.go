package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/apitest"
)

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Fatalf("no %s in %q", want, text)
		}
	}
}

func TestFromHookToPhoneAndBack(t *testing.T) {
	f := startOn(t, t.TempDir(), "", "")
	b := openTab(f)
	b.do(chromedp.Navigate(SignInLink(b.origin, f.token())))
	b.sees("Get started")
	if got := b.eval(`[addressAtFirstRequest, document.cookie, localStorage.length, sessionStorage.length]`); got != b.origin+"/,,0,0" {
		t.Fatalf("address, cookies and storage are %s", got)
	}
	b.press("Turn on")
	b.until(`!document.body.innerText.includes("Notifications are off")`)
	b.press("Connect")
	b.write("dialog input", "laptop\r")
	b.sees("gate login --url " + b.origin)
	desk := newDesk(f, b.eval(`document.querySelectorAll("dialog code")[1].textContent`))
	deliver := b.pusher()

	t.Log("approve on the notification")
	verdict := desk.hook("git push --force origin main")
	b.sees("Connected.")
	b.press("Close")
	deliver(f.endpoint.next())
	b.until(notifications + `[0]?.body.startsWith("git push --force origin main")`)
	b.until(`document.querySelector(".card mark")?.textContent.includes("--force")`)
	b.tapNotification("Approve")
	contains(t, <-verdict, `"permissionDecision":"allow"`)
	f.endpoint.next()
	b.sees("Nothing is waiting")

	t.Log("deny with a message, and the notification goes")
	verdict = desk.hook("git reset --hard")
	deliver(f.endpoint.next())
	b.until(notifications + ".length === 1")
	b.press("Deny with message")
	b.write(".card textarea", "Stash it instead")
	b.press("Deny and send")
	contains(t, <-verdict, `"permissionDecision":"deny"`, "Stash it instead")
	deliver(f.endpoint.next())
	b.until(notifications + ".length === 0")

	t.Log("the kill switch stops ls")
	denied := func() bool { return strings.Contains(<-desk.hook("ls"), `"permissionDecision":"deny"`) }
	if denied() {
		t.Fatal("ls was denied before the kill")
	}
	b.press("Stop all")
	b.sees("All agents are stopped")
	eventually(t, "ls to be denied", denied)
	b.press("Resume all")
	b.press("Resume")
	eventually(t, "ls to pass again", func() bool { return !denied() })
}

func TestDashboard(t *testing.T) {
	f := start(t)
	b := openTab(f)

	t.Log("sign in by a typed code")
	b.do(chromedp.Navigate(SignInLink(b.origin, "SPENT")))
	b.sees("wrong, used or expired")
	b.write("input", strings.ToLower(f.token())+"\r")

	t.Log("the test question")
	b.press("Send a test")
	b.press("Approve")
	b.sees("Nothing is waiting")

	t.Log("markup stays text, wherever it is shown")
	const markup = `<img src=x onerror="window.ran=1"><b>bold</b>`
	question := apitest.Question(markup, markup)
	question["agentName"], question["gate"] = markup, object{"project": markup, "stakes": []string{markup}, "undo": markup, "marks": [][2]int{{1, 9}}}
	verdict := f.waiter(f.machine, f.machine.Tool(t, "ask_user", question)["correlationId"].(string))
	inert := func(selector string) {
		t.Helper()
		b.until(fmt.Sprintf(`document.querySelector(%q)?.textContent === %q`, selector, markup))
		b.until(`!window.ran && !document.querySelector("main img, main b, dialog img, dialog b")`)
	}
	inert(".card .command")
	b.press("Stop agent")
	has(t, <-verdict, object{"value": "no", "status": "stopped"})
	b.press("Resume " + markup)
	eventually(t, "the run to resume", func() bool { return len(must(f.store.Kills(t.Context(), ""))) == 0 })
	b.press("History")
	b.write("[type=search]", "BOLD")
	b.until(`document.querySelectorAll(".entry").length === 1`)
	inert(".entry code")
	b.press(markup)
	inert("dialog .command")
	b.press("Close")

	t.Log("a choice, and a typed answer")
	b.press("Overview")
	ask := func(arguments object) <-chan object {
		arguments["wait"] = false
		return f.waiter(f.machine, f.machine.Tool(t, "ask_user", arguments)["correlationId"].(string))
	}
	typed := ask(object{"question": "Which name?", "type": "input"})
	b.write(".card textarea", "main")
	later := time.Now().Add(2*time.Hour + 59*time.Second).Format(time.RFC3339)
	chosen := ask(object{"question": "Which database?", "type": "select", "options": []string{"SQLite", "PostgreSQL"}, "waitEndsAt": later})
	b.sees("2 h 0 min left")
	b.press("PostgreSQL")
	has(t, <-chosen, object{"value": "PostgreSQL"})
	b.until(`document.querySelectorAll(".card").length === 1`)
	b.press("Send")
	has(t, <-typed, object{"value": "main"})

	t.Log("the policy editor")
	b.press("Policy")
	b.press("Add rule")
	b.write(".rules input", "git push\r")
	b.sees("Rule 1: write the pattern as")
	b.eval(`document.querySelector(".rules input").value = "Bash(git push:*)"`)
	b.choose(".rules .mode", "outright")
	b.choose(".action", "deny")
	b.press("Save policy")
	b.sees("Policy saved")
	policy := f.machine.Must(t, "GET", "/api/mcp/policy", nil)
	has(t, policy, object{"defaultTimeoutAction": "deny"})
	has(t, first(policy, "policies"), object{"tool": "Bash(git push:*)", "timeoutSeconds": 0, "timeoutAction": "approve"})

	t.Log("pair a phone, which then signs this browser out")
	b.press("Devices")
	b.press("Pair a device")
	b.sees("A phone needs an HTTPS address")
	phone := f.anyone.SignIn(t, b.eval(`[...document.querySelectorAll("dialog code")].at(-1).textContent`), "phone")
	b.sees("phone is paired")
	phone.Must(t, "DELETE", "/api/v1/devices/"+first(phone.Must(t, "GET", "/api/v1/devices", nil), "devices")["id"].(string), nil)
	b.sees("This device was signed out")
}
