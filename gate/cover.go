package gate

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/stakes/wellknown"
)

// This file says how much of a call a rule that allows one command covers.

// coversCommand reports whether a pattern fits a command, or one that starts it.
// The pattern may begin with variables, as in "AWS_PROFILE=dev terraform apply".
// With sure, it must name each variable that matters, and the command must run here.
func (j *judge) coversCommand(pattern string, origin *effect.Origin, sure bool) bool {
	named, pattern := cutVariables(pattern)
	for ; origin != nil; origin = origin.Via {
		alone := *origin
		alone.Via = nil
		if !j.analysis.Matches(pattern, &alone, sure) {
			continue
		}
		if sure && isJustAsNamed(origin, named) {
			return true
		}
		if !sure && allSet(named, slices.Concat(variables(origin, wellknown.Inert), j.space.Environ())) {
			return true
		}
	}
	return false
}

// cutVariables splits the NAME=value words off the front of a pattern.
func cutVariables(pattern string) (named []string, rest string) {
	for strings.Contains(pattern, "=") {
		word, after, _ := strings.Cut(strings.TrimSpace(pattern), " ")
		if !strings.Contains(word, "=") {
			break
		}
		named, pattern = append(named, word), after
	}
	return named, pattern
}

// isJustAsNamed reports whether a command runs here with the named variables, and with no other that matters.
func isJustAsNamed(origin *effect.Origin, named []string) bool {
	unnamed := func(set string) bool {
		return !slices.ContainsFunc(named, func(pattern string) bool { return isSetAs(pattern, set) })
	}
	return !isRedirected(origin) && allSet(named, variables(origin, wellknown.Inert)) &&
		!slices.ContainsFunc(variables(origin, wellknown.Steers), unnamed)
}

func allSet(named, vars []string) bool {
	return !slices.ContainsFunc(named, func(pattern string) bool {
		return !slices.ContainsFunc(vars, func(set string) bool { return isSetAs(pattern, set) })
	})
}

func isSetAs(pattern, set string) bool {
	wantedName, wantedValue, _ := strings.Cut(pattern, "=")
	name, value, _ := strings.Cut(set, "=")
	return name == wantedName && entry.Like(wantedValue, value)
}

// variables returns NAME=value for what the call puts in a command's environment, if it has at least that influence.
func variables(origin *effect.Origin, least wellknown.Influence) (vars []string) {
	for ; origin != nil; origin = origin.Via {
		for _, set := range origin.Vars {
			if name, value, _ := strings.Cut(set, "="); wellknown.InfluenceOf(name, value) >= least {
				vars = append(vars, set)
			}
		}
	}
	return vars
}

// isRedirected reports whether a wrapper takes the command to another machine or user, or gives it variables that cannot be seen.
func isRedirected(origin *effect.Origin) bool {
	for via := origin.Via; via != nil; via = via.Via {
		changesSetting := len(via.Args) > 0 && (wellknown.SetsVariables(via.Args[0]) || wellknown.ChangesUser(via.Args[0]))
		if changesSetting || via.Remote != "" {
			return true
		}
	}
	return false
}

// isDisguised reports whether a variable or a wrapper changes what a command runs, where, or as whom.
func isDisguised(origin *effect.Origin) bool { return !isJustAsNamed(origin, nil) }

// markHarmless marks the facts that may go along with an allowed one. They only
// look at the project, and what they see can reach no request.
func markHarmless(facts []fact) {
	var requests []*effect.Origin // those made after the fact in hand
	sends := slices.ContainsFunc(facts, func(f fact) bool { return f.Kind == effect.Contact })
	for i := range slices.Backward(facts) {
		switch f := &facts[i]; f.Kind {
		case effect.Contact:
			requests = append(requests[:min(len(requests), 1)], &f.Origin) // the last and the nearest stand for all
		case effect.List, effect.Read:
			atHand := f.stake.Zone == effect.Project || f.stake.Zone == effect.Temp
			f.harmless = atHand && !sends && f.Remote == ""
		case effect.Run:
			feeds := slices.ContainsFunc(requests, func(request *effect.Origin) bool { return !leadsTo(&f.Origin, request) })
			f.harmless = f.ReadOnly && !feeds && !isDisguised(&f.Origin)
		}
	}
}

// leadsTo reports whether a command is the other, or starts it.
func leadsTo(command, other *effect.Origin) bool {
	for ; other != nil; other = other.Via {
		if command.Start == other.Start && slices.Equal(command.Args, other.Args) {
			return true
		}
	}
	return false
}
