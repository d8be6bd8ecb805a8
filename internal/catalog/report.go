package catalog

import (
	"cmp"

	"agentgate/internal/effect"
)

// emit records an effect of this invocation, and reports whether it is new.
func (in *invocation) emit(e effect.Effect) bool {
	e.Origin, e.Rule = in.origin(), cmp.Or(e.Rule, in.rule)
	if !e.Kind.OnPath() {
		e.Remote = in.place.remote
	}
	in.place.aim.weigh(&e)
	return in.call.sink.add(e)
}

// change records that a remote system or a local service is changed.
func (in *invocation) change(level effect.Level, rule, does, instead string) {
	in.emit(effect.Effect{Kind: effect.Change, Target: in.cmd.name, Level: level, Rule: rule, Does: does, Instead: instead})
}

// catastrophe records what no agent has a reason to do to this machine.
func (in *invocation) catastrophe(rule, does string) { in.change(effect.Catastrophic, rule, does, "") }

// tamper records that Gate itself is changed or stopped.
func (in *invocation) tamper(level effect.Level, rule, does, instead string) {
	in.emit(effect.Effect{Kind: effect.Change, Target: in.cmd.name, Level: level, Concern: effect.Tampers, Rule: rule, Does: does, Instead: instead})
}

// contact records a request to a URL or a host.
func (in *invocation) contact(address string) {
	if address != "" {
		in.emit(effect.Effect{Kind: effect.Contact, Target: address})
	}
}

// unseen records that code runs which cannot be read beforehand.
func (in *invocation) unseen(rule, does, instead string) {
	in.emit(effect.Effect{Kind: effect.Unseen, Level: effect.Risky, Rule: rule, Does: does, Instead: instead})
}

// unjudged records that Gate has failed to read the call.
func (in *invocation) unjudged(rule, does, instead string) {
	in.emit(effect.Effect{Kind: effect.Unseen, Level: effect.Risky, Concern: effect.Unjudged, Rule: rule, Does: does, Instead: instead})
}

// unknown is unseen for code that depends on a value from outside the call.
func (in *invocation) unknown(does string) {
	if !in.place.lenient {
		in.unseen("unknown-command", does, "Spell the command out.")
	}
}
