package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"agentgate/gate"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/state"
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
		if repository.overlay(&p); Strictness(usersMode) > Strictness(gate.Auto) {
			p.Mode = usersMode // a person who has pulled the reins has the last word
		}
	}
	for _, key := range c.holding(project) {
		c.Projects[key].overlay(&p)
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

// holding returns the keys of the projects that hold a folder, outermost first.
func (c Config) holding(project string) (keys []string) {
	for key := range c.Projects {
		if pathname.Within(projectDir(key), project) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(cmp.Compare(projectDir(a), projectDir(b)), cmp.Compare(a, b)) })
	return keys
}

func checkProject(key string, data []byte) error {
	if dir := filepath.ToSlash(key); dir != "~" && !strings.HasPrefix(dir, "~/") && !pathname.IsAbs(dir) {
		return atLine(data, key, fmt.Errorf("project %q is not a whole path; start it with / or ~/", key))
	}
	return nil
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
	if mode := gate.Mode(from.Mode); mode != "" && Strictness(mode) > Strictness(p.Mode) {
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
