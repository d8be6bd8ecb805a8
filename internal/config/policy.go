package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"agentgate/gate"
	"agentgate/internal/pathname"
	"agentgate/internal/state"
)

// For returns the policy in a project, which may be "". It is the user's, then
// the repository's if that is trusted, then the user's for that project, and
// last whatever the repository tightens, trusted or not.
func (c Config) For(project string) (gate.Policy, error) {
	p := gate.Policy{Catalog: state.ConfigPath("catalog")}
	c.overlay(&p)
	if project == "" {
		return p, nil
	}
	repository, err := LoadRepository(project)
	problems := []error{err}
	trusted := repository.Trusted()
	if trusted {
		usersMode := p.Mode
		if repository.overlay(&p); usersMode.Strictness() > gate.Auto.Strictness() {
			p.Mode = usersMode // a person who has pulled the reins has the last word
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(c.Projects)) { // a folder comes before those below it
		if pathname.Within(projectDir(dir), project) {
			c.Projects[dir].overlay(&p)
		}
	}
	repository.tighten(&p)
	for _, name := range []string{".gateignore", ".sidecarignore"} {
		data, err := read(filepath.Join(project, name))
		if problems = append(problems, err); data != nil {
			p.Ignore = append(p.Ignore, string(data))
		}
	}
	return p, first(problems)
}

func projectDir(key string) string {
	if rest, ok := strings.CutPrefix(key, "~"); ok {
		key = xdg.Home + rest
	}
	if resolved, err := filepath.EvalSymlinks(key); err == nil {
		key = resolved
	}
	return pathname.Clean(filepath.ToSlash(key))
}

// overlay applies every setting that is given.
func (from Policy) overlay(p *gate.Policy) {
	p.Mode = cmp.Or(gate.Mode(from.Mode), p.Mode)
	if from.AskAt != "" {
		p.AskNotable = from.AskAt == "notable"
	}
	if from.Confine != nil {
		p.Confine = *from.Confine
	}
	if from.Egress.Loopback != nil {
		p.NoLoopback = !*from.Egress.Loopback
	}
	if from.Egress.Allow != nil {
		p.Allowlists = [][]string{*from.Egress.Allow}
	}
	p.Private = append(p.Private, from.Egress.Private...)
	for _, rule := range from.Rules {
		p.Rules = append(p.Rules, rule.forGate())
	}
}

// tighten applies only the settings that let less through.
func (from Policy) tighten(p *gate.Policy) {
	if mode := gate.Mode(from.Mode); mode != "" && mode.Strictness() > p.Mode.Strictness() {
		p.Mode = mode
	}
	p.AskNotable = p.AskNotable || from.AskAt == "notable"
	p.Confine = p.Confine || from.Confine != nil && *from.Confine
	p.NoLoopback = p.NoLoopback || from.Egress.Loopback != nil && !*from.Egress.Loopback
	if from.Egress.Allow != nil {
		p.Allowlists = append(p.Allowlists, *from.Egress.Allow)
	}
	for _, rule := range from.Rules {
		if rule.Verdict != "allow" {
			p.Rules = append(p.Rules, rule.forGate())
		}
	}
}

func (r Rule) forGate() gate.Rule {
	rule := gate.Rule{Reason: r.Reason, Tool: r.Tool, Command: r.Command, Name: r.Rule, Effect: r.Effect, Path: filepath.ToSlash(r.Path), Branch: r.Branch}
	switch r.Verdict {
	case "allow":
		rule.Verdict = gate.Allow
	case "deny":
		rule.Verdict = gate.Deny
	}
	return rule
}
