package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/pathname"
	"agentgate/redact"
)

// maxGrants is how many grants one question may offer in words that a person can take in.
const maxGrants = 3

// A Grant is what a remembered yes would cover: one of Gate's rules and its concrete target.
type Grant struct {
	Rule   string `json:"rule"`
	Target string `json:"target"`
	Words  string `json:"words"` // such as "plain pushes to origin/main"
	// IfSaved says that it covers a loss of local work only when Gate has just saved all of it.
	IfSaved bool `json:"if_saved,omitempty"`
}

// exactRule is the rule of a grant for one exact call, whose target is that call's digest.
const exactRule = "exact"

// grants returns what would have to be granted for the call to need no
// question. It is nil for a call that is always asked about.
func (j *judge) grants(secrets *redact.Redactor) (grants []Grant) {
	exact := false
	for i := range j.facts {
		f := &j.facts[i]
		if f.verdict != Ask {
			continue
		}
		if f.assessed.alwaysAsked() || f.floor != nil {
			return nil
		}
		if exact {
			continue
		}
		grant, known := j.grantFor(f, secrets)
		if known && !slices.Contains(grants, grant) {
			grants = append(grants, grant)
		}
		exact = !known || len(grants) > maxGrants
	}
	if exact {
		return []Grant{j.exactGrant(secrets)}
	}
	return grants
}

// grantFor returns the grant for one risk, if its target is known for sure.
func (j *judge) grantFor(f *fact, secrets *redact.Redactor) (Grant, bool) {
	if f.ground == byLevel && f.Kind == effect.Change && f.Lands != nil {
		return f.targetGrant(secrets)
	}
	if f.ground != byLevel || f.Remote != "" || isDisguised(&f.Origin) {
		return Grant{}, false
	}
	if f.Level >= effect.Risky { // the catalogue's own risk, whatever the stakes add
		return Grant{}, false
	}
	var grant Grant
	var sure bool
	switch f.harm.kind {
	case pushesTrunk, pushesProduction:
		grant, sure = j.pushGrant(f, "plain pushes to ")
	case forcesPush:
		grant, sure = j.pushGrant(f, "force pushes to ")
	case outsideProject, changesGuarded:
		grant, sure = j.pathGrant(f)
	case losesWork, dropsCommits, dropsStash:
		grant = Grant{Rule: "unsaved-work", Target: "project", Words: "discarding local work that Gate has just saved", IfSaved: true}
		sure = f.stake.Zone == effect.Project
	}
	// A target that must be hidden or cut cannot be named in the words.
	return grant, sure && plain(secrets, grant.Words) == grant.Words
}

func (j *judge) pushGrant(f *fact, words string) (Grant, bool) {
	s := &f.stake
	target := s.PushRemote + "/" + strings.Join(s.Branches, " and "+s.PushRemote+"/")
	// With a setting or a folder of its own, git may push elsewhere under the same name.
	reconfigured := len(f.Origin.Args) < 2 || f.Origin.Args[1] != "push" ||
		slices.ContainsFunc(f.Origin.Args, func(arg string) bool { return strings.HasPrefix(arg, "--re") || strings.HasPrefix(arg, "--ex") }) // --repo, --receive-pack, --exec
	sure := s.PushRemote != "" && len(s.Branches) > 0 && !strings.ContainsAny(target, "*…") && !gap.In(target) &&
		len(s.Leaks) == 0 && s.Cost.Result != effect.NotKnown
	target += f.onTarget()
	return Grant{Rule: f.harm.rule, Target: target, Words: words + target}, sure && !reconfigured && j.isProjectsRepository(s.Path)
}

func (j *judge) isProjectsRepository(dir string) bool {
	return pathname.IsAbs(dir) && git.Repository(dir) == git.Repository(j.project)
}

func (j *judge) pathGrant(f *fact) (Grant, bool) {
	s := &f.stake
	verb := "changing"
	switch {
	case f.Kind == effect.Delete || f.Kind == effect.Move || f.Wipes:
		verb = "deleting or moving"
	case f.Kind == effect.Permit:
		verb = "changing the mode or owner of"
	}
	what := j.space.Short(s.Path)
	if f.Tree {
		what += " and all below it"
	}
	sure := pathname.IsAbs(s.Path) && !gap.In(s.Path) && !pathname.IsPattern(s.Path)
	return Grant{Rule: f.harm.rule, Target: verb + " " + what, Words: verb + " " + what}, sure
}

// exactGrant covers the call as it is written, where it runs, and the scripts that it runs as they are now.
func (j *judge) exactGrant(secrets *redact.Redactor) Grant {
	const shown = 100
	sum := sha256.New()
	var lines []string
	for _, a := range j.call.Actions {
		fmt.Fprintf(sum, "%q", []string{string(a.Kind), j.call.Dir, a.Dir, a.Subject(), a.Content})
		lines = append(lines, a.String())
	}
	for _, f := range j.facts { // the same words can land elsewhere, as after a change of folder or of a cluster's context
		if f.verdict == Ask {
			fmt.Fprintf(sum, "%q", []string{f.ratedBy(), f.Origin.Dir, f.Target, f.targetID(), f.stake.Path, f.stake.PushRemote, strings.Join(f.stake.Branches, " ")})
		}
	}
	words := "exactly this call"
	if text := plain(secrets, strings.Join(lines, "; ")); text != "" && len(text) <= shown && !strings.Contains(text, "\n") {
		words = "exactly `" + text + "`"
	}
	if j.analysis != nil {
		for _, script := range j.analysis.Scripts {
			text, _ := j.space.ReadFile(script)
			fmt.Fprintf(sum, "%q%q", script, text)
		}
	}
	return Grant{Rule: exactRule, Target: hex.EncodeToString(sum.Sum(nil)), Words: words}
}

// Granted returns the decision on a call whose every risk the person has granted.
// It is an allow only if the grants cover the whole call, and else no opinion.
func (d Decision) Granted() Decision {
	exact := len(d.Grants) == 1 && d.Grants[0].Rule == exactRule
	if d.Verdict = Allow; !exact && !risksCoverAll(d.Findings) {
		d.Verdict = Pass
	}
	d.By, d.Reason = "grant", "Gate: the person has allowed "+d.GrantWords()+"."
	return d
}

// GrantWords says in one phrase what a remembered yes to the call would cover.
func (d Decision) GrantWords() string {
	words := make([]string, len(d.Grants))
	for i, grant := range d.Grants {
		words[i] = grant.Words
	}
	return strings.Join(words, ", and ")
}

// RisksOnlyLocalWork reports whether all that the call risks is work in the project which a snapshot can hold.
func (d Decision) RisksOnlyLocalWork() bool {
	return len(d.Grants) == 1 && d.Grants[0].IfSaved
}

// A Push is what a call would publish from one repository.
type Push struct {
	Dir     string
	Sources []string // revisions, or refs with a star
	// Prepared says that other git commands of the call come with it, and may make what it pushes.
	Prepared bool
}

func (j *judge) pushes() (pushes []Push) {
	changing := 0 // the git commands that do more than read, pushes among them
	for i := range j.facts {
		switch f := &j.facts[i]; {
		case f.Remote != "":
		case f.Kind == effect.Git && f.Op.Action == effect.Push:
			pushes = append(pushes, Push{Dir: f.stake.Path, Sources: f.stake.Pushed})
		case f.Kind == effect.Run && f.Target == "git" && !f.ReadOnly:
			changing++
		}
	}
	for i := range pushes {
		pushes[i].Prepared = changing > len(pushes)
	}
	return pushes
}
