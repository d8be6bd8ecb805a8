package grammar

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/target"
)

// ChangesProduction returns the verb by which the command changes something, and the name that
// says that this is production. vars are the NAME=value pairs that the line sets for it.
func (l Line) ChangesProduction(vars []string, targets target.Lists) (verb, name string) {
	if l.Looks() || l.Says("build bundle compile pack package install config context profile generate init logs log") {
		return "", ""
	}
	verb = slices.Concat(l.all(maxWords), split(l.program)).first(changing + " " + clearing)
	if verb == "" {
		return "", ""
	}
	for _, candidate := range l.places(vars) {
		if isProduction(candidate, targets) {
			return verb, candidate
		}
	}
	return "", ""
}

// places returns the arguments and variables that may say where the command lands.
func (l Line) places(vars []string) (names []string) {
	const where = "e env environment stage profile context ctx target app a host h server cluster project db database namespace n site " +
		"remote to url endpoint tenant workspace stack account org instance tier"
	for _, o := range l.options {
		switch {
		case among(o.name, "prod production live") && !o.isOff() && !managesPackages(l.program):
			names = append(names, o.name)
		case o.parts.has(where) && !o.parts.has("from source file"):
			names = append(names, o.value)
		}
	}
	for _, w := range l.words {
		names = append(names, l.args[w.at])
	}
	for _, set := range vars {
		if key, value, _ := strings.Cut(set, "="); key != "NODE_ENV" && split(key).has(where) {
			names = append(names, value)
		}
	}
	return names
}

func isProduction(name string, targets target.Lists) bool {
	if _, address, ok := strings.Cut(name, "://"); ok {
		name, _, _ = strings.Cut(address[strings.LastIndexByte(address, '@')+1:], "/")
	}
	return !strings.Contains(name, "/") && targets.IsProduction(name)
}
