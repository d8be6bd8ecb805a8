package gate

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentgate/internal/catalog"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/target"
	"agentgate/internal/effect"
	"agentgate/internal/sys/pathname"
)

// A candidate is one of the person's rules that may fit something in the call.
type candidate struct {
	*Rule
	places []place // what its Path names
}

// A place is the paths below base that match wildcard.
type place struct{ base, wildcard string }

// candidates returns the rules that name only the call's own commands and tools, the strictest first.
// It spares each fact a look at every rule.
func (j *judge) candidates() (found []candidate) {
	if len(j.policy.Rules) == 0 {
		return nil
	}
	commands, actions := catalog.NewSieve(), j.call.Actions
	for i := range j.facts {
		commands.Add(&j.facts[i].Origin)
	}
	for i := range j.policy.Rules {
		rule := &j.policy.Rules[i]
		_, command := cutVariables(rule.Command)
		isRun := command == "" || commands.MayMatch(command)
		isUsed := func(action Action) bool { return j.usesTool(rule, &action) }
		if isRun && (rule.Tool == "" || len(actions) == 0 || slices.ContainsFunc(actions, isUsed)) {
			found = append(found, candidate{rule, j.places(rule.Path)})
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return a.rank() - b.rank() })
	return found
}

// strictestRule returns the strictest of the person's rules that fit, or nil.
func (j *judge) strictestRule(f *fact) *Rule {
	for _, rule := range j.rules {
		if j.fits(rule, f) {
			return rule.Rule
		}
	}
	return nil
}

// rank orders rules from 0, the strictest.
func (r *Rule) rank() int {
	switch {
	case r.Verdict == Deny:
		return 0
	case r.Verdict == Ask && r.NeedsOther:
		return 1
	case r.Verdict == Ask:
		return 2
	case r.Verdict == Allow:
		return 3
	}
	return 4
}

// fits reads a rule that allows narrowly, and one that stops widely.
func (j *judge) fits(rule candidate, f *fact) bool {
	sure := rule.Verdict == Allow || rule.Verdict == Pass
	return j.usesTool(rule.Rule, f.action) &&
		(rule.Name == "" || likeAny(rule.Name, f.ratedBy(), f.Rule)) &&
		(rule.Effect == "" || likeAny(rule.Effect, string(f.Kind))) &&
		(rule.Command == "" || j.coversCommand(rule.Command, &f.Origin, sure)) &&
		(rule.Target == "" || target.Fits(rule.Target, f.lands(), sure)) &&
		(rule.Branch == "" || landsOn(rule.Branch, f.stake, sure)) &&
		(rule.Path == "" || slices.ContainsFunc(rule.places, func(p place) bool { return j.reachesPlace(p, f, sure) }))
}

func (j *judge) usesTool(rule *Rule, action *Action) bool {
	return rule.Tool == "" || likeAny(rule.Tool, j.call.Tool, string(action.Kind), action.Name)
}

func likeAny(pattern string, names ...string) bool {
	pattern = strings.ToLower(pattern)
	return slices.ContainsFunc(names, func(name string) bool { return entry.Like(pattern, strings.ToLower(name)) })
}

func landsOn(pattern string, s effect.Stake, sure bool) bool {
	named := func(branch string) bool { return entry.Like(pattern, branch) }
	if sure {
		return len(s.Branches) > 0 && s.Cost.Result != effect.NotKnown && !slices.ContainsFunc(s.Branches, func(branch string) bool { return !named(branch) })
	}
	return slices.ContainsFunc(s.Branches, named) || slices.Contains(s.Branches, "*")
}

// places finds what a rule's path names on this disk. One from the project is in each of its worktrees.
func (j *judge) places(patterns string) (found []place) {
	add := func(base, wildcard string) {
		if fromProject := !pathname.IsAbs(base) && !strings.HasPrefix(base, "~"); fromProject {
			for _, root := range j.space.OtherTrees() {
				found = append(found, place{j.space.Resolve(pathname.Abs(root, base)), wildcard})
			}
		}
		found = append(found, place{j.space.Resolve(j.space.Long(base)), wildcard})
	}
	for pattern := range strings.SplitSeq(patterns, "|") {
		if pattern == "" {
			continue
		}
		// Only the rule's own text is a wildcard, and that may be a folder's very name, such as app/[id].
		base, rest := strings.TrimRight(pattern, "/"), "**"
		if base == "" || strings.ContainsAny(base, `*?[{\`) {
			base, rest = doublestar.SplitPattern(base + "/**")
		}
		if add(base, rest); rest != "**" {
			add(pattern, "**")
		}
	}
	return found
}

func (j *judge) reachesPlace(at place, f *fact, sure bool) bool {
	covers := func(p string, _ bool) bool {
		rel, within := pathname.Rel(at.base, p)
		return within && doublestar.MatchUnvalidated(at.wildcard, rel)
	}
	switch {
	case !sure:
		return j.reaches(f, []string{at.base}, covers) != ""
	case f.Remote != "" || f.stake.Zone == effect.Unknown || !covers(f.stake.Path, false):
		return false
	case f.Kind == effect.Reveal: // a secret is let out only by its own name, not by a folder's
		return f.stake.Path == at.base || at.wildcard != "**"
	}
	return f.Kind.OnPath()
}
