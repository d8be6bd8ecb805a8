package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"agentgate/internal/catalog"
	"agentgate/internal/effect"
	"agentgate/internal/read/shell"
	"agentgate/internal/run"
	"agentgate/internal/stakes/ignore"
	"agentgate/internal/stakes/workspace"
)

// A judge holds what is known about one call.
type judge struct {
	call     Call
	unsaved  string // why no copy of its files could be made, if that was tried
	project  string
	policy   Policy
	rules    []candidate
	ignored  []ignore.List
	space    *workspace.Workspace
	analysis *catalog.Analysis
	facts    []fact
	memory   run.Memory
	sent     *run.Command // its command for the main terminal, if it has one
}

// maxLooking is how long git and the disk get, so that there is time left to ask a person.
const maxLooking = 15 * time.Second

// Check judges a call. It contacts nobody and runs nothing of the call.
func (g *Gate) Check(ctx context.Context, call Call) Decision { return g.check(ctx, call, "") }

// CheckUnsaved is Check for a call whose files could not be copied first, for the given cause.
// Work that git does not have is then at stake even where losing it is routine, as when a file is overwritten.
func (g *Gate) CheckUnsaved(ctx context.Context, call Call, cause string) Decision {
	return g.check(ctx, call, cmp.Or(cause, "the cause is not known"))
}

func (g *Gate) check(ctx context.Context, call Call, unsaved string) Decision {
	limit := maxLooking
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	j := &judge{call: call, unsaved: unsaved, space: workspace.New(ctx)}
	before := g.recall(call)
	j.memory = before
	j.guarded(j.locate)
	located := j.memory
	j.guarded(func() { g.gather(j) })
	floors := j.followUnderFloors(located)
	weigh(append(floors, j))
	for i, under := range floors {
		j.adopt(&j.policy.Floors[i], under)
	}
	markHarmless(j.facts)
	j.expectOutcome(combine(j.facts))
	if err := g.remember(call, before, j.memory); err != nil {
		j.unremembered(before, err)
	}
	if len(j.facts) > shell.MaxEffects && combine(j.facts) == Ask { // too many to list, and these are beside the point
		j.facts = slices.DeleteFunc(j.facts, func(f fact) bool { return f.verdict == Pass })
	}
	d := j.decision()
	d.Dir = j.folderOfRisk(d.Verdict)
	return d
}

// weigh gives each fact its verdict. What can be seen without git is decided first, so that a slow git cannot hide a deny.
func weigh(judges []*judge) {
	for _, j := range judges {
		j.guarded(j.decideAtBest)
	}
	for _, j := range judges {
		if !slices.ContainsFunc(judges, func(each *judge) bool { return combine(each.facts) == Deny }) {
			j.guarded(j.measure)
		}
	}
}

// gather finds the project's policy, and the call's effects.
func (g *Gate) gather(j *judge) {
	if g.Policy != nil {
		var err error
		if j.policy, err = g.Policy(j.project); err != nil {
			j.fail("config", "cannot be judged while the settings are broken: "+err.Error())
		}
	}
	j.follow()
}

// follow finds the call's effects under the judge's policy.
func (j *judge) follow() {
	if !slices.Contains([]Mode{"", Yolo, Auto, Confirm, ReadOnly, Plan}, j.policy.Mode) {
		j.fail("config", fmt.Sprintf("cannot be judged in the unknown mode %q", j.policy.Mode))
	}
	for _, text := range j.policy.Ignore {
		j.ignored = append(j.ignored, ignore.Parse(text))
	}
	j.analysis = catalog.New(j.space, j.policy.Catalog)
	j.analysis.Targets = j.policy.targets()
	for i := range j.call.Actions {
		action, ends := &j.call.Actions[i], []string(nil)
		j.guarded(func() { ends = j.describe(action) })
		if action.Kind == RunCommand {
			j.guarded(func() { j.followTerminal(action, ends) })
		}
	}
	if err := j.space.CutShort(); err != nil {
		j.fail("limit", "cannot be followed: "+err.Error())
	}
	if len(j.call.Actions) == 0 {
		j.addOrNote(&Action{Kind: UseTool}, nil)
	}
}

// locate settles the project: the host's folders, or else where the run's first call was made.
func (j *judge) locate() {
	before := j.memory
	j.call.Dir = slashed(j.call.Dir)
	j.space.Trust(j.call.Dir)
	roots := make([]string, len(j.call.Roots))
	for i, root := range j.call.Roots {
		roots[i] = slashed(root)
	}
	if len(roots) == 0 && (before.Project != "" || j.call.Dir != "") {
		roots = []string{before.Project}
		if before.Project == "" {
			roots[0] = j.space.ProjectAt(j.call.Dir)
		}
	}
	if j.space.SetProject(roots...); len(j.space.Roots) > 0 {
		j.project = j.space.Roots[0]
	}
	j.call.Dir = cmp.Or(j.call.Dir, j.project, j.space.Home())
	j.memory = run.Memory{Project: j.project, Reported: j.call.Dir}
	if j.call.Dir == before.Reported { // otherwise the host follows the terminal itself
		j.memory.Terminals = before.Terminals
	}
}

func (j *judge) add(action *Action, effects []effect.Effect) {
	j.facts = slices.Grow(j.facts, len(effects))
	for i := range effects {
		for _, stake := range j.space.Place(effects[i]) {
			j.facts = append(j.facts, fact{Effect: &effects[i], action: action, stake: stake, unlisted: stake.Cost.Cause})
		}
	}
}

// decideAtBest decides each fact as if nothing that is still to be measured were at stake.
func (j *judge) decideAtBest() {
	j.rules = j.candidates()
	for i := range j.facts {
		f := &j.facts[i]
		unmeasured := f.stake.Cost
		f.stake.Conclude(nil)
		j.judgeOne(f)
		f.stake.Cost = unmeasured
	}
}

// measure finds what the facts that change something would cost, and decides them again.
func (j *judge) measure() {
	var measured []*fact
	for i := range j.facts {
		if f := &j.facts[i]; f.Kind == effect.Git || f.Kind.Alters() {
			j.measureOne(f)
			j.aimPush(f)
			measured = append(measured, f)
		}
	}
	if j.unsaved == "" {
		markSaveable(measured)
	}
	for _, f := range measured {
		j.judgeOne(f)
	}
}

func (j *judge) measureOne(f *fact) {
	e, s := *f.Effect, &f.stake
	if j.unsaved == "" {
		j.space.Measure(e, s)
		return
	}
	e.Wipes = e.Kind == effect.Write // with no copy, the old content is just as gone
	j.space.Measure(e, s)
	s.Lost, s.Unsure = append(s.Lost, s.Unsure...), nil
	s.Conclude(nil)
}

// judgeOne gives one fact its verdict.
func (j *judge) judgeOne(f *fact) {
	f.harm = rate(f, j.project)
	f.assessed = j.assess(f)
	f.verdict, f.ground = decide(f.assessed, j.policy)
}

// guarded turns a panic into one more reason to ask, and keeps what was found before it.
func (j *judge) guarded(step func()) {
	defer func() {
		if cause := recover(); cause != nil {
			j.fail("failure", fmt.Sprint("could not be judged, through a fault in Gate: ", cause))
		}
	}()
	step()
}

func (j *judge) fail(rule, does string) {
	e := &effect.Effect{Kind: effect.Unseen, Level: effect.Risky, Concern: effect.Unjudged, Rule: rule, Does: does}
	failed := fact{Effect: e, action: &Action{}, assessed: assessment{level: e.Level, concern: e.Concern}, verdict: Ask}
	j.facts = slices.Insert(j.facts, 0, failed)
}
