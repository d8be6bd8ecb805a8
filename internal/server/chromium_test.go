package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/testhome"
)

// A tab is the app in a real Chromium.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string
}

// Subscribing is the one thing replaced: the real call would contact Google.
const subscribeLocally = `
	const subscription = { toJSON: () => (%s), unsubscribe: async () => true };
	PushManager.prototype.subscribe = PushManager.prototype.getSubscription = async () => subscription;
	window.addressAtFirstRequest = undefined;
	const realFetch = fetch;
	window.fetch = (...args) => { addressAtFirstRequest ??= location.href; return realFetch(...args); };`

func openTab(f *fixture) *tab {
	t := f.t
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("GATE_TEST_ALL") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-features", "NativeNotifications,SystemNotifications"), chromedp.Flag("font-render-hinting", "none"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &tab{t: t, ctx: ctx, origin: f.anyone.URL}
	b.failOnScriptErrors()
	must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: fmt.Sprintf(subscribeLocally, must(json.Marshal(f.endpoint.subscription("https://push.example/chromium")))),
	}))
	must(chromedp.CallBrowser(ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingGranted, Origin: b.origin,
	}))
	return b
}

// failOnScriptErrors catches exceptions and breaches of the content policy. A refused request is neither.
func (b *tab) failOnScriptErrors() {
	var problems lockedBuffer
	messages := chromedp.Console(b.ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if text := fmt.Sprint(m); !strings.Contains(text, "Failed to load resource") &&
				!strings.Contains(text, "Sign in first") && !strings.Contains(text, "could not be reached") {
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

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatal(script, err)
	}
	return value
}

// becomes waits until the script's value, as text, is want.
func (b *tab) becomes(script, want string) {
	b.t.Helper()
	for end := time.Now().Add(30 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		got := b.eval(script)
		if got == want {
			return
		}
		if time.Now().After(end) {
			b.t.Fatalf("%s\n  is %s\nwant %s\nThe page says:\n%s", script, got, want, b.eval("document.body.innerText"))
		}
	}
}

func (b *tab) until(condition string) {
	b.t.Helper()
	b.becomes("Boolean("+condition+")", "true")
}

func (b *tab) sees(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// press clicks, with the mouse, the first ready control whose name starts so.
func (b *tab) press(name string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`window.control = [...(document.querySelector("dialog") ?? document).querySelectorAll("button, a")]
		.find((c) => (c.ariaLabel ?? c.textContent).startsWith(%q) && c.ariaDisabled !== "true")`, name))
	b.do(chromedp.Click(chromedp.JSPath("window.control")))
}

func (b *tab) write(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)", selector))
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("change", {bubbles: true}))`, selector, value))
}

// notifications lists the tray under the worker's lock, as the worker itself must.
const notifications = `(await navigator.locks.request("tray", async () => (await navigator.serviceWorker.ready).getNotifications()))`

// pusher returns a function that hands a decrypted push to the service worker, as the browser's push client would.
func (b *tab) pusher() func(delivery) {
	b.eval("navigator.serviceWorker.ready")
	updates := chromedp.Events(b.ctx, serviceworker.WorkerRegistrationUpdated)
	must(chromedp.Call(b.ctx, serviceworker.Enable, cdp.Empty{}))
	var id serviceworker.RegistrationID
	for update, err := range updates {
		if len(must(update, err).Registrations) > 0 {
			id = update.Registrations[0].RegistrationID
			break
		}
	}
	return func(d delivery) {
		must(chromedp.Call(b.ctx, serviceworker.DeliverPushMessage, serviceworker.DeliverPushMessageParams{Origin: b.origin, RegistrationID: id, Data: d.text}))
	}
}

// tapNotification presses a notification's button. No tool can reach the
// system's own tray, so the event is dispatched inside the worker.
func (b *tab) tapNotification(title string) {
	b.t.Helper()
	for _, target := range must(chromedp.Targets(b.ctx)) {
		if strings.HasSuffix(target.URL, "/worker.js") {
			worker, cancel := chromedp.NewContext(b.ctx, chromedp.WithTargetID(target.TargetID), chromedp.WithDetachOnCancel())
			defer cancel()
			(&tab{t: b.t, ctx: worker}).eval(fmt.Sprintf(`navigator.locks.request("tray", () => registration.getNotifications()).then(([notification]) => {
				const event = new NotificationEvent("notificationclick", {notification, action: notification.actions.find((a) => a.title === %q).action});
				let work;
				event.waitUntil = (promise) => (work = promise);
				dispatchEvent(event);
				return work;
			})`, title))
			return
		}
	}
	b.t.Fatal("no service worker is running")
}

// A desk is a scratch home in which the real gate binary is connected to the server.
type desk struct {
	t            *testing.T
	gate, folder string
	calls        int
}

func newDesk(f *fixture, key string) *desk {
	d := &desk{t: f.t, gate: filepath.Join(f.t.TempDir(), "gate")}
	if out, err := exec.Command("go", "build", "-o", d.gate, "agentgate/cmd/gate").CombinedOutput(); err != nil {
		f.t.Fatalf("%v\n%s", err, out)
	}
	d.folder = filepath.Join(testhome.New(f.t), "app")
	f.t.Setenv("GATE_URL", f.anyone.URL)
	f.t.Setenv("GATE_KEY", key)
	return d
}

// hook has gate hook judge a command, which nothing runs, and yields its output.
func (d *desk) hook(command string) <-chan string {
	d.calls++
	cmd := exec.CommandContext(d.t.Context(), d.gate, "hook", "--host", "claude")
	cmd.Dir = d.folder
	cmd.Stdin = bytes.NewReader(must(json.Marshal(object{
		"hook_event_name": "PreToolUse", "session_id": "5b1f0c7e-3a42-4d19-9c6e-2f8a7d41e0b3", "cwd": d.folder, "permission_mode": "default",
		"tool_name": "Bash", "tool_input": object{"command": command}, "tool_use_id": fmt.Sprint("toolu_", d.calls),
	})))
	output := make(chan string, 1)
	go func() {
		out, _ := cmd.CombinedOutput()
		output <- string(out)
	}()
	return output
}
