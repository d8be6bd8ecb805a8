package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/grammar"
	"agentgate/internal/catalog/target"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// No description lists every way of naming a target. Where one leaves room for
// doubt, a production name in the command's own words, or its wrappers', counts too.

// named returns production if the words name it, and else nil. own is what the description gave.
// With bare, an operand such as the task db:migrate:prod counts as well.
func (a *aim) named(own *effect.Target, bare bool) *effect.Target {
	if classOf(own) == effect.Disposable || a.is(target.Engine) || a.is(target.Compose) {
		return nil
	}
	key := wordsKey{own, bare}
	if _, known := a.byWords[key]; !known {
		if a.byWords == nil {
			a.byWords = map[wordsKey]*effect.Target{}
		}
		a.byWords[key] = a.searchWords(own, bare)
	}
	return a.byWords[key]
}

type wordsKey struct {
	own  *effect.Target
	bare bool
}

func (a *aim) searchWords(own *effect.Target, bare bool) *effect.Target {
	isSure := own != nil && own.ID != "" && !own.Partial
	isWhole := isSure && (a.is(target.Database) || a.is(target.Cluster)) // an account holds many environments
	for by := a; by != nil && by.in.place.remote == a.in.place.remote; by = by.outer {
		places := grammar.Parse(by.in.cmd.name, by.in.cmd.Args[1:]).Places(by.in.cmd.Vars)
		names := places.Files
		if !isWhole {
			names = append(names, places.Given...)
		}
		isLauncher := by == a && a.hasInner && a.spec() == nil
		if !by.in.knows(by.in.cmd.name) || by.is(target.Environment) || isLauncher { // in other programs, a letter may mean anything
			names = append(names, places.Short...)
		}
		if bare && !isSure && !a.is(target.Cluster) {
			names = append(names, places.Bare...)
		}
		if found := a.in.call.Targets.ProductionAmong(cmp.Or(own, &effect.Target{Kind: "target"}).Kind, names); found != nil {
			return found
		}
	}
	return nil
}

// namedFor is named for an effect of a program that has no description.
func (a *aim) namedFor(e *effect.Effect) *effect.Target {
	const elsewhere = "verb*|kill.*|http.*|mail.*|gh.*|*.publish|*.release|*.push|*.expose|*.forget|*.install"
	if e.Kind != effect.Change || e.Level == effect.Routine || entry.Like(elsewhere, e.Rule) || a.in.call.library.targetsOf(a.in.cmd.name) != nil {
		return nil
	}
	return a.named(nil, entry.Like("sql.*|mongo.*|redis.*|cloud.*|database.*|*.migrate", e.Rule))
}

// guessSent asks about a program that nothing describes, if it is sent to production and does not seem to only look.
func (a *aim) guessSent() {
	in := a.in
	if a.spoke || a.hasInner || in.knows(in.cmd.name) || builtin(in.cmd.name) != nil {
		return
	}
	name := grammar.Parse(in.cmd.name, in.cmd.Args[1:]).ActsOnProduction(in.cmd.Vars, in.call.Targets)
	if t := in.call.Targets.ProductionAmong("target", []string{gap.Show(name)}); t != nil {
		a.risk(t, "target.change", "runs "+in.cmd.name+", which may change things")
	}
}

// sends records a request that may change something. To production that is risky, unless it is how the service is searched.
func (in *invocation) sends(r request, method, host string) {
	e := effect.Effect{Kind: effect.Change, Target: in.cmd.name, Level: effect.Notable, Rule: "http.send", Does: "sends a " + method + " request to " + host}
	address, _, _ := strings.Cut(strings.ToLower(r.url), "?")
	asks := slices.ContainsFunc(strings.Split(address, "/")[1:], func(part string) bool {
		return entry.Like("*search|_count|_mget|_analyze|_explain|_sql|query*|*graphql|login|token|*validate|health*|ping", part)
	})
	body := strings.ToLower(strings.TrimSpace(r.body))
	onlyAsks := method == "POST" && (asks || entry.Like("select *|show *", body)) && !entry.Like("*mutation*|*insert *|*update *|*alter *", body)
	if !onlyAsks {
		names := []string{host, strings.Trim(gap.Show(host), "${}")}
		if in.place.aim != nil && gap.In(r.url) {
			url, _ := in.place.aim.resolve(r.url)
			names = append(names, hostOf(url))
		}
		e.Lands = in.call.Targets.ProductionAmong("host", slices.DeleteFunc(names, gap.In))
	}
	in.emit(e)
}
