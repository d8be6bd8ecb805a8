package server

import (
	"cmp"
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
)

var (
	updateImages = flag.Bool("update-images", false, "regenerate the pictures in docs/images")
	galleryDir   = flag.String("gallery", "", "save a picture of every page, in each theme and size, in this `folder`")
)

func (b *tab) look(phone bool, theme string) {
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
	}))
	if phone {
		b.do(chromedp.EmulateViewport(390, 780, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch))
	} else {
		b.do(chromedp.EmulateViewport(1240, 860, chromedp.EmulateScale(1.5)))
	}
	// Cards that have moved take a moment to steady, and then to fade in.
	time.Sleep(400 * time.Millisecond)
	b.until(`!document.querySelector("[aria-disabled=true]")`)
	time.Sleep(300 * time.Millisecond)
}

func (b *tab) save(path string) {
	b.eval(`[document.getElementById("toast").replaceChildren(), document.activeElement.blur()]`)
	if err := os.WriteFile(path, must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) gallery(name string) {
	if *galleryDir == "" {
		return
	}
	for _, size := range []string{"phone", "desktop"} {
		for _, theme := range []string{"dark", "light"} {
			b.look(size == "phone", theme)
			b.save(filepath.Join(*galleryDir, fmt.Sprintf("%s-%s-%s.png", name, size, theme)))
		}
	}
}

// sampleHistory fills a month with made-up questions.
func sampleHistory(f *fixture) {
	t, random := f.t, rand.New(rand.NewPCG(3, 4))
	phone, builder := f.signedIn("iPhone app"), f.anyone.Machine(f.newKey("build-box"))
	db := must(sql.Open("sqlite", filepath.Join(f.dir, "gate.db")+"?_pragma=busy_timeout(10000)"))
	defer db.Close()
	samples := []struct {
		machine                              apitest.Client
		agent, project, run, command, answer string
	}{
		{f.machine, "Cursor", "site", "c93a17f2", "npm publish --access public", "yes"},
		{builder, "Codex", "infra", "01a7e4d6", "kubectl delete namespace staging", "defer"},
		{f.machine, "Cursor", "site", "c93a17f2", "git push origin main", "yes"},
		{builder, "Codex", "infra", "01a7e4d6", `psql -c "DROP TABLE sessions"`, "no"},
		{builder, "Codex", "infra", "01a7e4d6", "terraform apply -auto-approve", "yes"},
	}
	add := func(i int, age time.Duration) {
		s := samples[i]
		question := apitest.Question(s.run, s.command)
		question["agentName"], question["context"], question["gate"] = s.agent+" - "+s.project, "", object{"project": s.project}
		id := s.machine.Tool(t, "ask_user", question)["correlationId"].(string)
		phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": s.answer})
		must(db.Exec(`UPDATE questions SET created_at = created_at - $1 - 7000, settled_at = settled_at - $1 WHERE id = $2`, age.Milliseconds(), id))
	}
	for day := 29; day > 0; day-- {
		for range 2 + random.IntN(9) {
			add([]int{0, 2, 4, 0, 2, 4, 3, 3, 1}[random.IntN(9)], time.Duration(day)*24*time.Hour)
		}
	}
	for i := range samples {
		add(i, time.Duration(len(samples)-i)*9*time.Minute)
	}
	policy := must(f.store.Policy(t.Context()))
	policy.Rules = []store.Rule{
		{Tool: "Bash(terraform destroy:*)", Mode: "push_only", TimeoutSeconds: 45, TimeoutAction: "deny"},
		{Tool: "Read", Mode: "terminal_only", TimeoutSeconds: 45, TimeoutAction: "escalate"},
	}
	must(f.store.SetPolicy(t.Context(), policy))
}

func TestScreenshots(t *testing.T) {
	if !*updateImages && *galleryDir == "" {
		t.Skip("needs -update-images or -gallery")
	}
	if err := os.MkdirAll(cmp.Or(*galleryDir, "."), 0o755); err != nil {
		t.Fatal(err)
	}
	f := startOn(t, t.TempDir(), "", "https://gate.example.com")
	b := openTab(f)
	b.do(chromedp.Navigate(b.origin))
	b.gallery("signin")
	b.do(chromedp.Navigate(SignInLink(b.origin, f.token())))
	b.sees("Get started")
	b.gallery("first-run")

	key := f.newKey("laptop")
	f.machine = f.anyone.Machine(key)
	desk := newDesk(f, key)
	sampleHistory(f)
	b.press("Turn on")
	b.do(chromedp.Reload())
	verdict := desk.hook("git fetch origin && git reset --hard origin/main")
	b.sees("Approve")
	if *updateImages {
		b.look(true, "dark")
		b.save("../../docs/images/phone.png")
		b.look(false, "light")
		b.save("../../docs/images/dashboard.png")
	}
	b.gallery("overview")
	b.press("Deny with message")
	b.gallery("deny")
	b.press("Stop all")
	<-verdict
	b.gallery("stopped")
	b.press("Resume all")
	b.press("Resume")
	for _, view := range [][2]string{
		{"History", "history"}, {"git fetch", "details"}, {"Close"}, {"Policy", "policy"}, {"Devices", "devices"}, {"Pair a device", "pair"}, {"Close"},
	} {
		if b.press(view[0]); view[1] != "" {
			b.gallery(view[1])
		}
	}
	b.press("Connect")
	b.write("dialog input", "desktop\r")
	b.gallery("connect")
}
