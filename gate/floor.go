package gate

import (
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/run"
)

// A Floor is a policy that someone else has set, such as a team. The call is judged
// under it as well, apart from every other setting, and the stricter verdict stands.
// What a floor asks about has no grant, and no standing rule approves it.
type Floor struct {
	Policy
	Name string // for people, such as "the team's policy"
}

// followUnderFloors returns a judge for each floor. Each follows the call afresh,
// since a person's own catalogue and targets change what Gate sees in it.
func (j *judge) followUnderFloors(memory run.Memory) (judges []*judge) {
	for _, floor := range j.policy.Floors {
		under := &judge{call: j.call, unsaved: j.unsaved, project: j.project, space: j.space, memory: memory, policy: floor.Policy}
		under.guarded(under.follow)
		judges = append(judges, under)
	}
	return judges
}

// adopt takes over the facts at which a floor stops the call. Each replaces its like, unless that is stricter.
func (j *judge) adopt(floor *Floor, under *judge) {
	if under.analysis != nil && j.analysis != nil { // a yes must be void once any script changes
		unseen := slices.DeleteFunc(under.analysis.Scripts, func(path string) bool { return slices.Contains(j.analysis.Scripts, path) })
		j.analysis.Scripts = append(j.analysis.Scripts, unseen...)
	}
	if verdict := combine(under.facts); verdict != Ask && verdict != Deny {
		return
	}
	places := map[gist]int{}
	for i := range j.facts {
		places[j.facts[i].gist()] = i
	}
	for _, f := range under.facts {
		if f.verdict != Ask && f.verdict != Deny {
			continue
		}
		f.floor = floor
		switch i, found := places[f.gist()]; {
		case !found:
			j.facts = append(j.facts, f)
		case f.verdict == Deny, j.facts[i].verdict != Deny && !j.facts[i].needsOther():
			j.facts[i] = f
		}
	}
}

// A gist is the same for two facts that would tell a person the same.
type gist struct {
	action             *Action
	start, end         int
	kind               effect.Kind
	level              effect.Level
	rule, target, path string
}

func (f *fact) gist() gist {
	return gist{f.action, f.Origin.Start, f.Origin.End, f.Kind, f.assessed.level, f.ratedBy(), f.Target, f.stake.Path}
}

func (f *fact) needsOther() bool {
	return f.verdict == Ask && f.assessed.ruled(Ask) && f.assessed.rule.NeedsOther
}

// wordFloor says whose policy stops the call, so that nobody looks for the cause in their own settings.
func (f *fact) wordFloor() string {
	underAnyPolicy := f.ground == byLevel && (f.verdict == Deny || f.assessed.alwaysAsked())
	switch {
	case f.needsOther():
		return "It needs a yes from someone other than this machine's owner."
	case f.floor == nil || underAnyPolicy:
		return ""
	}
	return "That is " + f.floor.Name + "."
}

// withFullStop ends a rule's reason, which people write with or without a full stop.
func withFullStop(text string) string {
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}
