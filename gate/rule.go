package gate

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/target"
	"agentgate/internal/effect"
	"agentgate/internal/sys/pathname"
)

// strictestRule returns the strictest of the person's rules that fit, or nil.
func (j *judge) strictestRule(f *fact) *Rule {
	for strictness := range loosestRule + 1 {
		for i := range j.policy.Rules {
			if rule := &j.policy.Rules[i]; rule.rank() == strictness && j.fits(rule, f) {
				return rule
			}
		}
	}
	return nil
}

const loosestRule = 4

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
	return loosestRule
}

// fits reads a rule that allows narrowly, and one that stops widely.
func (j *judge) fits(rule *Rule, f *fact) bool {
	sure := rule.Verdict == Allow || rule.Verdict == Pass
	like := func(pattern string, names ...string) bool {
		return pattern == "" || slices.ContainsFunc(names, func(name string) bool { return entry.Like(strings.ToLower(pattern), strings.ToLower(name)) })
	}
	return like(rule.Tool, j.call.Tool, string(f.action.Kind), f.action.Name) &&
		like(rule.Name, f.ratedBy(), f.Rule) &&
		like(rule.Effect, string(f.Kind)) &&
		(rule.Command == "" || j.coversCommand(rule.Command, &f.Origin, sure)) &&
		(rule.Target == "" || target.Fits(rule.Target, f.lands(), sure)) &&
		(rule.Branch == "" || landsOn(rule.Branch, f.stake, sure)) &&
		(rule.Path == "" || j.reachesPath(rule.Path, f, sure))
}

func landsOn(pattern string, s effect.Stake, sure bool) bool {
	named := func(branch string) bool { return entry.Like(pattern, branch) }
	if sure {
		return len(s.Branches) > 0 && s.Cost.Result != effect.NotKnown && !slices.ContainsFunc(s.Branches, func(branch string) bool { return !named(branch) })
	}
	return slices.ContainsFunc(s.Branches, named) || slices.Contains(s.Branches, "*")
}

func (j *judge) reachesPath(patterns string, f *fact, sure bool) bool {
	for pattern := range strings.SplitSeq(patterns, "|") {
		if pattern == "" {
			continue
		}
		// Only the rule's own text is a wildcard, and that may be a folder's very name, such as app/[id].
		base, rest := doublestar.SplitPattern(strings.TrimRight(pattern, "/") + "/**")
		if j.reachesBelow(base, rest, f, sure) || rest != "**" && j.reachesBelow(pattern, "**", f, sure) {
			return true
		}
	}
	return false
}

// reachesBelow reports whether the effect gets at a path below base that matches wildcard.
func (j *judge) reachesBelow(base, wildcard string, f *fact, sure bool) bool {
	fromProject := !pathname.IsAbs(base) && !strings.HasPrefix(base, "~")
	inOtherTree := func(root string) bool { return j.reachesBelow(pathname.Abs(root, base), wildcard, f, sure) }
	if fromProject && slices.ContainsFunc(j.space.OtherTrees(), inOtherTree) {
		return true
	}
	base = j.space.Resolve(j.space.Long(base))
	covers := func(p string, _ bool) bool {
		rel, within := pathname.Rel(base, p)
		return within && doublestar.MatchUnvalidated(wildcard, rel)
	}
	switch {
	case !sure:
		return j.reaches(f, []string{base}, covers) != ""
	case f.Remote != "" || f.stake.Zone == effect.Unknown || !covers(f.stake.Path, false):
		return false
	case f.Kind == effect.Reveal: // a secret is let out only by its own name, not by a folder's
		return f.stake.Path == base || wildcard != "**"
	}
	return f.Kind.OnPath()
}
