package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
	"agentgate/redact"
)

// decision puts what was decided into words.
func (j *judge) decision() Decision {
	d := Decision{Verdict: combine(j.facts), Project: j.project, Findings: make([]Finding, len(j.facts))}
	if j.analysis != nil {
		d.Scripts = j.analysis.Scripts
	}
	secrets := j.learnSecrets(d.Verdict != Pass)
	d.secrets = secrets
	var grounds []worded
	worst, commands := effect.Routine, map[*string]string{}
	for i := range j.facts {
		f := worded{&j.facts[i], j.word(&j.facts[i])}
		d.Findings[i], worst = j.finding(f, commands, secrets), max(worst, f.assessed.level)
		if f.verdict == d.Verdict && d.Verdict != Pass {
			grounds = append(grounds, f)
		}
	}
	slices.SortStableFunc(grounds, func(a, b worded) int { return cmp.Compare(b.weight(), a.weight()) })
	if d.Level = worst.String(); len(grounds) > 0 {
		d.Rule, d.Reason = grounds[0].rule, reason(secrets, d.Verdict, grounds)
		if grounds[0].ground != byRule { // a rule's reason is the person's own note
			d.Advice = plain(secrets, grounds[0].instead)
		}
	}
	if t := j.weightiestTarget(); t != nil {
		d.Target, d.TargetClass = plain(secrets, t.ID), t.Class.String()
	}
	if d.Verdict == Ask {
		d.Grants, d.Pushes = j.grants(secrets), j.pushes()
		d.NeedsOther = slices.ContainsFunc(grounds, func(f worded) bool { return f.needsOther() })
	}
	return d
}

// A worded is a decided fact with its words.
type worded struct {
	*fact
	wording
}

// weight puts first what needs another person, then the worst, and what a program does before the fact that it runs.
func (f *fact) weight() int {
	if f.needsOther() {
		return 100 + f.weightOfHarm()
	}
	return f.weightOfHarm()
}

func (f *fact) weightOfHarm() int {
	if f.Kind == effect.Run {
		return 2 * int(f.assessed.level)
	}
	return 2*int(f.assessed.level) + 1
}

// reason says what the call would do and, to the agent, what to do instead.
func reason(secrets *redact.Redactor, verdict Verdict, grounds []worded) string {
	const shown = 3
	var summaries []string
	for _, f := range grounds {
		if summary := f.summary; len(summaries) <= shown && !slices.Contains(summaries, summary) && (f.Kind != effect.Run || len(summaries) == 0) {
			summaries = append(summaries, summary)
		}
	}
	for i, summary := range summaries {
		summaries[i] = plain(secrets, summary)
	}
	if len(summaries) > shown {
		summaries[shown] = "and more"
	}
	opening := "Gate: this call "
	if verdict == Deny {
		opening = "Gate refused this call: it "
	}
	sentence := opening + strings.Join(summaries, "; ")
	if !strings.HasSuffix(sentence, "?") { // as a suggestion for a misspelt setting does
		sentence += "."
	}
	return strings.TrimSpace(sentence + " " + plain(secrets, grounds[0].instead))
}

// plain makes text safe to show, and short enough to read.
func plain(secrets *redact.Redactor, text string) string {
	const limit = 600
	if text = secrets.String(gap.Show(text)); len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return redact.Visible(text)
}

func (j *judge) finding(f worded, commands map[*string]string, secrets *redact.Redactor) Finding {
	found := Finding{
		Verdict: f.verdict, Level: f.assessed.level.String(), Effect: string(f.Kind), Target: gap.Show(f.Target), Zone: string(f.stake.Zone),
		Rule: f.rule, Summary: plain(secrets, f.summary), Instead: f.instead, Start: f.Origin.Start, End: f.Origin.End,
		OnlyReads: f.assessed.onlyReads, Unmeasured: f.losesUnlisted(), alwaysAsked: f.assessed.alwaysAsked() || f.assessed.unchecked || f.floor != nil, harmless: f.harmless,
	}
	if args := f.Origin.Args; len(args) > 0 {
		if commands[&args[0]] == "" { // one command can have an effect for each of its words
			commands[&args[0]] = f.Origin.Line()
		}
		found.Command = commands[&args[0]]
	}
	if id := f.targetID(); id != "" {
		found.LandsOn = plain(secrets, id)
	}
	if f.Kind.OnPath() {
		found.Target = f.stake.Path
	}
	if f.Kind == effect.Git && f.Remote == "" && f.Op.RemovesPaths() {
		found.Removed = f.Op.Paths
	}
	found.addLosses(f.stake)
	if s := f.stake; found.Files == nil && s.Exists && f.Remote == "" && j.destroysUnmeasured(f.fact) {
		found.Files = []string{s.Path}
	}
	found.disguised = f.verdict == Ask && isDisguised(&f.Origin)
	if f.verdict == Ask && !found.alwaysAsked && f.ground != byRule {
		found.Exception = j.exception(f.fact, secrets)
	}
	return found
}

func (f *Finding) addLosses(s effect.Stake) {
	for _, loss := range slices.Concat(s.Lost, s.Unsure) {
		f.Files = append(f.Files, loss.Path)
	}
	for _, loss := range s.Minor {
		if loss.State == effect.Modified {
			f.Reverted = append(f.Reverted, loss.Path)
		} else {
			f.Cleaned = append(f.Cleaned, loss.Path)
		}
	}
	for _, ref := range s.Refs {
		f.Refs = append(f.Refs, Ref(ref))
	}
}

// losesUnlisted reports whether the effect may destroy files or refs on this machine that Gate cannot list.
func (f *fact) losesUnlisted() bool {
	destroys := f.Kind == effect.Delete || f.Kind == effect.Write || f.Kind == effect.Move || f.discardsInGit()
	unseen := f.stake.Zone == effect.Unknown || f.stake.Cost.Result == effect.NotKnown
	return destroys && unseen && f.Remote == ""
}

// destroysUnmeasured reports whether the effect replaces or deletes something that git was not asked about.
func (j *judge) destroysUnmeasured(f *fact) bool {
	switch s := f.stake; s.Zone {
	case effect.Project:
		return f.Kind == effect.Write && !s.IsDir && !s.Precious && !wellknown.AlwaysRebuilt(j.space.Short(s.Path))
	case effect.Home, effect.System:
		return f.Kind == effect.Delete && (f.Tree || !s.IsDir) || f.Kind == effect.Write || f.Kind == effect.Edit && !f.Bare && !s.IsDir
	}
	return false
}

// exception returns the narrowest rule that would allow the effect, as the config spells it.
func (j *judge) exception(f *fact, secrets *redact.Redactor) string {
	fields := []string{`verdict = "allow"`}
	field := func(name, value string) { fields = append(fields, name+" = "+strconv.Quote(value)) }
	finish := func() string {
		if j.project != "" {
			field("project", j.space.Short(j.project))
		}
		return "{ " + strings.Join(fields, ", ") + " }"
	}
	command := j.narrowestPattern(&f.Origin, secrets)
	switch local := f.Remote == "" && pathname.IsAbs(f.stake.Path); {
	case local && (f.Kind.OnPath() || f.Kind == effect.Reveal):
		field("effect", string(f.Kind))
		field("path", withStars(secrets, j.space.Short(f.stake.Path)))
		return finish()
	case command != "":
		field("command", command)
	default:
		field("tool", cmp.Or(j.call.Tool, string(f.action.Kind)))
	}
	if f.ground != byMode {
		field("rule", f.ratedBy())
	}
	if id := f.sureTargetID(); id != "" && plain(secrets, id) == id {
		field("target", id)
	}
	if f.Kind == effect.Git && f.Op.Action == effect.Push {
		if len(f.stake.Branches) == 0 || f.stake.Cost.Result == effect.NotKnown {
			return "" // any rule would cover every branch
		}
		field("branch", strings.Join(f.stake.Branches, "|"))
	}
	return finish()
}

// narrowestPattern returns a pattern that covers a command as it is run, with its variables or its wrapper.
func (j *judge) narrowestPattern(origin *effect.Origin, secrets *redact.Redactor) string {
	for origin.Via != nil && isRedirected(origin) {
		origin = origin.Via
	}
	if len(origin.Args) == 0 {
		return ""
	}
	words := variables(origin, wellknown.Steers)
	for i, set := range words {
		if name, value, _ := strings.Cut(set, "="); gap.In(value) || strings.ContainsAny(value, " \t\n|") || secrets.String(set) != set {
			words[i] = name + "=*"
		}
	}
	slices.Sort(words)
	return strings.Join(append(slices.Compact(words), withStars(secrets, j.analysis.Pattern(origin.Typed()))), " ")
}
