package realhosts

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

var updateImages = flag.Bool("update-images", false, "regenerate docs/images/vscode.png")

// A page is a web page in a Chromium of its own.
type page struct {
	machine
	ctx context.Context
}

func (m machine) browse(address string) *page {
	profile, err := os.MkdirTemp(m.home, "chromium")
	if err != nil {
		m.t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.NoSandbox,
		chromedp.Flag("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup"), chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.UserDataDir(profile), chromedp.WindowSize(900, 800), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	m.t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	m.t.Cleanup(cancel)
	p := &page{m, ctx}
	p.do(chromedp.Navigate(address))
	return p
}

func (p *page) do(action chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, action); err != nil {
		p.t.Fatal(err)
	}
}

// stopAnimations spares the processor, which draws every frame of them.
func (p *page) stopAnimations() {
	p.t.Helper()
	if _, err := chromedp.Run(p.ctx, chromedp.Evaluate[int](`{
		const still = new CSSStyleSheet();
		still.replaceSync("*, ::before, ::after { animation: none !important; transition: none !important }");
		document.adoptedStyleSheets.push(still);
	}`)); err != nil {
		p.t.Fatal(err)
	}
}

// read returns the text of the visible elements that match a selector.
func (p *page) read(selector string) (texts []string) {
	texts, _ = chromedp.Run(p.ctx, chromedp.Evaluate[[]string](fmt.Sprintf( // a page that is still loading shows nothing
		`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, " "))`, selector)))
	return texts
}

func (p *page) shows(selector, text string) bool {
	texts := p.read(selector)
	return len(texts) > 0 && strings.Contains(strings.Join(texts, " "), text)
}

// click presses the mouse on what has exactly this label within a part of the page, or for ""
// on the part itself. It reports false if that is not on the screen.
func (p *page) click(selector, label string) bool {
	if label != "" {
		selector += " *"
	}
	at, _ := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter((e) => (%[2]q === "" || e.textContent.trim() === %[2]q) && e.checkVisibility())
		.map((e) => (e.scrollIntoViewIfNeeded(), e.getBoundingClientRect())).filter((r) => r.width > 0)
		.map((r) => [r.x + r.width / 2, r.y + r.height / 2]).at(-1) ?? []`, selector, label)))
	if len(at) == 0 {
		return false
	}
	p.do(chromedp.MouseClickXY(at[0], at[1]))
	return true
}

func (p *page) until(what string, holds func() bool) {
	p.t.Helper()
	if !eventually(holds) {
		p.t.Fatalf("gave up waiting until %s. The page says:\n%s", what, p.read("body"))
	}
}

// save writes a picture of a part of the page.
func (p *page) save(path, selector string) {
	p.t.Helper()
	picture, err := chromedp.Run(p.ctx, chromedp.ScreenshotScale(chromedp.CSS(selector), 2))
	if err == nil {
		err = os.WriteFile(path, picture, 0o644)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}
