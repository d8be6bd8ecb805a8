package realhosts

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"agentgate/internal/testkit/scripted"
	"agentgate/internal/testkit/testhome"
)

const settings = `{
	"chat.disableAIFeatures": false, "chat.agent.maxRequests": 200, "chat.tools.riskAssessment.enabled": false,
	"workbench.startupEditor": "none", "workbench.secondarySideBar.defaultVisibility": "maximized", "workbench.reduceMotion": "on",
	"telemetry.telemetryLevel": "off", "extensions.autoUpdate": false, "extensions.autoCheckUpdates": false,
	"terminal.integrated.gpuAcceleration": "off", "git.enabled": false
}`

const models = `[{"name": "Mock", "vendor": "customendpoint", "apiType": "chat-completions", "models": [{"id": "mock", "name": "Scripted",
	"url": "%s/v1/chat/completions", "toolCalling": true, "vision": false, "maxInputTokens": 128000, "maxOutputTokens": 4000}]}]`

// The parts of VS Code's page.
const (
	chatInput  = ".interactive-input-editor"
	chatFooter = ".interactive-input-part"
	prompt     = ".chat-confirmation-widget2"
	tip        = ".chat-input-notification-container"
	menu       = ".action-widget"
	modal      = ".monaco-modal-editor-block"
	dialog     = ".monaco-dialog-box"
)

// An editor is VS Code's chat view, as a person sees it. Nothing in it waits for a fixed time:
// each step is repeated until the page, or the model, shows that it has had its effect.
type editor struct {
	*page
	*model
}

// startEditor opens the app in VS Code, once gate install has found that, and starts the agent.
func startEditor(m machine) *editor {
	e := &editor{model: startModel()}
	testhome.Write(m.t, m.home+"/.local/share/code-server/User", map[string]string{
		"settings.json": settings, "chatLanguageModels.json": fmt.Sprintf(models, e.url),
	})
	if out := m.sh("PATH=$" + programs + " gate install --wait 5m"); !strings.Contains(out, "VS Code") {
		m.t.Fatal("code-server is not found by its folder:\n" + out)
	}
	const address = "http://127.0.0.1:8080"
	m.serve(address, "code-server", "--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust")
	e.page = m.browse(address + "/?folder=" + url.QueryEscape(m.app))
	e.stopAnimations()

	e.chooseModel()
	e.begin()
	return e
}

// chooseModel opens the list of models, which starts the extension that provides the agent.
// That is slow, and asking again slows it further, so a request is repeated only if it seems lost.
func (e *editor) chooseModel() {
	var asked time.Time
	e.until("the scripted model is chosen", func() bool {
		switch {
		case e.shows(chatFooter, "Scripted"):
			return true
		case e.shows(modal, ""):
		case e.click(menu, "Manage Models..."):
			asked = time.Now()
		case !e.shows(menu, "") && time.Since(asked) > 20*time.Second:
			e.click(chatFooter, "Auto")
		}
		return false
	})
}

// click is the page's, after closing the list of models, which can open late and over everything else.
func (e *editor) click(selector, label string) bool {
	if e.shows(modal, "") {
		e.page.click(modal+" .codicon-close", "")
		return false
	}
	return e.page.click(selector, label)
}

// begin sends a message, and waits until the agent asks the model for its first call.
func (e *editor) begin() {
	e.t.Helper()
	e.until("a message is typed", func() bool {
		if !e.shows(chatInput, "go") && e.click(chatInput, "") {
			e.do(chromedp.KeyEvent("go"))
		}
		return e.shows(chatInput, "go")
	})
	e.do(chromedp.KeyEvent(kb.Enter))
	e.until("the agent starts", func() bool {
		_, ok := e.told()
		return ok
	})
}

func (e *editor) working() bool { return e.shows(chatFooter+" .codicon-stop-circle", "") }

func (e *editor) finish() (resumedWith string) {
	e.t.Helper()
	e.calls <- scripted.Call{}
	e.until("the turn ends", func() (resumed bool) {
		resumedWith, resumed = e.told()
		return resumed || !e.working()
	})
	return resumedWith
}

func (e *editor) run(line string) (news string) {
	e.t.Helper()
	asked, news := e.try(command(line), skip)
	if asked != "" {
		e.t.Errorf("%s is asked about: %s", line, asked)
	}
	return news
}

func command(line string) scripted.Call { return scripted.Shell("vscode", line) }

// permit ends the agent's turn, changes how much VS Code itself asks about, and begins another.
func (e *editor) permit(from, to string) {
	e.t.Helper()
	e.finish()
	e.until("the permissions are "+to, func() bool {
		if e.shows(chatFooter, to) {
			return true
		}
		_ = e.click(dialog, "Enable") || e.click(menu, to) || e.shows(menu, "") || e.click(chatFooter, from)
		return false
	})
	e.begin()
}

// try has the agent make a call. If VS Code asks about it, the person presses button.
// It returns the prompt's text, if there was one, and what the model was told.
func (e *editor) try(c scripted.Call, button string) (asked, result string) {
	e.t.Helper()
	e.calls <- c
	return e.outcome(button)
}

// outcome is the second half of try.
func (e *editor) outcome(button string) (asked, result string) {
	e.t.Helper()
	e.until("the call ends", func() (done bool) {
		if result, done = e.told(); done {
			return true
		}
		if text := strings.Join(e.read(prompt), " "); strings.Contains(text, button) {
			asked = text
			e.click(prompt, button)
		}
		return false
	})
	e.until("the prompt is gone", func() bool { return !e.shows(prompt, button) })
	return asked, result
}
