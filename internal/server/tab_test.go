package server

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// patience is how long a test waits before it fails. No test that passes waits for it.
const patience = time.Minute

// A tab is the app in a real Chromium. Its scripts can use the helpers in testdata/page.js.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string
	net    *network
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) try(script string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
}

func (b *tab) eval(script string) string {
	b.t.Helper()
	value, err := b.try(script)
	if err != nil {
		b.t.Fatal(script, err)
	}
	return value
}

// poll waits until the script's value, as text, is as wanted. A script that fails is run again, since the page may be loading.
func (b *tab) poll(script, want string, wanted func(string) bool) string {
	b.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(15 * time.Millisecond) {
		got, err := b.try(script)
		if err == nil && wanted(got) {
			return got
		}
		if time.Now().After(end) {
			b.t.Fatalf("%s\n  is %s (error: %v)\nwant %s\nThe page says:\n%s", script, got, err, want, b.eval("document.body.innerText"))
		}
	}
}

func (b *tab) becomes(script, want string) {
	b.t.Helper()
	b.poll(script, want, func(got string) bool { return got == want })
}

func (b *tab) until(condition string) {
	b.t.Helper()
	b.becomes("Boolean("+condition+")", "true")
}

// shows waits until each of these can be read in what the selector matches.
func (b *tab) shows(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.poll(fmt.Sprintf("text(%q)", selector), "it to have "+text, func(got string) bool { return strings.Contains(got, text) })
	}
}

func (b *tab) sees(texts ...string) {
	b.t.Helper()
	b.shows("body", texts...)
}

// lacks waits until the text is nowhere on the page. Wait for what takes its place first.
func (b *tab) lacks(text string) {
	b.t.Helper()
	b.poll(`text("body")`, "it not to have "+text, func(got string) bool { return !strings.Contains(got, text) })
}

// counts waits until the selector matches so many elements.
func (b *tab) counts(selector string, n int) {
	b.t.Helper()
	b.becomes(fmt.Sprintf("$$(%q).length", selector), fmt.Sprint(n))
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.origin + path))
}

func (b *tab) signIn(f *fixture) {
	b.t.Helper()
	b.do(chromedp.Navigate(SignInLink(b.origin, f.token())))
	b.shows(".connection", "Live")
	b.counts(".loading", 0)
}

// tapAt taps a point given as "x y", whatever is there.
func (b *tab) tapAt(point string) {
	b.t.Helper()
	var x, y float64
	must(fmt.Sscan(point, &x, &y))
	b.do(chromedp.MouseClickXY(x, y))
}

// press taps, in turn, the first control whose name starts with each of these, once it is ready.
func (b *tab) press(names ...string) {
	b.t.Helper()
	for _, name := range names {
		for missed := true; missed; {
			b.tapAt(b.poll(fmt.Sprintf("aim(%q)", name), "a control to tap", func(point string) bool { return point != "" }))
			missed = b.poll("Boolean(window.aimed)", "a page", func(string) bool { return true }) == "true"
		}
	}
}

// confirm presses a control, and then a button of the dialog that it opens. That may take a request, and the page may have a button of the same name.
func (b *tab) confirm(control, verb string) {
	b.t.Helper()
	b.press(control)
	b.counts("dialog[open]", 1)
	b.press(verb)
	b.counts("dialog[open]", 0)
}

// write replaces a field's text, as pasting would.
func (b *tab) write(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("[$(%q).focus(), $(%[1]q).select()] && document.activeElement === $(%[1]q)", selector))
	b.paste(text)
}

func (b *tab) paste(text string) {
	must(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))
}

// choose sets a list or a date, whose pickers are the system's.
func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`Object.assign($(%q), {value: %q}).dispatchEvent(new Event("input", {bubbles: true}))`, selector, value))
}

func (b *tab) holds(selector, value string) {
	b.t.Helper()
	b.becomes(fmt.Sprintf("$(%q).value", selector), value)
}

// pass moves the page's clock, which otherwise stands still.
func (b *tab) pass(d time.Duration) {
	b.t.Helper()
	b.eval(fmt.Sprintf("pass(%d)", d.Milliseconds()))
}
