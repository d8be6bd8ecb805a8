package setup

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"agentgate/internal/sys/qr"
	"agentgate/internal/testkit/testntfy"
)

// scans returns the link that the screen's QR code stands for.
func (p *person) scans() string {
	p.t.Helper()
	link := p.sees(`\n  (https://\S+)\n`)
	holds(p.t, p.text(), "█", qr.Draw(link, io.Discard))
	p.acts++
	return link
}

func (p *person) tookAtMostFive() {
	p.t.Helper()
	if p.t.Logf("%d answers and scans:\n%s", p.acts, p.text()); p.acts > 5 {
		p.t.Error("that is more than five")
	}
}

func TestFromAnEmptyHomeToAnAnswerThroughNtfy(t *testing.T) {
	m := newMachine(t)
	testntfy.Start(t, m.port, "")
	m.write(".claude/settings.json", "{}")

	p := m.sit("setup --phone ntfy --url https://ntfy.example.com")
	p.answers("Park unanswered questions?", "y")
	m.tapInNtfy(p.scans(), "Approve")
	p.acts++
	p.ends(0, "The phone answered: allow.", "Gate is set up.")
	p.tookAtMostFive()
	holds(t, m.read(m.home, ".claude/settings.json"), "hook --host claude")
	m.changesNothing(func() { m.sit("setup").ends(0, "answered a test question on", "!█", "!?") })
	m.gate("doctor", 0, "ok    phone        it answered a test question", "ok    away         on by the config")
}

// tapInNtfy taps a button of a topic's first message. It polls, since a
// subscription misses a message that is sent just as it opens.
func (m *machine) tapInNtfy(topic, label string) {
	transport := m.front.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: m.proxy.Listener.Addr().String()})
	app := http.Client{Transport: transport, Timeout: patience}
	var message struct {
		Actions []struct{ Label, URL, Body string }
	}
	check(m.t, eventually(m.t.Context(), patience, 50*time.Millisecond, func() error {
		cached, err := app.Get(topic + "/json?poll=1")
		if err != nil {
			return err
		}
		defer cached.Body.Close()
		return json.NewDecoder(cached.Body).Decode(&message)
	}))
	for _, action := range message.Actions {
		if action.Label == label {
			reply, err := app.Post(action.URL, "text/plain", strings.NewReader(action.Body))
			check(m.t, err)
			reply.Body.Close()
			return
		}
	}
	m.t.Fatalf("no %s among %+v", label, message.Actions)
}

func TestFromAnEmptyHomeToAnAnswerThroughTheServer(t *testing.T) {
	chromium := need(t, "chromium")
	m := newMachine(t)
	m.write(".claude/settings.json", "{}")

	p := m.sit("setup --port " + m.port)
	p.answers("Choose 1 to 4", "2")
	p.answers("Publish it through Tailscale?", "y")
	p.answers("Park unanswered questions?", "n")
	link := p.scans()
	holds(t, link, "https://box.example.com/#token=")
	m.approveInChromium(chromium, link)
	p.acts++
	// Subscribing to pushes would contact Google, so this phone leaves that undone, and is told so.
	p.ends(0, "The phone answered: allow.", "No device gets notifications")
	p.tookAtMostFive()
	holds(t, m.read(m.standIns, "orders"), "tailscale serve --bg --https=443 http://127.0.0.1:"+m.port, "enable gate-server.service", "enable-linger")
	holds(t, m.read(m.home, ".config/gate/config.toml"), "!away")
	m.changesNothing(func() { m.sit("setup").ends(0, "already runs", "answered a test question on", "!█", "!?") })
	m.gate("doctor", 0, "https://box.example.com leads to it", "warn  phone")

	p = m.sit("uninstall")
	p.answers("Remove it?", "y")
	p.ends(0, "Removed the service")
	holds(t, m.read(m.standIns, "orders"), "disable --now gate-server.service", "tailscale serve --https=443 --set-path=/ off")
	holds(t, m.footprint(), "!systemd/user/gate-server.service", "!login.json")
}

func (m *machine) approveInChromium(program, link string) {
	key := sha256.Sum256(m.front.Certificate().RawSubjectPublicKeyInfo)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", fmt.Sprintf("MAP box.example.com %s, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", m.front.Listener.Addr())))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(m.t.Context(), 2*patience)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	check(m.t, chromedp.Do(ctx, chromedp.EmulateViewport(390, 780, chromedp.EmulateMobile, chromedp.EmulateTouch), chromedp.Navigate(link)))
	// The page ignores a tap on a card that has only just appeared.
	const tap = `(() => {
		const approve = [...document.querySelectorAll(".card button")].find((b) => b.innerText.trim() === "Approve");
		if (isSecureContext && approve?.ariaDisabled === "false") approve.click();
		return document.body.innerText;
	})()`
	check(m.t, eventually(ctx, patience, 200*time.Millisecond, func() error {
		page, err := chromedp.Run(ctx, chromedp.Evaluate[string](tap))
		if err == nil && m.read(m.home, ".local/state/gate/setup/answered.json") == "" {
			return fmt.Errorf("no answer has arrived, and the page says:\n%s", page)
		}
		return err
	}))
}
