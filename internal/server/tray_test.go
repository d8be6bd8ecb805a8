package server

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
)

// openTray signs a browser in, and returns it with a function that pushes to it.
func openTray(f *fixture) (*tab, func(message)) {
	b := openTab(f)
	b.do(chromedp.Navigate(SignInLink(b.origin, f.token())))
	b.sees("Get started")
	deliver := b.pusher()
	return b, func(m message) { deliver(delivery{text: string(must(json.Marshal(m)))}) }
}

// askAndPush makes a real question, whose notification stays until it is closed. A notice's times out.
func askAndPush(f *fixture, push func(message), command string) string {
	id := f.machine.Ask(f.t, "run", command)
	push(message{ID: id, Status: store.Pending, Title: "An agent"})
	return id
}

// trayHolds waits until the notifications are those with these tags, and no others.
func (b *tab) trayHolds(tags ...string) {
	b.t.Helper()
	b.becomes(notifications+".map((n) => n.tag).sort()", strings.Join(slices.Sorted(slices.Values(tags)), ","))
}

// Each push arrives before the last has been shown, at a worker that the first of them wakes.
func TestBurstOfPushes(t *testing.T) {
	b, push := openTray(start(t))
	for round := range 10 {
		must(chromedp.Call(b.ctx, serviceworker.StopAllWorkers, cdp.Empty{}))
		var kept []string
		for i := range 10 {
			withdrawn, told := fmt.Sprintf("withdrawn%d.%d", round, i), fmt.Sprintf("told%d.%d", round, i)
			push(message{ID: withdrawn, Status: store.Told, Title: "An agent"})
			push(message{ID: told, Status: store.Told, Title: "An agent"})
			push(message{ID: withdrawn, Status: store.Answered})
			kept = append(kept, told)
		}
		b.trayHolds(kept...)
		b.eval(notifications + ".forEach((n) => n.close())")
	}
}

func TestTidyingLosesNoNotification(t *testing.T) {
	f := start(t)
	b, push := openTray(f)
	// Asks for the list many times while a notification is on its way to the screen.
	const tidyOften = `import("/js/push.js").then(async ({ tidy }) => { for (let i = 0; i < 30; i++) await tidy(); })`
	var tags []string
	for i := range 20 {
		tags = append(tags, askAndPush(f, push, fmt.Sprint("git branch -D topic", i)))
		b.eval(tidyOften)
		b.trayHolds(tags...)
	}
}

// An iPhone gets no withdrawal.
func TestAppClosesOnlySettledNotifications(t *testing.T) {
	f := start(t)
	b, push := openTray(f)
	settled, waiting := askAndPush(f, push, "git reset --hard"), askAndPush(f, push, "git clean -fd")
	push(message{ID: "notice", Status: store.Told, Title: "An agent"})
	b.trayHolds(settled, waiting, "notice")
	other := f.signedIn("tablet")
	other.Must(t, "POST", apitest.AnswerPath(settled), object{"value": "no"})
	b.trayHolds(waiting, "notice")

	t.Log("settled while the app is closed")
	b.do(chromedp.Navigate("about:blank"))
	other.Must(t, "POST", apitest.AnswerPath(waiting), object{"value": "no"})
	b.do(chromedp.Navigate(b.origin))
	b.trayHolds("notice")
}
