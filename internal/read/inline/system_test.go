package inline

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/query"
)

// A recorder is a System that lists what matters, with "?" for each gap.
type recorder struct{ events []string }

func (r *recorder) note(words ...string) {
	if event := gap.Replace(strings.Join(words, " "), "?"); !slices.Contains(r.events[max(0, len(r.events)-8):], event) {
		r.events = append(r.events, event)
	}
}

func (r *recorder) leak(how, text string) {
	if _, secret := gap.Find(text, gap.Secret); secret {
		r.note(how, "secret")
	}
}

func (r *recorder) Env(name string) string {
	switch name {
	case "HOME":
		return "/home"
	case "TMPDIR":
		return "/tmp"
	case "TOKEN":
		return gap.New(gap.Secret, name)
	}
	return gap.New(gap.Unknown, name)
}

func (r *recorder) Environ() string     { return "TOKEN=" + r.Env("TOKEN") }
func (r *recorder) Lenient()            {}
func (r *recorder) Dir() string         { return "/app" }
func (r *recorder) Chdir(p string)      { r.note("cd", p) }
func (r *recorder) Write(p, _ string)   { r.note("write", path.Clean(p)) }
func (r *recorder) Append(p, _ string)  { r.note("append", path.Clean(p)) }
func (r *recorder) Like(args ...string) { r.note(args...) }
func (r *recorder) ForkBomb()           { r.note("fork bomb") }
func (r *recorder) SocketShell()        { r.note("socket shell") }
func (r *recorder) Print(text string)   { r.leak("print", text) }
func (r *recorder) Send(text string)    { r.leak("send", text) }
func (r *recorder) SQL(script string)   { r.note("sql", script) }
func (r *recorder) Delete(p string, tree bool) {
	if strings.HasPrefix(p, "/tmp/") {
		p = "/tmp/X"
	}
	r.note(map[bool]string{false: "rm", true: "rm -r"}[tree], path.Clean(p))
}

func (r *recorder) Change(f query.Finding) {
	if f.Level >= effect.Risky {
		r.note(f.Rule)
	}
}

func (r *recorder) Read(p string) string {
	if path.Base(p) == ".env" {
		return gap.New(gap.Secret, p)
	}
	return gap.New(gap.Unknown, p)
}

func (r *recorder) Start(p Process) string {
	if len(p.Args) > 0 {
		r.note("exec", strings.Join(p.Args, "|"))
	} else {
		r.note("sh", strings.TrimSpace(p.Line))
	}
	return gap.New(gap.Unknown, "output")
}

func (r *recorder) Visible(code string) bool {
	if gap.Tainted(code) {
		r.note("unseen")
	}
	return !gap.Tainted(code)
}

func (r *recorder) Request(method, _ string, _ []string, body string) string {
	if strings.EqualFold(method, "delete") {
		r.note("http delete")
	}
	r.leak("send", body)
	return gap.New(gap.Download, "the network")
}
