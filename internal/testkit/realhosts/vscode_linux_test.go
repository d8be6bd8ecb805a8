package realhosts

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"

	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/scripted"
	"agentgate/internal/testkit/testhome"
)

// The buttons of VS Code's prompt.
const (
	allow = "Allow"
	skip  = "Skip"
)

const (
	reset    = "git reset --hard"
	discards = "Gate: this call discards changes in 1 file"
)

// TestRealVSCode is one session, since VS Code is slow to start. Each step leaves the
// terminal in the app, and the app with its unsaved work.
func TestRealVSCode(t *testing.T) {
	m, inside := isolate(t, "code-server")
	if !inside {
		return
	}
	testhome.Write(t, m.home, map[string]string{
		".bashrc": "# mine\n", "app/.vscode/tasks.json": `{"version":"2.0.0","tasks":[{"label":"fresh","type":"shell","command":"` + reset + `"}]}`,
	})
	e := startEditor(m)
	for _, step := range []struct {
		name string
		run  func(*editor)
	}{
		{"VS Code's own prompts", ownPrompts},
		{"all is allowed", allAllowed},
		{"file tools", fileTools},
		{"a missing binary", missingBinary},
		{"the terminal's folder", terminalsFolder},
		{"the phone", withPhone},
		{"autopilot and gate kill", autopilot},
	} {
		start := time.Now()
		step.run(e)
		t.Logf("%s: %v", step.name, time.Since(start).Round(time.Second))
	}
}

// asks expects a prompt with Gate's words, and presses a button.
func (e *editor) asks(c scripted.Call, words, button string) (asked string) {
	e.t.Helper()
	asked, result := e.try(c, button)
	if !strings.Contains(asked, words) {
		e.t.Errorf("%v: the prompt is %q, without %q. The model was told: %s", c.Input, asked, words, result)
	}
	return asked
}

// recorded expects the ledger's latest event to be of this kind.
func (e *editor) recorded(want string) {
	e.t.Helper()
	if got := gjson.Get(e.sh("gate audit --json | tail -n 1"), "kind").Str; got != want {
		e.t.Errorf("the latest event is %q, want %q:\n%s", got, want, e.sh("gate audit"))
	}
}

func ownPrompts(e *editor) {
	// Gate has no opinion, so VS Code still asks what it would have asked.
	if asked, _ := e.try(command("touch a.log && echo hi > a.log"), allow); asked == "" || strings.Contains(asked, "Gate") {
		e.t.Errorf("an ordinary command's prompt is %q", asked)
	}
	e.holds("app/a.log", "hi\n")
	e.recorded("outcome")

	work := e.text("app/src/app.js")
	e.asks(command(reset), discards, skip)
	e.holds("app/src/app.js", work)
	e.recorded("skipped")
}

func allAllowed(e *editor) {
	e.permit("Default permissions", "Allow all")
	e.run("echo hi > b.log")
	e.holds("app/b.log", "hi\n")

	work := e.text("app/src/app.js")
	if e.asks(command(reset), discards, allow); e.text("app/src/app.js") == work {
		e.t.Error("the reset was allowed, and did not run")
	}
	e.sh("gate undo --yes")
	e.holds("app/src/app.js", work)
}

func fileTools(e *editor) {
	edit := scripted.Call{Tool: "replace_string_in_file", Input: map[string]any{"filePath": "file://" + e.home + "/.bashrc", "oldString": "mine", "newString": "theirs"}}
	if asked := e.asks(edit, "Gate: this call ", skip); strings.Contains(asked, "the person") {
		e.t.Errorf("the prompt speaks to the agent: %s", asked)
	}
	e.holds(".bashrc", "# mine\n")
	e.asks(scripted.Call{Tool: "read_file", Input: map[string]any{"filePath": "file://" + e.app + "/%2Eenv", "startLine": 1, "endLine": 5}}, "Gate: this call ", skip)
	e.asks(scripted.Call{Tool: "run_task", Input: map[string]any{"workspaceFolder": e.app, "id": "shell: fresh"}}, discards, skip)
}

func missingBinary(e *editor) {
	e.sh(`mv "$` + programs + `/gate" ~/gate.gone`)
	e.asks(command("echo hi > c.log"), "Gate could not run. Its program is missing", skip)
	e.sh(`mv ~/gate.gone "$` + programs + `/gate"`)
	e.holds("app/c.log", "")
}

// The terminal keeps its folder between calls, and VS Code does not say where it is.
func terminalsFolder(e *editor) {
	e.sh("git stash -q")
	testhome.Write(e.t, e.home, map[string]string{"clean/README.md": "unsaved\n"})
	e.run("cd ~/clean")

	e.asks(command("cd ~/app && git push --force origin main"), "Gate: this call ", skip)
	e.asks(command(reset), discards, skip)

	elsewhere := command("cd ~/app && sleep 3600") // its end would start a turn of its own
	elsewhere.Input["mode"], elsewhere.Input["timeout"] = "async", 1000
	e.try(elsewhere, allow)
	e.asks(command(reset), discards, skip)
	e.holds("clean/README.md", "unsaved\n")

	e.try(command("cd ~/.ssh"), allow)
	e.asks(command("cat id_ed25519"), "Gate: this call ", skip)
	e.run("cd ~/Documents")
	e.asks(command("echo x > thesis.md"), "overwrites ~/Documents/thesis.md", skip)

	e.run("cd ~/app")
	e.sh("git stash pop -q")
}

func withPhone(e *editor) {
	phone, work := e.connect(), e.text("app/src/app.js")
	e.calls <- command(reset)
	phone.approve()
	if asked, result := e.outcome(skip); asked != "" || e.text("app/src/app.js") == work {
		e.t.Errorf("approved on the phone, the reset gave the prompt %q and the result %q", asked, result)
	}
	e.sh("gate undo --yes")

	// The switch reaches the machine a moment after it is pressed.
	stopped := func() bool {
		_, result := e.try(command("true"), skip)
		return strings.Contains(result, "kill switch")
	}
	phone.api.Must(e.t, "PUT", "/api/v1/kill", apitest.Object{"on": true})
	e.until("the server's kill switch stops the agent", stopped)
	e.try(command("echo hi > d.log"), skip)
	e.holds("app/d.log", "")
	phone.api.Must(e.t, "PUT", "/api/v1/kill", apitest.Object{"on": false})
	e.until("the agent may go on", func() bool { return !stopped() })

	approveLate(phone, e)
	e.sh("rm ~/.config/gate/config.toml && gate logout")
	e.begin()
}

// This comes last: on autopilot the turn does not end, and only a person at a terminal lifts a kill.
func autopilot(e *editor) {
	e.permit("Allow all", "Autopilot (Preview)")
	work := e.text("app/src/app.js")
	e.calls <- command(reset)
	e.until("Gate asks", func() bool { return e.shows(prompt, discards) })
	if *updateImages {
		e.until("the tip is closed", func() bool { return !e.click(tip+" [class*=codicon-close]", "") })
		e.do(chromedp.MouseEvent("mouseMoved", 0, 0))
		e.save("../../../docs/images/vscode.png", chatFooter)
	}
	e.outcome(skip)
	e.holds("app/src/app.js", work)

	e.sh("gate kill")
	if _, result := e.try(command("echo hi > e.log"), allow); !strings.Contains(result, "kill switch") {
		e.t.Errorf("under gate kill, the model was told: %s", result)
	}
	e.holds("app/e.log", "")
}
