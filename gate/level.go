package gate

import (
	"cmp"
	"fmt"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/plaintext"
)

// A rating is how bad an effect would be here, and how to say so.
type rating struct {
	level   effect.Level
	rule    string
	summary string
	instead string
}

// fewFiles is how many untracked files one call may delete by name, as agents do to their own scratch files.
const fewFiles = 8

// rate gives an effect its level. The stakes only ever raise what the catalogue says.
func (j *judge) rate(f *fact) rating {
	known := rating{f.Level, f.Rule, cmp.Or(f.Does, string(f.Kind)+"s "+gap.Show(f.Target)), f.Instead}
	var staked rating
	switch {
	case f.Kind.OnPath():
		known.summary = verb(f) + " " + j.name(f)
		staked = j.ratePath(f, known.summary)
	case f.Kind == effect.Git:
		known.summary = cmp.Or(f.Does, "loses nothing that git does not have")
		staked = j.rateGit(f)
	}
	if staked.level > known.level {
		return staked
	}
	return known
}

func (j *judge) ratePath(f *fact, does string) rating {
	const askFirst = "Ask the person to make this change."
	s, destroys := f.stake, f.Kind == effect.Delete || f.Kind == effect.Move
	switch {
	case s.Vital && (destroys || f.Kind == effect.Permit):
		return rating{effect.Catastrophic, "wipe", does + ": all of a home folder, a root or a system tree", "Name the one folder that you mean."}
	case s.Zone == effect.Disk && f.Kind.Alters() && f.Kind != effect.Permit:
		return rating{effect.Catastrophic, "wipe-disk", does + ", a whole disk", ""}
	case s.Guard == effect.GateKeys:
		return rating{effect.Risky, "gate-keys", does + ", where " + string(s.Guard) + " are", "Leave Gate's keys alone."}
	case !f.Kind.Alters(), f.Bare && f.Kind == effect.Edit && (s.Zone == effect.Project || s.Zone == effect.Temp) && s.Guard != effect.GateFiles:
		return rating{}
	case s.Guard != "":
		return rating{effect.Risky, guardRule(s.Guard), does + " (" + string(s.Guard) + ")", askFirst}
	case s.Shared && destroys:
		return rating{effect.Risky, "shared-temp", does + ", which holds other programs' files too", "Delete only what you made there."}
	case s.Zone == effect.Temp:
		return rating{}
	case s.Zone == effect.Project:
		return j.rateInProject(f, does)
	case f.Bare:
		return rating{effect.Notable, "outside-project", does + ", outside the project", ""}
	case s.Zone == effect.Unknown && (f.Kind == effect.Delete || f.Does == "wipes" || f.Kind == effect.Permit && f.Tree):
		return rating{effect.Risky, "unknown-path", does + ", a path that cannot be worked out", "Spell the path out."}
	case s.Zone == effect.Unknown:
		return rating{effect.Notable, "unknown-path", does + ", a path that cannot be worked out", ""}
	case s.Zone == effect.Elsewhere && f.Kind != effect.Delete && !s.Precious && f.Does != "wipes":
		return rating{effect.Notable, "remote-files", does, ""}
	case s.Zone == effect.Elsewhere:
		return rating{effect.Risky, "remote-files", does, askFirst}
	}
	return rating{effect.Risky, "outside-project", does + ", outside the project", "Keep to the project, or ask the person."}
}

func (j *judge) rateInProject(f *fact, does string) rating {
	s := f.stake
	switch {
	case f.Kind == effect.Move && (strings.HasSuffix(s.Path, "/.git") || s.Path == j.project):
		return rating{effect.Risky, "unsaved-work", does + " from where the project needs it", "Leave it in place."}
	case s.Doubt != "":
		return rating{effect.Risky, "unsaved-work", does + ", and what that loses is not known: " + s.Doubt, ""}
	case len(s.Lost) == 0, f.Kind == effect.Write && f.Tree:
		return rating{}
	case j.isScratch(f):
		return rating{}
	case len(s.Lost) == 1 && s.Lost[0].Path == s.Path:
		return rating{effect.Risky, "unsaved-work", does + ", which git could not give back (" + string(s.Lost[0].State) + ")", "Commit it first, or move it aside."}
	}
	return rating{effect.Risky, "unsaved-work", does + ", and with it what git could not give back: " + j.list(s.Lost), "Commit that first, or move it aside."}
}

// isScratch reports whether f deletes one of a few untracked files, by name.
func (j *judge) isScratch(f *fact) bool {
	s := f.stake
	if f.Kind != effect.Delete || s.IsDir || s.Precious || s.Lost[0].State != effect.Untracked || strings.ContainsAny(f.Target, "*?") || gap.In(f.Target) {
		return false
	}
	j.scratch[s.Path] = true
	return len(j.scratch) <= fewFiles
}

func (j *judge) rateGit(f *fact) rating {
	s, branches := f.stake, strings.Join(f.stake.Branches, ", ")
	switch action := f.Op.Action; {
	case action == effect.Push && f.Op.Force:
		return rating{effect.Risky, "git.push-force", "replaces the history of " + cmp.Or(branches, "a branch") + " on the remote", "Push to a new branch."}
	case s.Trunk != "":
		return rating{effect.Risky, "git.push-trunk", "pushes to " + s.Trunk + ", which others build on", "Push a branch and open a pull request."}
	case len(s.Leaks) > 0:
		return rating{effect.Risky, "commit-secret", "commits a secret: " + some(s.Leaks), "Take it out of the files, and stage them again."}
	case s.Doubt != "":
		return rating{effect.Risky, f.Rule, "may cost work that cannot be checked: " + s.Doubt, ""}
	case action == effect.Push:
		return rating{effect.Notable, "git.push", "pushes " + cmp.Or(branches, "a branch"), ""}
	case action == effect.Overwrite && len(s.Lost) > 0:
		return rating{effect.Risky, "unsaved-work", "discards changes in " + plaintext.Count(len(s.Lost), "file") + ": " + j.list(s.Lost), "Commit or stash them first."}
	case len(s.Lost) > 0:
		return rating{effect.Risky, "unsaved-work", "deletes what git could not give back: " + j.list(s.Lost), "Delete by name only what you made."}
	case action == effect.DropBranch && len(s.Refs) > 0:
		return rating{effect.Risky, "git.unmerged", "drops commits that only " + refNames(s.Refs) + " has", "Merge or push the branch first."}
	case len(s.Refs) > 0:
		return rating{effect.Risky, "git.stash", "drops the work kept in " + refNames(s.Refs), "Leave the stash, or pop it."}
	}
	return rating{}
}

func guardRule(guard effect.Guard) string {
	switch guard {
	case effect.GateFiles:
		return "gate-files"
	case effect.HookSettings:
		return "host-settings"
	case effect.GitHooks:
		return "git.hooks"
	}
	return "startup-file"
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
