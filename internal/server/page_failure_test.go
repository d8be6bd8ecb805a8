package server

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/apitest"
)

func TestPageOffersARetryWhenItCannotStart(t *testing.T) {
	f := start(t)
	b := openTab(f)
	t.Log("a script does not arrive, and the sign-in link is not lost")
	b.net.spoil("GET /js/questions/card.js", loseRequest)
	b.do(chromedp.Navigate(SignInLink(b.origin, f.token())))
	b.sees("Gate could not be loaded")
	b.net.mend()
	b.press("Try again")
	b.shows(".connection", "Live")

	for _, how := range []fault{loseRequest, answer500} {
		b.net.spoil("GET /api/v1/session", how)
		b.do(chromedp.Reload())
		b.sees("Gate is offline")
		b.lacks("Sign in")
		b.net.mend()
		b.press("Try again")
		b.sees("Nothing is waiting")
	}
}

func TestPageShowsAPartThatFailsAsFailed(t *testing.T) {
	f := start(t)
	f.signedIn("tablet").Must(t, "POST", apitest.AnswerPath(f.machine.Ask(t, "run", "git clean -fd")), object{"value": "no"})
	b := openApp(f)

	t.Log("no rows stay under a search that failed")
	b.press("History")
	b.sees("git clean -fd")
	b.net.spoil("GET /api/v1/history?q=git", answer500)
	b.write("[type=search]", "git")
	b.sees("History could not be loaded. The server answered 500.", "Out of date")
	b.lacks("git clean -fd")
	b.net.mend()
	b.press("Try again")
	b.sees("git clean -fd", "Live")

	t.Log("a part tries again by itself")
	b.net.spoil("GET /api/v1/policy", answer500)
	b.press("Policy")
	b.sees("The policy could not be loaded")
	b.net.mend()
	b.pass(5 * time.Second)
	b.sees("Risky calls", "Live")

	t.Log("it does not say that nothing is waiting when it does not know")
	b.press("Overview")
	b.sees("Nothing is waiting")
	b.net.spoil("GET /api/v1/questions", answer500)
	f.machine.Ask(t, "run", "git reset --hard")
	b.sees("Questions could not be loaded")
	b.lacks("Nothing is waiting")
}

func TestPageNoticesASilentConnection(t *testing.T) {
	f := start(t)
	b := openTab(f)
	b.net.spoil("GET /api/v1/events", silentStream)
	b.signIn(f)
	b.pass(26 * time.Second)
	b.sees("Offline", "What you see may be out of date")
	b.net.mend()
	f.machine.Ask(t, "run", "git reset --hard")
	b.press("Try again")
	b.sees("Live", "git reset --hard")
}

func TestPageDoesNotLetAFailedStopPass(t *testing.T) {
	f := start(t)
	b := openApp(f)
	b.net.spoil("PUT /api/v1/kill", loseRequest)
	b.press("Stop all")
	b.shows("dialog", "“Stop all” was not confirmed")
	b.pass(10 * time.Second)
	b.net.mend()
	b.press("Try again")
	b.sees("Resume all")
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"kill": true})
}
