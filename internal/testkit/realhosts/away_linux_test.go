package realhosts

import (
	"os/exec"
	"strings"
	"testing"

	"agentgate/internal/testkit/scripted"
	"agentgate/internal/testkit/testhome"
)

// An agent is a host whose model is waiting for the test.
type agent interface {
	// run has it try a command, and returns what the model is then told.
	run(line string) (news string)
	// finish has it try to end its turn. It returns what the model is told if it is resumed, or "".
	finish() (resumedWith string)
}

const geminiSettings = `{"privacy": {"usageStatisticsEnabled": false}, "security": {"auth": {"selectedType": "gemini-api-key"}}}`

// TestApprovingLate covers the hosts that run in a terminal. TestRealVSCode takes the same steps.
func TestApprovingLate(t *testing.T) {
	for _, host := range []string{"claude", "codex", "gemini", "copilot"} {
		t.Run(host, func(t *testing.T) {
			if m, inside := isolate(t, host); inside {
				testhome.Write(t, m.home, map[string]string{".gemini/settings.json": geminiSettings})
				m.sh("gate install " + host)
				approveLate(m.connect(), startHeadless(m, host))
			}
		})
	}
}

// approveLate has a call parked twice. The agent hears of the first yes at its next call, and of the second as it finishes.
func approveLate(phone phone, a agent) {
	const (
		thesis   = "Documents/thesis.md"
		call     = "echo rewritten > ~/" + thesis
		approved = "the person has now approved this call"
	)
	m := phone.machine
	expect := func(when, news, want string) {
		m.t.Helper()
		if !strings.Contains(news, want) {
			m.t.Fatalf("%s, the model is not told %q, but: %s\n%s", when, want, news, m.sh("gate audit"))
		}
	}
	phone.goAway()
	before := m.text(thesis)

	expect("when nobody answers", a.run(call), "parked")
	a.run("echo hi > other.log")
	m.holds("app/other.log", "hi\n")
	m.holds(thesis, before)

	phone.approve()
	phone.until("the agent hears of the yes", func() bool { return strings.Contains(a.run("true"), approved) })
	a.run(call)
	m.holds(thesis, "rewritten\n")

	testhome.Write(m.t, m.home, map[string]string{thesis: before})
	expect("when the yes is spent", a.run(call), "parked")
	m.holds(thesis, before)

	phone.approve()
	expect("at its finish", a.finish(), approved)
	if again := a.finish(); again != "" {
		m.t.Fatalf("an agent that ignores the yes is resumed again: %s", again)
	}
	m.holds(thesis, before)
}

// A headless is an agent in a terminal, with nobody at it.
type headless struct {
	machine
	*model
	host   string
	exited chan struct{}
}

func startHeadless(m machine, host string) *headless {
	h := &headless{m, startModel(), host, make(chan struct{})}
	cmd := exec.Command("env", scripted.Line(host, h.url)...)
	cmd.Dir = m.app
	go func() {
		defer close(h.exited)
		if out, err := cmd.CombinedOutput(); err != nil {
			m.t.Errorf("%s: %v\n%s", host, err, out)
		}
	}()
	h.next()
	return h
}

// next waits for the agent's next request, and returns "" if it exits instead.
func (h *headless) next() string {
	select {
	case news := <-h.news:
		return news
	case <-h.exited:
		return ""
	}
}

func (h *headless) run(line string) string {
	h.t.Helper()
	h.calls <- scripted.Shell(h.host, line)
	news := h.next()
	if news == "" {
		h.t.Fatalf("%s has exited at: %s", h.host, line)
	}
	return news
}

func (h *headless) finish() string {
	h.calls <- scripted.Call{}
	return h.next()
}
