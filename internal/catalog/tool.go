package catalog

import (
	"cmp"
	"path"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// A Tool is a host's own tool at work in a folder. Its methods have the same
// effects as the commands that do the same thing.
type Tool struct{ in *invocation }

// Tool starts describing a tool that is used in dir.
func (a *Analysis) Tool(dir string) Tool {
	in := (&system{call: a}).start(shell.Command{Dir: dir, Env: a.environment()})
	in.rule = "file"
	return Tool{in}
}

// Read shows a file to the agent.
func (t Tool) Read(p string) {
	p = t.in.cmd.expandTilde(p)
	t.in.onPath(p, effect.Effect{Kind: effect.Read})
	if secret, ok := t.in.disk().secret(p, false); ok {
		t.in.show(gap.New(gap.Secret, secret))
	} else if isEnvironment(p) {
		t.in.show(t.in.environ())
	} else {
		t.in.show(t.in.peek(p))
	}
}

// List shows the names below a path.
func (t Tool) List(p string) { t.in.list(t.in.cmd.expandTilde(cmp.Or(p, "."))) }

// Search shows the lines that match in a file, or in the files below a folder that match glob.
func (t Tool) Search(p, glob, pattern string, namesOnly bool) {
	p = t.in.cmd.expandTilde(cmp.Or(p, "."))
	options := []string{"-i"} // as it may be
	if glob != "" {
		options = append(options, "--glob="+glob)
	}
	s := search{in: t.in, args: argv.Syntax{}.Parse(options), patterns: []string{pattern}}
	// Some hosts search hidden files too, and in a home folder those are its keys.
	s.hidden = t.in.disk().realPath(p) == t.in.call.machine.Home() && glob == ""
	if s.quiet = namesOnly; namesOnly {
		s.path(p, true)
		return
	}
	t.in.show(s.path(p, true))
	if name := path.Base(glob); glob != "" && strings.Trim(name, "*.") != "" {
		if secret, ok := t.in.disk().secret(p+"/"+name, false); ok {
			t.in.show(gap.New(gap.Secret, secret))
		}
	}
}

// Write creates or replaces a file.
func (t Tool) Write(p, content string) {
	p = t.in.cmd.expandTilde(p)
	t.in.onPath(p, effect.Effect{Kind: effect.Write})
	changesSettings(t.in, p, content)
	writesMask(t.in, p, content)
}

// Edit changes part of a file.
func (t Tool) Edit(p, content string) {
	p = t.in.cmd.expandTilde(p)
	t.in.edit(p)
	changesSettings(t.in, p, content)
	writesMask(t.in, p, content)
}

// Delete removes a file or a folder.
func (t Tool) Delete(p string) { t.in.delete(t.in.cmd.expandTilde(p), true) }

// Fetch requests a URL.
func (t Tool) Fetch(url string) {
	if file, ok := fileIn(url); ok {
		t.Read(file)
		return
	}
	t.in.emit(effect.Effect{Kind: effect.Contact, Target: url, Fetch: true, Rule: "fetch"})
	t.in.sendsLiteral(url, "in a URL to "+hostOf(url))
}

// SearchWeb sends a query to a search engine.
func (t Tool) SearchWeb(query string) {
	t.in.emit(effect.Effect{Kind: effect.Run, Target: "web search", ReadOnly: true, Rule: "web-search"})
	t.in.sendsLiteral(query, "to a search engine")
}
