package gate

import (
	"cmp"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/target"
	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
	"agentgate/redact"
)

func (p Policy) targets() target.Lists {
	return target.Lists{Production: p.Production, Disposable: p.Disposable}
}

// aimPush gives a push its remote as the target, if that is production. Only the
// stakes know which remote it is, and any other is told well enough by its branch.
func (j *judge) aimPush(f *fact) {
	if f.Kind != effect.Git || f.Remote != "" || f.stake.PushRemote == "" {
		return
	}
	url := j.space.GitConfig(f.stake.Path, "remote."+f.stake.PushRemote+".url")
	if remote := j.policy.targets().GitRemote(f.stake.PushRemote, url); remote != nil && remote.Class == effect.Production {
		f.pushedTo = remote
	}
}

// lands returns what the effect changes beyond this disk, or nil.
func (f *fact) lands() *effect.Target { return cmp.Or(f.pushedTo, f.Lands) }

// weightiestTarget returns the named target that matters most, of those that stop the call if any do.
func (j *judge) weightiestTarget() *effect.Target {
	stops := func(f *fact) bool { return f.verdict == Ask || f.verdict == Deny }
	var first *fact
	for i := range j.facts {
		switch f := &j.facts[i]; {
		case f.targetID() == "":
		case first == nil, stops(f) && !stops(first), stops(f) == stops(first) && f.lands().Class > first.lands().Class:
			first = f
		}
	}
	if first == nil {
		return nil
	}
	return first.lands()
}

// onTarget returns the words that end a summary with the effect's target, if it has one.
func (f *fact) onTarget() string {
	if f.lands() == nil {
		return ""
	}
	if f.Kind.OnPath() && f.Remote == f.lands().ID { // the path's own words end in that name
		return ", a production " + f.lands().Kind
	}
	return ", on " + f.lands().String()
}

// targetID returns the name of the effect's target, if it has one.
func (f *fact) targetID() string {
	if f.lands() == nil {
		return ""
	}
	return f.lands().ID
}

// sureTargetID is targetID for a target that the name cannot be mistaken about, so that a rule or a grant can rest on it.
func (f *fact) sureTargetID() string {
	if f.lands() == nil || f.lands().Partial {
		return ""
	}
	return f.lands().ID
}

// targetGrant covers what one rule stops, on one target.
func (f *fact) targetGrant(secrets *redact.Redactor) (Grant, bool) {
	grant := Grant{Rule: f.Rule, Target: f.Lands.Kind + " " + f.Lands.ID, Words: "any call that " + f.Does + f.onTarget()}
	// These rules say what each call does, such as which table it drops, and a grant is no wider than its words.
	if entry.Like("sql.*|mongo.*|redis.*|target.*|verb*", f.Rule) {
		grant.Target += ": " + f.Does
	}
	isKnown := f.sureTargetID() != "" && f.Remote == ""
	runsAsNamed := len(variables(&f.Origin, wellknown.Loads)) == 0
	return grant, isKnown && runsAsNamed && !strings.Contains(f.Does, "…") && plain(secrets, grant.Words) == grant.Words
}
