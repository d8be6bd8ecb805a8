package catalog

import (
	"hash/maphash"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/read/shell"
)

// A sink collects a call's effects, each once.
type sink struct {
	effects *[]effect.Effect
	budget  *shell.Budget
	seen    map[uint64]bool
	seed    maphash.Seed
}

func newSink(effects *[]effect.Effect, budget *shell.Budget) sink {
	return sink{effects: effects, budget: budget, seen: map[uint64]bool{}, seed: maphash.MakeSeed()}
}

// maxKeyArgs keeps a command with many paths from costing their number squared.
const maxKeyArgs = 16

// add records an effect, unless the same command has already had it. It reports whether it did.
func (s *sink) add(e effect.Effect) bool {
	fields := [5 + maxKeyArgs]string{string(e.Kind), e.Rule, e.Target, e.Remote, e.Does}
	copy(fields[5:], e.Origin.Args)
	key := maphash.Comparable(s.seed, fields) ^ s.circumstances(&e) // the seed is random, so no collision can be arranged
	longRun := e.Kind == effect.Run && len(e.Origin.Args) > maxKeyArgs
	if s.seen[key] && e.Op == nil && !longRun {
		return false
	}
	s.seen[key] = true
	*s.effects = append(*s.effects, e)
	s.budget.Effects(len(*s.effects))
	return true
}

// circumstances tells apart commands that are spelled alike but run under other
// variables or wrappers, since a rule that allows one does not cover the other.
func (s *sink) circumstances(e *effect.Effect) uint64 {
	if e.Kind.OnPath() {
		return s.reach(e)
	}
	var h maphash.Hash
	h.SetSeed(s.seed)
	if e.Lands != nil { // as after a change of folder or of context
		maphash.WriteComparable(&h, e.Lands.String())
	}
	for origin := &e.Origin; origin != nil; origin = origin.Via {
		maphash.WriteComparable(&h, origin.Local)
		if len(origin.Args) > 0 {
			maphash.WriteComparable(&h, origin.Args[0])
		}
		for _, set := range origin.Vars {
			maphash.WriteComparable(&h, set)
		}
	}
	return h.Sum64()
}

// reach tells apart effects on one path that get at different files below it.
func (s *sink) reach(e *effect.Effect) uint64 {
	var h maphash.Hash
	h.SetSeed(s.seed)
	maphash.WriteComparable(&h, e.Tree)
	if e.Unpacks != nil {
		maphash.WriteComparable(&h, *e.Unpacks)
	}
	if f := e.Filter; f != nil {
		maphash.WriteComparable(&h, f.Unignored)
		for _, words := range [][]string{f.Only, f.Except, f.Git} {
			maphash.WriteComparable(&h, strings.Join(words, "\x00"))
		}
	}
	return h.Sum64()
}
