package server

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

//go:embed testdata/page.js
var pageScript string

// atExit holds what ends the things that tests share.
var atExit []func()

func TestMain(m *testing.M) {
	m.Run()
	for _, end := range atExit {
		end()
	}
}

// sharedChromium starts the one browser in which each test has a tab and an origin of its own.
var sharedChromium = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("font-render-hinting", "none"), chromedp.Flag("lang", "en-US"),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("disable-features", "NativeNotifications,SystemNotifications,BackForwardCache,WebUIOmniboxPopup,WebUIOmniboxAimPopup"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	atExit = append(atExit, closeBrowser, stop)
	return ctx, chromedp.Do(ctx)
})

// openTab returns an empty tab of a phone's size, which reaches the server through a network that the test can spoil.
func openTab(f *fixture) *tab {
	t := f.t
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
		t.Skip(err)
	}
	shared, err := sharedChromium()
	if err != nil {
		t.Fatal(err)
	}
	net := newNetwork(f)
	ctx, cancel := context.WithTimeout(shared, 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithNewWindow(false))
	t.Cleanup(cancel)
	b := &tab{t: t, ctx: ctx, origin: net.URL, net: net}
	b.failOnScriptErrors()
	b.before(fmt.Sprintf("const subscription = %s;\n%s", must(json.Marshal(f.endpoint.subscription("https://push.example/chromium"))), pageScript))
	b.do(chromedp.EmulateViewport(390, 780, chromedp.EmulateMobile, chromedp.EmulateTouch))
	must(chromedp.CallBrowser(ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingGranted, Origin: b.origin,
	}))
	// Cookies are shared by all of a host's ports, and a later test may get this port.
	t.Cleanup(func() {
		_, _ = chromedp.Call(ctx, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: b.origin, StorageTypes: "cookies,service_workers"})
	})
	return b
}

// openApp returns a tab that is signed in, as "Chrome on Linux" or the like.
func openApp(f *fixture) *tab {
	b := openTab(f)
	b.signIn(f)
	return b
}

// before has a script run at the start of each page that is loaded from now on.
func (b *tab) before(script string) {
	must(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script}))
}

// failOnScriptErrors catches exceptions and breaches of the content policy. A failed request is neither.
func (b *tab) failOnScriptErrors() {
	var problems lockedBuffer
	messages := chromedp.Console(b.ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if text := fmt.Sprint(m); !strings.Contains(text, "Failed to load resource") {
				fmt.Fprintln(&problems, text)
			}
		}
	}()
	b.t.Cleanup(func() {
		if problems.String() != "" {
			b.t.Error("the console said:\n" + problems.String())
		}
	})
}
