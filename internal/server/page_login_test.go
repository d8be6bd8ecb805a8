package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func (f *fixture) startLogin(name string) object {
	return f.anyone.Must(f.t, "POST", "/api/mcp/login", object{"name": name})
}

func TestPageConnectsAMachineByItsCode(t *testing.T) {
	f := start(t)
	b := openApp(f)
	login := f.startLogin("ssh-box")
	machine := f.anyone.Machine(login["key"].(string))
	b.press("Devices", "Enter a code")
	b.write("dialog input", "BBBB-BBBB")
	b.press("Continue")
	b.shows("dialog .problem", "expired")
	b.write("dialog input", strings.ToLower(login["code"].(string)))
	b.press("Continue")
	b.shows("dialog", "Did you start this?", login["code"].(string), "127.0.0.1")
	machine.Want(t, http.StatusUnauthorized, "GET", "/api/mcp/mode", nil)

	b.holds("dialog [name=name]", "ssh-box")
	b.write("dialog [name=name]", "staging")
	b.press("Connect")
	b.shows("[aria-label='Machines that ask']", "staging")
	has(t, machine.Must(t, "GET", "/api/mcp/login", nil), object{"confirmed": true, "name": "staging"})
}

func TestPageAsksBeforeItFollowsALoginLink(t *testing.T) {
	f := start(t)
	b := openTab(f)
	login := f.startLogin("a stranger's")
	b.do(chromedp.Navigate(strings.Replace(login["link"].(string), f.anyone.URL, b.origin, 1)))
	b.enterCode(f.token()) // the link outlasts signing in
	b.shows("dialog", "Did you start this?")
	b.press("Refuse")
	b.sees("The code no longer works")
	f.anyone.Machine(login["key"].(string)).Want(t, http.StatusGone, "GET", "/api/mcp/login", nil)
}
