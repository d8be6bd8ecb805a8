package server

import (
	"agentgate/internal/server/store"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const codeOnPage = `$$("dialog code").at(-1).textContent`

func (b *tab) openPairing() (code string) {
	b.t.Helper()
	b.press("Devices", "Pair a device")
	b.sees("It signs in one device")
	return b.eval(codeOnPage)
}

func (b *tab) enterCode(code string) {
	b.t.Helper()
	b.write(".lone input", code)
	b.press("Sign in")
}

func TestPageRefusesTheCodeOfASignedOutDevice(t *testing.T) {
	f := start(t)
	b := openApp(f)
	code := b.openPairing()
	owner := f.signedIn("owner")
	owner.Must(t, "DELETE", "/api/v1/devices/"+first(owner.Must(t, "GET", "/api/v1/devices", nil), "devices")["id"].(string), nil)
	b.pass(2 * time.Second)
	b.sees("This device was signed out")
	b.enterCode(code)
	b.sees("wrong, used or expired")
	b.enterCode(strings.ToLower(f.token()))
	b.shows(".connection", "Live")
}

func TestPageExplainsALinkFromAnotherDataFolder(t *testing.T) {
	b := openTab(start(t))
	b.do(chromedp.Navigate(SignInLink(b.origin, start(t).token())))
	b.sees("wrong, used or expired", "with the same --data as the server")
}

func TestPageLosesNothingToAPairingLink(t *testing.T) {
	f := start(t)
	b := openApp(f)
	b.press("Devices", "Turn on", "Rename")
	b.until(`$("dialog input") === document.activeElement`)
	const name = "Ana's phone 👩‍💻"
	b.paste(name) // over the old name, which is selected
	b.press("Rename")
	b.sees("Notifications are on", name+" This device")

	token := f.token()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(SignInLink(b.origin, token)))
	b.sees("already signed in")
	b.press("Devices")
	b.sees("Notifications are on", name+" This device")
	f.anyone.SignIn(t, token, "the phone that it was meant for")
}

func TestPageFollowsTheServersAddress(t *testing.T) {
	f := start(t)
	b := openApp(f)
	restart := func(url string) {
		b.net.restart(startOn(t, f.dir, "", url))
		b.shows(".connection", "Offline")
		b.pass(2 * time.Second)
	}
	b.openPairing()
	b.sees("A phone needs an HTTPS address")
	restart("https://gate.example.com")
	b.sees("https://gate.example.com/#token=")
	b.counts("dialog .qr", 1)
	f.anyone.SignIn(t, b.eval(codeOnPage), "phone")
	b.sees("phone is paired")

	b.press("Connect")
	b.write("dialog input", "desktop")
	b.press("Make its key")
	b.sees("gate login --url https://gate.example.com")
	restart("http://gate.example.com:4283")
	b.shows("dialog .advice", "HTTPS")
	b.lacks("gate login --url http")
}

func TestPageTellsDevicesApartAndWarnsOfTheLast(t *testing.T) {
	f := start(t)
	b := openApp(f)
	name := must(f.store.Devices(t.Context(), store.Everyone))[0].Name
	f.signedIn(name)
	f.signedIn(name)
	b.press("Devices")
	for _, other := range []string{name + " (2)", name + " (3)"} {
		b.press("Sign out " + other)
		b.shows("dialog", "Sign out "+other+"?")
		b.lacks("last device")
		b.press("Sign out")
		b.lacks(other)
	}
	b.press("Sign out " + name)
	b.shows("dialog", "This is the last device", "gate-server link")
	b.press("Sign out")
	b.sees("Sign in to Gate")
}

func TestPageTicksOnlyTheStepsThatWereDone(t *testing.T) {
	f := start(t)
	f.signedIn("a second browser")
	b := openApp(f)
	const ticked = `text(".steps .calm .name")`
	b.counts(".steps .row", 3)
	b.becomes(ticked, "")
	f.cancel(f.machine.Ask(t, "run", "git reset --hard"), "expired", "silence", "")
	b.shows(".entry", "Timed out")
	b.becomes(ticked, "Connect a machine")
	b.press("Send a test", "Approve")
	b.sees("Notifications are off")
	b.lacks("Get started")
}

func TestPageDialogsMindBackAndEscape(t *testing.T) {
	b := openApp(start(t))
	const place = `[$("main").dataset.page, $$("dialog").length, Boolean(history.state)]`
	b.press("Devices", "Rename")
	b.becomes(place, "Devices,1,true")
	b.eval("history.back()")
	b.becomes(place, "Devices,0,false")

	t.Log("a new key stays until Done")
	b.press("Connect")
	b.write("dialog input", "desktop")
	b.press("Make its key")
	b.sees("It is shown only now")
	b.do(chromedp.KeyEvent(kb.Escape), chromedp.KeyEvent(kb.Escape), chromedp.KeyEvent(kb.Escape))
	b.eval(`new Promise((done) => [addEventListener("popstate", done), history.back()])`)
	b.becomes(place, "Devices,1,true")
	b.shows("dialog[open]", "pk_")
	b.press("Done")
	b.becomes(place, "Devices,0,false")

	t.Log("no dialog has left a step behind")
	b.eval("history.back()")
	b.becomes(place, "Overview,0,false")
}
