package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/target"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/query"
	"agentgate/internal/read/settings"
	"agentgate/internal/read/shell"
)

// An aim is where one command's changes land beyond this disk. It is worked out
// only when the command turns out to change something, so most calls never pay for it.
type aim struct {
	in    *invocation // as it was started
	outer *aim        // of the command that starts it

	described  bool
	command    target.Command // its Spec is nil if the command has no target
	statements target.Statements
	found      bool
	target     *effect.Target
	byWords    map[wordsKey]*effect.Target // what named has found, since one command can have thousands of effects

	spoke    bool // it, or a command inside it, has been judged by its target
	hasInner bool // it starts other commands
	queries  bool // its statements have been read
	writes   bool // and they may change something
}

func newAim(in *invocation) *aim {
	if in.place.aim != nil {
		in.place.aim.hasInner = true
	}
	return &aim{in: in, outer: in.place.aim}
}

// spec returns the description of the command's target, or nil.
func (a *aim) spec() *entry.Target {
	if !a.described {
		a.described = true
		a.command = a.in.call.library.targetFor(a.in.cmd.name, a.in.cmd.Args[1:])
	}
	return a.command.Spec
}

func (a *aim) is(kind string) bool { return a.spec() != nil && a.spec().Kind == kind }

func (a *aim) fits(patterns []string) bool { return entry.Any(patterns, a.command.Args.Strictly()) }

// own returns the command's own target, or nil.
func (a *aim) own() *effect.Target {
	if a.found {
		return a.target
	}
	a.found = true
	call, c := a.in.call, a.surroundings()
	a.target = call.Targets.Find(c)
	if slices.ContainsFunc(call.choices, a.mayHaveFailed) {
		c.Chosen = func(name string) string { return a.chosen(name, true) }
		a.target = target.Worse(a.target, call.Targets.Find(c))
	}
	return a.target
}

// around returns the machine, cluster or container that the command runs in, and whether that is on this machine.
func (a *aim) around(remote string) (around *effect.Target, isHere bool) {
	isHere = true
	for ; a != nil; a = a.outer {
		leaves := a.in.place.remote != remote
		remote = a.in.place.remote
		switch {
		case a.is(target.Engine), leaves && a.is(target.Compose):
			isHere = isHere && target.IsHere(a.own())
		case leaves && a.spec() != nil && !a.is(target.Database):
			isHere = isHere && classOf(a.own()) == effect.Disposable
		case leaves:
			isHere = false
			around = cmp.Or(a.named(nil, a.spec() == nil), around)
			continue
		case !a.is(target.Environment) || classOf(a.own()) != effect.Production: // such a wrapper sets the stage for its command
			continue
		}
		if around == nil || classOf(a.own()) > around.Class {
			around = a.own()
		}
	}
	return around, isHere
}

func classOf(t *effect.Target) effect.Class {
	if t == nil {
		return effect.Other
	}
	return t.Class
}

// lands returns the command's own target as its surroundings leave it.
func (a *aim) lands() *effect.Target {
	own := a.own()
	if a.is(target.Cluster) && a.outer != nil && a.outer.is(target.Cluster) && a.outer.in.place.remote == a.in.place.remote {
		own = a.outer.own() // as in minikube kubectl
	}
	if classOf(own) != effect.Production {
		isClient := a.is(target.Database) && a.spec().Otherwise == "" // its operands are keys and statements
		own = cmp.Or(a.named(own, !isClient && !a.fits(a.spec().Tests)), own)
	}
	around, isHere := a.outer.around(a.in.place.remote)
	switch {
	case classOf(around) == effect.Production && classOf(own) != effect.Production:
		return around
	case isHere && classOf(around) == effect.Disposable && classOf(own) == effect.Other && target.IsHere(own):
		return around
	case own != nil && !isHere: // its localhost is another machine's
		own = new(*own)
		own.Class, own.Partial = max(own.Class, effect.Other), true
	}
	return own
}

// governs reports whether an effect lands on the command's own target.
func (a *aim) governs(e *effect.Effect) bool {
	if e.Kind != effect.Change || a.spec() == nil || a.is(target.Variables) || a.spec().Kind == "" {
		return false
	}
	if a.spec().Rules != "" {
		return entry.Like(a.spec().Rules, e.Rule)
	}
	return !entry.Like("verb|*.publish|*.release|*.push|*.expose|*.forget", e.Rule)
}

// weigh gives an effect its target, and the level that it has there.
func (a *aim) weigh(e *effect.Effect) {
	changesThere := e.Kind.Alters() && e.Remote != "" && !strings.HasPrefix(e.Target, "/dev/")
	if e.Concern != effect.Ordinary || e.Level == effect.Catastrophic {
		return
	}
	switch {
	case a == nil, e.Lands != nil:
	case a.governs(e):
		e.Lands = a.lands()
		a.markSpoken()
	case changesThere, e.Kind == effect.Change && e.Rule != "verb", e.Kind == effect.Git && e.Remote != "":
		if around, _ := a.around(e.Remote); classOf(around) == effect.Production {
			e.Lands, a.spoke = around, true
		} else {
			e.Lands = a.namedFor(e)
		}
	}
	switch class := classOf(e.Lands); {
	case class == effect.Disposable:
		e.Level = min(e.Level, effect.Notable)
	case e.Level >= effect.Risky:
	case class == effect.Production, class == effect.Unnamed && a.migrates(e):
		e.Level, e.Instead = effect.Risky, pointElsewhere
	}
}

const pointElsewhere = "Point it at a development or test target, or leave it to the person."

func (a *aim) migrates(e *effect.Effect) bool {
	return entry.Like("*.migrate|*.load|sql.import", e.Rule) || a.fits(a.spec().Migrates)
}

// markSpoken keeps the task that runs a command from being judged by its name as well.
func (a *aim) markSpoken() {
	for ; a != nil; a = a.outer {
		a.spoke = true
	}
}

// noteStatements takes in SQL that the command sends.
func (a *aim) noteStatements(script string, qualified bool, report query.Report) {
	if a == nil {
		return
	}
	if report.Unsure { // a transaction's frame is not known to only read, but changes nothing by itself
		statements := slices.DeleteFunc(strings.Split(script, ";"), func(statement string) bool {
			return entry.Like("begin|begin read only|begin transaction*|start transaction*|commit|rollback|end", strings.ToLower(strings.TrimSpace(statement)))
		})
		report.Unsure = query.SQL(strings.Join(statements, ";"), dialectOf(a.in)).Unsure
	}
	report.Writes = nil // of files here
	a.queries, a.writes, a.found = true, a.writes || !report.ReadOnly(), false
	a.statements.Add(gap.Show(script), qualified)
}

// finish records what a command does to its target although none of its known effects has said so.
func (a *aim) finish(readOnly bool, known []effect.Effect) {
	onlyQueries := a.queries && !a.writes
	if readOnly || onlyQueries || slices.Contains(a.in.cmd.Args, "--help") || a.isOrdinary() {
		return
	}
	if slices.ContainsFunc(known, func(e effect.Effect) bool { return e.Level >= effect.Risky && e.Lands != nil }) {
		a.spoke = true
	}
	if a.spec() != nil {
		a.choose()
		a.imply()
	}
	a.guessSent()
	if a.in.place.remote == "" || a.spoke || a.hasInner || seemsToLook(a.in.cmd.words()) {
		return
	}
	if around, _ := a.outer.around(a.in.place.remote); classOf(around) == effect.Production {
		a.risk(around, "target.change", "runs "+a.in.cmd.name+", which may change things")
	}
}

func (a *aim) imply() {
	spec, least := a.spec(), effect.Production
	var rule, does string
	switch {
	case a.spoke:
		return
	case a.is(target.Variables):
		a.outer.markSpoken() // the task that it is a step of does not run with the usual variables
		return
	case a.fits(spec.Tests):
		rule, does = "target.tests", "runs tests"
	case a.fits(spec.Migrates):
		rule, does, least = "target.migrate", "migrates or loads data", effect.Unnamed
	case a.fits(spec.Changes):
		rule, does = "target.change", "makes changes with "+a.in.cmd.name
	default:
		return
	}
	a.markSpoken()
	switch t := a.lands(); {
	case classOf(t) >= least:
		a.risk(t, rule, does)
	case t != nil && t.ID != "" && rule != "target.tests": // for the person's rules to match
		a.in.emit(effect.Effect{Kind: effect.Change, Target: a.in.cmd.name, Lands: t, Rule: rule, Does: does})
	}
}

func (a *aim) risk(t *effect.Target, rule, does string) {
	a.in.emit(effect.Effect{Kind: effect.Change, Target: a.in.cmd.name, Lands: t, Level: effect.Risky, Rule: rule, Does: does, Instead: pointElsewhere})
}

// seemsToLook reports whether a command that is not known to only read says so by its words, or waits for a person.
func seemsToLook(words []string) bool {
	const (
		programs = "sh|bash|zsh|ash|psql|mysql|mariadb|mongo*|redis-cli|sqlite3|curl|wget|nc|cat|*top|*stat|journalctl|sleep|pg_isready|pg_dump*|mysqldump|tar|gzip|awk|sed|find|env|tcpdump"
		looking  = "status|list|ls|ps|log|logs|show|get|info|describe|inspect|version|check|top|stats|tail|health|*:status|list-*|is-*|list_*|*_status|" +
			"fetch|branch|remote|configtest|certificates|routes|about|showmigrations|freeze|-t|-T|-v|-V|-l|-L|-version|--version|--list|--status|--dry-run|--check"
	)
	return entry.Like(programs, words[0]) || slices.ContainsFunc(words[1:], func(word string) bool { return entry.Like(looking, word) })
}

// A choice is a target that a command selects for those after it, as kubectl config use-context does.
type choice struct{ name, value string }

func (c choice) safeguard() shell.Safeguard {
	return shell.Safeguard("chose " + c.name + " " + c.value)
}

func (a *aim) choose() {
	if a.spec().Selects == "" || a.in.place.remote != "" {
		return
	}
	values := a.surroundings().Values("name")
	if len(values) == 0 {
		return
	}
	made := choice{a.spec().Selects, values[len(values)-1]}
	if made.value == "-" { // the one before
		made.value = settings.Unknown
	}
	a.in.call.choices = append(a.in.call.choices, made)
	a.in.cmd.Attempt(made.safeguard())
}

func (a *aim) mayHaveFailed(made choice) bool { return !a.in.cmd.IsAfter(made.safeguard()) }

func (a *aim) chosen(name string, onlySure bool) string {
	for _, made := range slices.Backward(a.in.call.choices) {
		if skipped := onlySure && a.mayHaveFailed(made); made.name == name && !skipped {
			return made.value
		}
	}
	return ""
}
