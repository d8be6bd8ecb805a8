package server

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/apitest"
)

var (
	updateImages = flag.Bool("update-images", false, "regenerate the pictures in docs/images")
	galleryDir   = flag.String("gallery", "", "save a picture of every page, in each theme and size, in this `folder`")
)

func (b *tab) look(phone bool, theme string) {
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}, {Name: "prefers-reduced-motion", Value: "reduce"}},
	}))
	if phone {
		b.do(chromedp.EmulateViewport(390, 780, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch))
	} else {
		b.do(chromedp.EmulateViewport(1240, 860, chromedp.EmulateScale(1.5)))
	}
	b.do(chromedp.MouseEvent("mouseMoved", 0, 0))
	b.until(`!$(".loading:not(.failed)") && (glance(1001), !$(".card:not(.ended) [aria-disabled=true]"))`)
}

// save takes a picture, with the element that the selector names in view.
func (b *tab) save(path, selector string) {
	b.eval(fmt.Sprintf(`[$("#toast").replaceChildren(), document.activeElement.blur(), scrollTo(0, 0), $(%q).scrollIntoView({block: "nearest"})]`, selector))
	if err := os.WriteFile(path, must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot())), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) gallery(name, selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf("$(%q)", selector))
	if *galleryDir == "" {
		return
	}
	for _, size := range []string{"desktop", "phone"} {
		for _, theme := range []string{"dark", "light"} {
			b.look(size == "phone", theme)
			b.save(filepath.Join(*galleryDir, fmt.Sprintf("%s-%s-%s.png", name, size, theme)), selector)
		}
	}
}

// sampleHistory fills a month with made-up questions.
func sampleHistory(f *fixture) {
	t, random := f.t, rand.New(rand.NewPCG(3, 4))
	phone, builder := f.signedIn("iPhone app"), f.anyone.Machine(f.newKey("build-box"))
	samples := []struct {
		machine                                   apitest.Client
		agent, repo, branch, run, command, answer string
	}{
		{f.machine, "Cursor", "site", "main", "c93a17f2", "npm publish --access public", "yes"},
		{builder, "Codex", "infra", "rollout", "01a7e4d6", "kubectl delete namespace staging", "defer"},
		{f.machine, "Cursor", "site", "main", "c93a17f2", "git push --force origin main", ""},
		{builder, "Codex", "infra", "rollout", "01a7e4d6", `psql -c "DROP TABLE sessions"`, "no"},
		{builder, "Codex", "infra", "rollout", "01a7e4d6", "terraform apply -auto-approve", "yes"},
	}
	add := func(i int, age time.Duration) {
		s := samples[i]
		question := apitest.Question(s.run, s.command)
		question["agentName"], question["context"], question["gate"] = s.agent+" - "+s.repo, "", object{"repo": s.repo, "branch": s.branch, "folder": "~/" + s.repo}
		id := s.machine.Tool(t, "ask_user", question)["correlationId"].(string)
		if s.answer == "" {
			f.cancel(id, "expired", "silence", "")
		} else {
			phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": s.answer})
		}
		f.redate(id, time.Now().Add(-age))
	}
	for day := 29; day > 0; day-- {
		for i := range 2 + random.IntN(8) {
			add([]int{0, 4, 0, 4, 0, 4, 3, 3, 2, 1}[random.IntN(10)], time.Duration(day*24*60-i*17)*time.Minute)
		}
	}
	for i := range samples {
		add(i, time.Duration(len(samples)-i)*9*time.Minute)
	}
	f.setRules(object{"tool": "Bash(terraform destroy:*)", "mode": "push_only", "timeoutSeconds": 45, "timeoutAction": "deny"}, atTheDesk("Read"))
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
	b.open("/")
	b.gallery("signin", ".lone form")
	b.signIn(f)
	b.gallery("first-run", ".steps")
	b.press("Turn on")
	b.shows(".steps", "Done")

	f.key = f.newKey("laptop")
	f.machine = f.anyone.Machine(f.key)
	desk := newDesk(f, f.key)
	b.do(chromedp.Navigate("about:blank"))
	sampleHistory(f)
	b.open("/")
	verdict := desk.hook("git fetch origin && git reset --hard origin/main")
	b.shows(".nested", "run 41e0b3")
	b.counts(".card", 1)
	if *updateImages {
		b.look(true, "dark")
		b.save("../../docs/images/phone.png", ".top")
		b.look(false, "light")
		b.save("../../docs/images/dashboard.png", ".top")
	}
	b.gallery("overview", ".card")
	b.press("Deny with message")
	b.write(".card textarea", "Stash my edits first.")
	b.gallery("deny", ".card")
	b.press("Deny")
	<-verdict
	b.gallery("ended", ".ended")
	if *galleryDir != "" {
		galleryOfStates(f, b)
		galleryOfAway(f, b)
		galleryOfPages(f, b)
	}
}

func galleryOfStates(f *fixture, b *tab) {
	steps := strings.Repeat("npm run build -w packages/ui\n", 30)
	f.poseCommand("7d02be55", steps+"git clean -fd\nnpm test", object{
		"repo": "app", "branch": "main", "folder": "~/app", "marks": [][2]int{{len(steps), len(steps) + len("git clean -fd")}},
		"stakes": []string{"deletes 3 untracked files"}, "files": []string{"notes/draft.md", "notes/ideas.md", "todo.txt"},
	})
	b.gallery("long", ".folded")
	b.press("Stop all")
	b.sees("Confirmed by laptop")
	b.gallery("stopping", ".partial")
	b.gallery("agents", "[aria-label=Agents]")
	b.press("Resume all")
	b.gallery("resume", "dialog")
	b.press("Resume")
	b.lacks("Resume all")

	f.pose(object{"question": "Which database should the tests use?", "type": "select", "options": []string{"SQLite", "PostgreSQL"}, "agentName": "Codex"})
	b.sees("PostgreSQL")
	b.net.spoil("GET /api/", loseRequest)
	b.net.CloseClientConnections()
	b.gallery("offline", ".offline > div")
	b.net.mend()
	b.press("Try again", "SQLite")
}

func galleryOfAway(f *fixture, b *tab) {
	place := object{"repo": "app", "branch": "main", "folder": "~/app", "stakes": []string{"pushes 2 commits to origin/main"}, "scopes": pushOffers()}
	id := f.poseCommand("7d02be55", "git push origin main", place)
	b.sees("Approve and remember")
	f.cancel(id, "expired", "silence", "")
	b.gallery("timed-out", ".offer")
	b.press("Set away")
	b.gallery("set-away", "dialog")
	b.press("Turn on")
	f.park(id)
	b.gallery("parked", ".parked")
	b.press("Approve and remember…")
	b.gallery("remember", "dialog")
	b.press("Approve")
	b.gallery("late-yes", ".ended")
	f.machine.Must(f.t, "PUT", "/api/mcp/grants", object{"grants": []object{pushGrant("g1")}})
	f.report(sampleReport)
	b.press("The run has finished")
	b.gallery("report", "dialog")
	b.press("Close")
}

func galleryOfPages(f *fixture, b *tab) {
	b.press("History")
	b.gallery("history", ".filters")
	b.gallery("history-rows", ".results li:nth-child(9)")
	b.press("git fetch")
	b.gallery("details", "dialog")
	b.press("Close")
	b.net.spoil("GET /api/v1/policy", answer500)
	b.press("Policy")
	b.gallery("failure", ".failed")
	b.net.mend()
	b.press("Try again")
	b.gallery("policy", ".defaults .note")
	b.addRule("Bash(sudo rm:*)", "outright")
	b.write("[name=command]", "terraform destroy -auto-approve")
	b.gallery("policy-warning", ".rules .warning")
	b.gallery("policy-trial", ".trial .note")
	b.press("Discard")
	b.gallery("grants", ".grants .row")
	b.press("Devices")
	b.gallery("devices", "[data-page=Devices] .row")
	b.press("Pair a device")
	b.gallery("pair", "dialog .qr")
	b.press("Close", "Enter a code")
	b.write("dialog input", f.startLogin("ci-runner")["code"].(string))
	b.press("Continue")
	b.gallery("login", ".login-code")
	b.press("Refuse")
	b.counts("dialog", 0)
	b.press("Connect")
	b.write("dialog input", "desktop")
	b.press("Make its key")
	b.gallery("connect", "dialog .note")
}
