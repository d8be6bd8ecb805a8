package server

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
)

// notifications lists the tray under the worker's lock, as the worker itself must.
const notifications = `(await navigator.locks.request("tray", async () => (await navigator.serviceWorker.ready).getNotifications()))`

// pusher returns a function that hands a decrypted push to the service worker, as the browser's push client would.
func (b *tab) pusher() func(delivery) {
	b.eval("navigator.serviceWorker.ready")
	updates := chromedp.Events(b.ctx, serviceworker.WorkerRegistrationUpdated)
	must(chromedp.Call(b.ctx, serviceworker.Enable, cdp.Empty{}))
	var id serviceworker.RegistrationID
	for update, err := range updates {
		all := must(update, err).Registrations
		if i := slices.IndexFunc(all, func(r *serviceworker.Registration) bool { return r.ScopeURL == b.origin+"/" && !r.IsDeleted }); i >= 0 {
			id = all[i].RegistrationID
			break
		}
	}
	return func(d delivery) {
		must(chromedp.Call(b.ctx, serviceworker.DeliverPushMessage, serviceworker.DeliverPushMessageParams{Origin: b.origin, RegistrationID: id, Data: d.text}))
	}
}

// tapNotification presses a notification's button, or with no title the notification itself. No tool can reach the
// system's own tray, so the event is dispatched inside the worker.
func (b *tab) tapNotification(title string) {
	b.t.Helper()
	for _, target := range must(chromedp.Targets(b.ctx)) {
		if target.URL == b.origin+"/worker.js" {
			worker, cancel := chromedp.NewContext(b.ctx, chromedp.WithTargetID(target.TargetID), chromedp.WithDetachOnCancel())
			defer cancel()
			(&tab{t: b.t, ctx: worker}).eval(fmt.Sprintf(`navigator.locks.request("tray", () => registration.getNotifications()).then(([notification]) => {
				const event = new NotificationEvent("notificationclick", {notification, action: notification.actions.find((a) => a.title === %q)?.action});
				let work;
				event.waitUntil = (promise) => (work = promise);
				dispatchEvent(event);
				// Only a real tap may bring a window to the front.
				return work.catch((error) => error.name === "InvalidAccessError" || Promise.reject(error));
			})`, title))
			return
		}
	}
	b.t.Fatal("no service worker is running")
}

// openTray signs a browser in, and returns it with a function that pushes to it.
func openTray(f *fixture) (*tab, func(message)) {
	b := openApp(f)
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
	for round := range 4 {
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
	const tidyOften = `import("/js/devices/push.js").then(async ({ tidy }) => { for (let i = 0; i < 30; i++) await tidy(); })`
	var tags []string
	for i := range 8 {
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

// Chromium rations the pushes that leave nothing showing, and then shows a notice of its own.
func TestEndingLeavesSomethingShowing(t *testing.T) {
	f := start(t)
	b, push := openTray(f)
	// A page of the same origin that is not the app can read the tray, and does not tidy it.
	b.open("/healthz")
	other, closeOther := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(false))
	defer closeOther()
	must(chromedp.Call(other, page.BringToFront, cdp.Empty{}))
	b.until("document.hidden")

	for _, id := range []string{"first", "second"} {
		push(message{ID: id, Status: store.Pending, Title: "An agent", Body: "git branch -D " + id})
	}
	b.trayHolds("first", "second")
	push(message{ID: "first", Status: store.Denied, Ended: "Denied by tablet"})
	b.trayHolds("second")
	push(message{ID: "second", Status: store.Expired, Ended: "Timed out"})
	const shown = notifications + `.map((n) => [n.title, n.body, n.silent, n.actions.length])`
	b.becomes(shown, "Timed out,git branch -D second,true,0")

	t.Log("endings do not pile up, and opening the app clears the last")
	push(message{ID: "third", Status: store.Approved, Ended: "Approved by tablet"})
	b.trayHolds("third")
	must(chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}))
	b.open("/")
	b.trayHolds()
}

func TestNotificationTellsWhatBecameOfItsAnswer(t *testing.T) {
	f := start(t)
	b, push := openTray(f)
	b.open("/healthz")
	ring := func(id string) {
		b.eval(notifications + ".forEach((n) => n.close())")
		b.trayHolds()
		push(message{ID: id, Status: store.Pending, Title: "An agent", Body: "git clean -fd", Actions: []string{"yes", "no"}})
		b.trayHolds(id)
	}
	const titles = notifications + ".map((n) => n.title)"

	late := f.machine.Ask(t, "run", "git clean -fd")
	f.signedIn("tablet").Must(t, "POST", apitest.AnswerPath(late), object{"value": "no"})
	ring(late)
	b.tapNotification("Approve")
	b.becomes(titles, "Your answer did not count")

	lost := f.machine.Ask(t, "run", "git clean -fd")
	b.net.spoil("POST "+apitest.AnswerPath(lost), loseReply)
	ring(lost)
	b.tapNotification("Approve")
	b.becomes(titles, "Your answer was not confirmed")
	has(t, <-f.outcome(lost), object{"value": "yes"})
}
