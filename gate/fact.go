package gate

import (
	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
)

// A fact is one effect in one place, and what was found and decided about it.
type fact struct {
	*effect.Effect
	action    *Action
	terminal  string // the folder that it comes from, if only an earlier cd could have left the terminal there
	stake     effect.Stake
	named     []effect.Stake // the files among its program's arguments; nil until they are looked for
	pushedTo  *effect.Target // a push's remote, if that is production
	unlisted  error          // why some paths that its wildcard matches have no fact
	unchecked error          // why it may cross a fence or fit a rule without that being seen
	saveable  bool           // it loses so little, or so routinely, that a copy will do in place of a question
	harmless  bool           // it needs no rule of its own for the call to be allowed

	floor    *Floor // whose verdict it has, if not that of the person's own policy
	judged   bool
	harm     harm
	assessed assessment
	verdict  Verdict
	ground   ground
}

// assess gathers what decide needs. Matching rules and fences may read the disk.
func (j *judge) assess(f *fact) assessment {
	crossed := f.assessed.fence
	if !f.judged { // what is measured later does not move a fence
		crossed, f.judged = j.fence(f), true
	}
	rule := j.strictestRule(f)
	return assessment{
		level:     max(f.Level, f.harm.level),
		concern:   max(f.Concern, f.harm.concern),
		inShell:   f.action.Kind == RunCommand,
		onlyReads: f.onlyReads(),
		removes:   f.removes(),
		fence:     crossed,
		rule:      rule,
		unchecked: f.unchecked != nil,
	}
}

// onlyReads reports whether the effect leaves everything as it was. What a
// request does is told by the program that makes it.
func (f *fact) onlyReads() bool {
	switch f.Kind {
	case effect.List, effect.Read, effect.Contact, effect.Reveal:
		return true
	case effect.Run:
		return f.ReadOnly && len(variables(&f.Origin, wellknown.Loads)) == 0
	}
	return false
}

// removes reports whether the effect deletes or discards, even with nothing to lose.
func (f *fact) removes() bool {
	if f.Kind == effect.Git {
		return f.Op.Action != effect.Commit && !f.Op.Unforced
	}
	return f.Kind == effect.Delete || f.Wipes || f.Erases
}

// discardsInGit reports whether the effect is a git command that throws local work away.
func (f *fact) discardsInGit() bool {
	return f.Kind == effect.Git && f.Op.Action != effect.Commit && f.Op.Action != effect.Push
}
