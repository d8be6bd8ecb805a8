package posix

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
)

// maxTurns is how often a while loop is followed without its using up input.
const maxTurns = 16

// A loop collects the states that break and continue jump from.
type loop struct {
	outer             *loop
	broken, continued states
}

// within follows a whole loop, and adds the states that break out of it.
func (r *reader) within(follow func() states) outcome {
	l := &loop{outer: r.loop}
	r.loop = l
	end := follow().plus(l.broken...)
	r.loop = l.outer
	return outcome{end, end}
}

func (r *reader) turn(body []*syntax.Stmt, from states, io streams) states {
	r.loop.continued = nil
	return r.list(body, from, io).all().plus(r.loop.continued...)
}

// someTurns follows a loop that turns a calculated number of times.
func (r *reader) someTurns(body []*syntax.Stmt, s *state, io streams) outcome {
	return r.within(func() states { return r.turn(body, r.turn(body, states{s}, io).plus(s), io) })
}

func (s *state) withEach(names []*syntax.Lit, values []string) *state {
	for i, name := range names {
		value := ""
		if i < len(values) {
			value = values[i]
		}
		s = s.with(name.Value, text(value))
	}
	return s
}

func (r *reader) forClause(clause *syntax.ForClause, s *state, io streams) outcome {
	words, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		return r.someTurns(clause.Do, r.arithmetic(clause.Loop, s, io), io)
	}
	e := r.expander(s, io)
	items := e.Get("@").List
	if words.InPos.IsValid() || len(words.Items) > 0 {
		items = e.fields(words.Items...)
	}
	names := words.Names
	if words.Name != nil {
		names = []*syntax.Lit{words.Name}
	}
	return r.within(func() states {
		now := states{e.s}
		for taken := range slices.Chunk(items, max(1, len(names))) { // zsh may take several words a turn
			item := taken[0]
			var named states
			for _, s := range now {
				named = named.plus(s.withEach(names, taken))
			}
			next := r.turn(clause.Do, named, io)
			if gap.In(item) && gap.Replace(item, "") == "" || clause.Select { // it may stand for no word at all
				next = next.plus(named...)
			}
			now = next
		}
		return now
	})
}

// whileClause follows turns until nothing new happens.
func (r *reader) whileClause(clause *syntax.WhileClause, s *state, io streams) outcome {
	return r.within(func() (end states) {
		now := states{s}
		for turns := 0; len(now) > 0 && turns <= maxTurns; turns++ {
			unread := len(io.in.text)
			test := r.condition(clause.Cond, now, io)
			if clause.Until {
				test = test.not()
			}
			end = end.plus(test.failed...)
			next := r.turn(clause.Do, test.ok, io)
			switch {
			case len(io.in.text) < unread:
				turns = 0
			case slices.EqualFunc(next, now, (*state).equal):
				return end.plus(now...)
			case len(next) > 0 && (turns == maxTurns-1 || turns > 0 && len(test.failed) > 0):
				// There is no telling how often it turns: forget whatever keeps changing.
				next = states{widen(now, next)}
			}
			now = next
		}
		return end.plus(now...)
	})
}

func widen(before, after states) *state {
	wide := before[0]
	for _, s := range slices.Concat(before[1:], after) {
		wide = wide.merge(s)
	}
	return wide
}

// jump follows break and continue.
func (r *reader) jump(args []string, s *state) outcome {
	target := r.loop
	if target == nil || len(args) > 1 && gap.In(args[1]) {
		return either(s)
	}
	for n := count(args); n > 1 && target.outer != nil; n-- {
		target = target.outer
	}
	if args[0] == "break" {
		target.broken = target.broken.plus(s)
	} else {
		target.continued = target.continued.plus(s)
	}
	return outcome{}
}
