package inline

import (
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/query"
)

// A watched System counts the calls that change something.
type watched struct {
	System
	acts int
}

// Env gives no unset variable: these languages fail on one, or spell out "undefined".
func (w *watched) Env(name string) string {
	return gap.Settle(w.System.Env(name), func(string) bool { return true })
}

func (w *watched) Write(path, text string) {
	w.acts++
	w.System.Write(path, text)
}

func (w *watched) Append(path, text string) {
	w.acts++
	w.System.Append(path, text)
}

func (w *watched) Delete(path string, tree bool) {
	w.acts++
	w.System.Delete(path, tree)
}

func (w *watched) Like(args ...string) {
	w.acts++
	w.System.Like(args...)
}

func (w *watched) Start(p Process) string {
	w.acts++
	return w.System.Start(p)
}

func (w *watched) Request(method, url string, headers []string, body string) string {
	w.acts++
	return w.System.Request(method, url, headers, body)
}

func (w *watched) SQL(script string) {
	w.acts++
	w.System.SQL(script)
}

func (w *watched) Change(f query.Finding) {
	w.acts++
	w.System.Change(f)
}
