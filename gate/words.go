package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/run"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/plaintext"
)

// A wording says to people what was decided about one effect. Nothing is decided from it.
type wording struct {
	rule    string // the name of the rule that decided
	summary string // what the effect does, and why that matters
	instead string // what the agent could do instead
}

const askThePerson = "Ask the person to make this change."

// word puts a decided fact into words.
func (j *judge) word(f *fact) wording {
	w := j.wordGround(f)
	if note := f.wordFloor(); note != "" {
		w.instead = strings.TrimSpace(withFullStop(w.instead) + " " + note)
	} else if f.verdict == Ask && j.policy.Note != "" {
		w.instead = strings.TrimSpace(w.instead + " " + j.policy.Note)
	}
	return w
}

func (j *judge) wordGround(f *fact) wording {
	w := wording{rule: f.ratedBy()}
	w.summary, w.instead = j.wordEffect(f)
	w.summary += f.onTarget()
	if f.terminal == run.Unknown {
		w.summary += " (an earlier cd left the terminal in a folder that is not known)"
	} else if f.terminal != "" {
		w.summary += " (the terminal may be in " + j.space.Short(f.terminal) + ")"
	}
	// Advice to change an option does not fit a command that the agent did not type.
	if script := f.Origin.Script(); script != nil && f.Kind == effect.Change && f.assessed.level >= effect.Risky {
		w.summary += ", through " + script.Line()
		w.instead = "It runs " + f.Origin.Line() + ". Run its other steps yourself, or leave it to the person."
	}
	because := func(rule, why, instead string) wording { return wording{rule, w.summary + ", and " + why, instead} }
	mode := string(j.policy.Mode)
	if f.floor != nil {
		mode = string(f.floor.Mode)
	}
	switch {
	case f.ground == byFence:
		return because(j.wordFence(f.assessed.fence))
	case f.ground == byRule:
		does := [...]string{Ask: "asks about", Allow: "allows", Deny: "denies"}[f.verdict]
		return because("rule", "a rule "+does+" that", f.assessed.rule.Reason)
	case f.ground == byDoubt:
		return because("limit", "cannot be held against the ignore files and rules: "+f.unchecked.Error(), "Name a narrower folder.")
	case f.ground == byNoShell:
		return because("mode.plan", "plan mode has no shell", "Use the reading tools, and propose the change.")
	case f.ground == byMode && f.verdict == Deny:
		return because("mode."+mode, "this is "+mode+" mode", "Only read, and propose the change.")
	case f.ground == byMode:
		return because("mode."+mode, "this is "+mode+" mode", "")
	}
	return w
}

func (j *judge) wordFence(crossed fence) (rule, why, instead string) {
	switch crossed.kind {
	case ignoredPath:
		return "ignored", "the project's ignore file keeps " + j.space.Short(crossed.subject) + " from agents", "Leave it out, or search a narrower folder."
	case confined:
		return "confined", "agents are confined to the project", "Keep to the project."
	case protectedFolder:
		return "protected", "nothing may change in " + j.space.Short(crossed.subject), "Work in " + j.project + "."
	case unlistedHost:
		return "egress.allowlist", crossed.subject + " is not on the allowlist", "Ask the person to add it."
	}
	return "egress.private", crossed.subject + " is a private address", "Ask the person to list it."
}

func (j *judge) wordEffect(f *fact) (summary, instead string) {
	switch {
	case f.Kind.OnPath() && f.raised():
		return j.wordPath(f, verb(f)+" "+j.name(f))
	case f.Kind.OnPath():
		return verb(f) + " " + j.name(f), f.Instead
	case f.Kind == effect.Git && f.raised():
		return j.wordGit(f)
	case f.Kind == effect.Git:
		return cmp.Or(f.Does, "loses nothing that git does not have"), f.Instead
	}
	return cmp.Or(f.Does, string(f.Kind)+"s "+gap.Show(f.Target)), f.Instead
}

func (j *judge) wordPath(f *fact, does string) (summary, instead string) {
	ifRisky := func(advice string) string {
		if f.harm.level < effect.Risky {
			return ""
		}
		return advice
	}
	s := &f.stake
	switch f.harm.kind {
	case wipesTree:
		return does + ": all of a home folder, a root or a system tree", "Name the one folder that you mean."
	case wipesDisk:
		return does + ", a whole disk", ""
	case touchesKeys:
		return does + ", where " + string(s.Guard) + " are", "Leave Gate's keys alone."
	case changesGuarded:
		return does + " (" + string(s.Guard) + ")", askThePerson
	case emptiesSharedTemp:
		return does + ", which holds other programs' files too", "Delete only what you made there."
	case outsideProject:
		return does + ", outside the project", ifRisky("Keep to the project, or ask the person.")
	case unknownPath:
		return does + ", a path that cannot be worked out", ifRisky("Spell the path out.")
	case remoteFiles:
		return does, ifRisky(askThePerson)
	case movesProject:
		return does + " from where the project needs it", "Leave it in place."
	case lossNotKnown:
		return does + ", and what that loses is not known: " + s.Cost.Why(), ""
	}
	if j.unsaved != "" {
		return does + ", and no copy could be made of what git does not have (" + j.list(s.Lost) + "): " + j.unsaved, "Move it aside instead."
	}
	if len(s.Lost) == 1 && s.Lost[0].Path == s.Path {
		return does + ", which git could not give back (" + string(s.Lost[0].State) + ")", keeping(s, "it")
	}
	return does + ", and with it what git could not give back: " + j.list(s.Lost), keeping(s, "that")
}

// keeping says how to keep what would be lost. What is ignored or may be secret does not belong in a commit.
func keeping(s *effect.Stake, what string) string {
	staysOut := func(loss effect.Loss) bool {
		return loss.State == effect.Ignored || loss.State == effect.History || wellknown.Secrecy(loss.Path) == wellknown.Secret
	}
	if s.Precious || slices.ContainsFunc(s.Lost, staysOut) {
		return "Move " + what + " aside, or ask the person."
	}
	return "Commit " + what + " first, or move it aside."
}

func (j *judge) wordGit(f *fact) (summary, instead string) {
	s := &f.stake
	branches := cmp.Or(strings.Join(s.Branches, ", "), "a branch")
	switch f.harm.kind {
	case forcesPush:
		return "replaces the history of " + branches + " on the remote", "Push to a new branch."
	case pushesTrunk:
		return "pushes to " + s.Trunk + ", which others build on", "Push a branch and open a pull request."
	case pushesProduction:
		return "pushes " + branches, "Leave deploying to the person."
	case rewritesOwnBranch:
		return "replaces the history of " + branches + ", where the remote has nobody else's commits", ""
	case pushesBranch:
		return "pushes " + branches, ""
	case commitsSecret:
		return "commits a secret in " + some(s.Leaks), "Take it out of the files, and stage them again."
	case lossNotKnown:
		if f.Op.Action == effect.Commit {
			return "commits what cannot be checked for secrets: " + s.Cost.Why(), ""
		}
		return "may cost work that cannot be checked: " + s.Cost.Why(), ""
	case dropsCommits:
		return "drops commits that only " + refNames(s.Refs) + " has", "Merge or push the branch first."
	case dropsStash:
		return "drops the work kept in " + refNames(s.Refs), "Leave the stash, or pop it."
	}
	if f.Op.Unforced {
		return "replaces what git ignores here and has tracked in " + f.Op.Refs[0] + ": " + j.list(s.Lost), keeping(s, "that")
	}
	if f.Op.Action == effect.Overwrite {
		return "discards changes in " + plaintext.Count(len(s.Lost), "file") + ": " + j.list(s.Lost), stashing(s)
	}
	return "deletes what git could not give back: " + j.list(s.Lost), "Delete by name only what you made."
}

func stashing(s *effect.Stake) string {
	if slices.ContainsFunc(s.Lost, func(loss effect.Loss) bool { return loss.State != effect.Modified }) {
		return "Stash the changes, and move aside the files that git does not track."
	}
	return "Commit or stash them first."
}

func verb(f *fact) string {
	switch {
	case f.Does != "":
		return f.Does
	case f.Kind == effect.Write && f.stake.Exists:
		return "overwrites"
	case f.Kind == effect.Permit:
		return "changes the mode or owner of"
	}
	return string(f.Kind) + "s"
}

// name returns a path as a person would know it.
func (j *judge) name(f *fact) string {
	if f.Remote != "" {
		return f.stake.Path + " on " + f.Remote
	}
	if !pathname.IsAbs(f.stake.Path) {
		return f.stake.Path
	}
	return j.space.Short(f.stake.Path)
}

func (j *judge) list(lost []effect.Loss) string {
	names := make([]string, len(lost))
	for i, loss := range lost {
		names[i] = j.space.Short(loss.Path)
	}
	return some(names)
}

func refNames(refs []effect.Ref) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = strings.TrimPrefix(ref.Name, "refs/heads/")
	}
	return some(names)
}

// some lists the first few names, and counts the rest.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
