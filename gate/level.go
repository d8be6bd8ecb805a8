package gate

import (
	"cmp"
	"path"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// A harm is what the stakes make of an effect, beyond what the catalogue knows.
type harm struct {
	kind    harmKind
	level   effect.Level
	rule    string // its name among Gate's own rules
	concern effect.Concern
}

// A harmKind tells harms apart. words.go has the words for each.
type harmKind int

const (
	noHarm harmKind = iota
	wipesTree
	wipesDisk
	touchesKeys
	changesGuarded
	emptiesSharedTemp
	outsideProject
	unknownPath
	remoteFiles
	movesProject
	lossNotKnown
	losesWork
	forcesPush
	pushesTrunk
	pushesBranch
	pushesProduction
	rewritesOwnBranch
	commitsSecret
	dropsCommits
	dropsStash
)

func notable(kind harmKind, rule string) harm {
	return harm{kind: kind, level: effect.Notable, rule: rule}
}

func risky(kind harmKind, rule string) harm { return harm{kind: kind, level: effect.Risky, rule: rule} }

func riskyIf(isRisky bool, kind harmKind, rule string) harm {
	if isRisky {
		return risky(kind, rule)
	}
	return notable(kind, rule)
}

func tampering(kind harmKind, rule string) harm {
	return harm{kind, effect.Risky, rule, effect.Tampers}
}

// raised reports whether the stakes make the effect worse than the catalogue says.
func (f *fact) raised() bool { return f.harm.level > f.Level }

// ratedBy names the rule of Gate's own that gives the effect its level.
func (f *fact) ratedBy() string {
	if f.raised() {
		return f.harm.rule
	}
	return f.Rule
}

// rate says what harm an effect does where it lands.
func rate(f *fact, project string) harm {
	switch {
	case f.Kind.OnPath():
		return ratePath(f, project)
	case f.Kind == effect.Git:
		return rateGit(f)
	}
	return harm{}
}

func ratePath(f *fact, project string) harm {
	s, takesAway := &f.stake, f.Kind == effect.Delete || f.Kind == effect.Move
	ruinsTree := takesAway || f.Kind == effect.Permit
	atHand := s.Zone == effect.Project || s.Zone == effect.Temp
	makesFolder := f.Bare && f.Kind == effect.Edit
	switch {
	case s.Vital && ruinsTree:
		return harm{kind: wipesTree, level: effect.Catastrophic, rule: "wipe"}
	case s.Zone == effect.Disk && f.Kind.Alters() && f.Kind != effect.Permit:
		return harm{kind: wipesDisk, level: effect.Catastrophic, rule: "wipe-disk"}
	case s.Guard == effect.GateKeys:
		return tampering(touchesKeys, "gate-keys")
	case !f.Kind.Alters(), makesFolder && atHand && s.Guard != effect.GateFiles:
		return harm{}
	case s.Guard != "":
		return rateGuarded(s.Guard)
	case s.Shared && takesAway:
		return risky(emptiesSharedTemp, "shared-temp")
	case s.Zone == effect.Temp:
		return harm{}
	case s.Zone == effect.Project:
		return rateInProject(f, project)
	}
	return rateOutside(f)
}

func rateGuarded(guard effect.Guard) harm {
	switch guard {
	case effect.GateFiles:
		return tampering(changesGuarded, "gate-files")
	case effect.HookSettings:
		return tampering(changesGuarded, "host-settings")
	case effect.GitHooks:
		return risky(changesGuarded, "git.hooks")
	}
	return risky(changesGuarded, "startup-file")
}

func rateOutside(f *fact) harm {
	destroys := f.Kind == effect.Delete || f.Wipes
	locksTree := f.Kind == effect.Permit && f.Tree
	switch {
	case f.Bare:
		return notable(outsideProject, "outside-project")
	case f.stake.Zone == effect.Unknown:
		return riskyIf(destroys || locksTree, unknownPath, "unknown-path")
	case f.stake.Zone == effect.Elsewhere:
		return riskyIf(destroys || f.stake.Precious, remoteFiles, "remote-files")
	}
	return risky(outsideProject, "outside-project")
}

func rateInProject(f *fact, project string) harm {
	s := &f.stake
	holdsProject := path.Base(s.Path) == ".git" || s.Path == project
	switch {
	case f.Kind == effect.Move && holdsProject:
		return risky(movesProject, "unsaved-work")
	case s.Cost.Result == effect.NotKnown:
		return risky(lossNotKnown, "unsaved-work")
	case s.Cost.Result == effect.NothingAtStake, f.saveable:
		return harm{}
	}
	return risky(losesWork, "unsaved-work")
}

func rateGit(f *fact) harm {
	switch s, action := &f.stake, f.Op.Action; {
	case s.OwnBranches && f.pushedTo == nil:
		return notable(rewritesOwnBranch, "git.push-lease")
	case action == effect.Push && f.Op.Force:
		return risky(forcesPush, "git.push-force")
	case s.Trunk != "":
		return risky(pushesTrunk, "git.push-trunk")
	case f.pushedTo != nil:
		return risky(pushesProduction, "git.push-production")
	case len(s.Leaks) > 0:
		return risky(commitsSecret, "commit-secret")
	case s.Cost.Result == effect.NotKnown:
		return risky(lossNotKnown, cmp.Or(f.Rule, "unsaved-work"))
	case action == effect.Push:
		return notable(pushesBranch, "git.push")
	case len(s.Lost) > 0:
		return risky(losesWork, "unsaved-work")
	case action == effect.DropBranch && len(s.Refs) > 0:
		return risky(dropsCommits, "git.unmerged")
	case len(s.Refs) > 0:
		return risky(dropsStash, "git.stash")
	}
	return harm{}
}

// fewFiles is how many untracked files one call may delete by name, as agents do to their own scratch files.
const fewFiles = 8

// markSaveable marks the facts that copy over a folder, and the first few that delete an untracked file by its name.
func markSaveable(facts []*fact) {
	deleted := map[string]bool{}
	for _, f := range facts {
		f.saveable = f.Kind == effect.Write && f.Tree
		if f.deletesLooseFile() {
			deleted[f.stake.Path] = true
			f.saveable = len(deleted) <= fewFiles
		}
	}
}

func (f *fact) deletesLooseFile() bool {
	s := &f.stake
	byName := !f.Unmeant && !strings.ContainsAny(f.Target, "*?") && !gap.In(f.Target)
	return f.Kind == effect.Delete && byName && !s.IsDir && !s.Precious && len(s.Lost) > 0 && s.Lost[0].State == effect.Untracked
}
