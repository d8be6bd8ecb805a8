package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"agentgate/gate"
	"agentgate/internal/stakes/ignore"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/state"
)

// For returns the policy in a project, which may be "". It is the user's, then
// the repository's if that is trusted, then the user's for that project, and
// whatever the repository tightens, trusted or not. The team's policy and the managed settings lie under it all.
func (c Config) For(project string) (gate.Policy, error) {
	p := gate.Policy{Catalog: state.ConfigPath("catalog")}
	trees := Trees(project)
	c.overlay(&p, trees)
	repositories, err := loadRepositories(trees)
	usersMode := p.Mode
	for _, repository := range repositories {
		if repository.Trusted() {
			repository.overlay(&p, trees)
		} else if repository.LostTrust() {
			p.Note = LostTrustNote
		}
	}
	if Strictness(usersMode) > Strictness(gate.Auto) {
		p.Mode = usersMode // a person who has pulled the reins has the last word
	}
	for _, key := range c.holding(trees) {
		c.Projects[key].overlay(&p, trees)
	}
	for _, repository := range repositories {
		repository.tighten(&p, trees)
	}
	var unread error
	p.Ignore, unread = readIgnoreFiles(trees)
	damaged := c.imposeAll(&p, trees)
	return p, cmp.Or(err, unread, damaged)
}

// Trees returns the folders whose settings hold in a project: its repository's
// main tree if the project is a linked worktree, and then the project itself.
func Trees(project string) []string {
	if project == "" {
		return nil
	}
	if main, ok := git.InMainTree(project); ok {
		return []string{main, project}
	}
	return []string{project}
}

func readIgnoreFiles(trees []string) (texts []string, problem error) {
	for _, tree := range trees {
		for _, name := range []string{".gateignore", ".sidecarignore"} {
			path := filepath.Join(tree, name)
			data, err := read(path)
			if problem = cmp.Or(problem, err); data == nil || slices.Contains(texts, string(data)) {
				continue
			}
			texts = append(texts, string(data))
			if err := ignore.Check(string(data), tree); err != nil {
				problem = cmp.Or(problem, fmt.Errorf("%s: %w", path, err))
			}
		}
	}
	return texts, problem
}

// holding returns the keys of the projects that hold one of the trees: tree by tree, and outermost first.
func (c Config) holding(trees []string) (keys []string) {
	for _, tree := range trees {
		start := len(keys)
		for key := range c.Projects {
			if pathname.Within(projectDir(key), tree) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		slices.SortFunc(keys[start:], func(a, b string) int { return cmp.Or(cmp.Compare(projectDir(a), projectDir(b)), cmp.Compare(a, b)) })
	}
	return keys
}

// MissingProjects returns the folders that have settings of their own and do not exist.
func (c Config) MissingProjects() []string {
	folders := slices.Collect(maps.Keys(c.Projects))
	for rule := range c.allRules {
		folders = append(folders, rule.Project)
	}
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool {
		_, err := os.Stat(projectDir(folder))
		return folder == "" || err == nil
	})
}

func isWholePath(key string) bool {
	dir := filepath.ToSlash(key)
	return dir == "~" || strings.HasPrefix(dir, "~/") || pathname.IsAbs(dir)
}

func checkProject(key string, data []byte) error {
	if !isWholePath(key) {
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
func (from Policy) overlay(p *gate.Policy, trees []string) {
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
	p.Production = append(p.Production, from.Targets.Production...)
	p.Disposable = append(p.Disposable, from.Targets.Disposable...)
	p.Rules = joined(p.Rules, from.rulesIn(trees))
}

// tighten applies only the settings that let less through.
func (from Policy) tighten(p *gate.Policy, trees []string) {
	if mode := gate.Mode(from.Mode); mode != "" && Strictness(mode) > Strictness(p.Mode) {
		p.Mode = mode
	}
	p.AskNotable = p.AskNotable || from.AskAt == "notable"
	p.Production = append(p.Production, from.Targets.Production...)
	p.Confine = p.Confine || from.Confine != nil && *from.Confine
	p.NoLoopback = p.NoLoopback || from.Egress.Loopback != nil && !*from.Egress.Loopback
	if from.Egress.Allow != nil {
		p.Allowlists = append(p.Allowlists, *from.Egress.Allow)
	}
	p.Rules = joined(p.Rules, slices.DeleteFunc(from.rulesIn(trees), func(rule gate.Rule) bool { return rule.Verdict == gate.Allow }))
}

// joined appends, without copying a long list onto an empty one.
func joined(rules, more []gate.Rule) []gate.Rule {
	if len(rules) == 0 && len(more) > 0 {
		return more
	}
	return append(rules, more...)
}
