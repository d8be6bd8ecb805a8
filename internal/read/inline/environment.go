package inline

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

func (r *reader) environment() value {
	return value{name: environType, text: gap.Derive("$(environment)", r.sys.Environ(), r.loaded)}
}

func (r *reader) dotenv(args value) value {
	file := ".env"
	if given, ok := args.option("path dotenv_path"); ok {
		file = given.text
	} else if given, ok := args.arg(0, ""); ok && !given.whole {
		file = given.text
	}
	return value{name: dotenvType, text: gap.Derive("$(dotenv)", r.read(file).text)}
}

func (r *reader) environMethod(env value, name string, args value) value {
	switch name {
	case "get", "fetch", "pop", "setdefault":
		return r.lookUp(env, args.at(0, "").text)
	case "items", "each", "each_pair", "map", "to_a":
		pair := list(unknown("name"), r.searched(env)).sealed()
		r.callBack(args, pair.items...)
		return list(pair).sealed()
	case "copy", "to_h", "to_hash", "toObject", "inspect", "values", "to_s", "sort":
		return env
	}
	return unknown(name)
}

// searched returns the values that a loop over the environment goes on to use.
// A program that tests each name is taken to want those that its strings match.
func (r *reader) searched(env value) value {
	if env.name != environType || r.loaded != "" || !r.spend(len(r.Code)/4) ||
		!mentions(r.Code, "startswith( startsWith( includes( start_with? .lower() .upper()") && !strings.Contains(r.Code, " in k") || mentions(r.Code, "not !") {
		return derived(env)
	}
	wanted := strings.FieldsFunc(strings.ToUpper(r.Code), func(c rune) bool { return c == '"' || c == '\'' })
	var found []value
	for line := range strings.Lines(r.sys.Environ()) {
		name, _, named := strings.Cut(line, "=")
		if gap.Tainted(line) && (!named || slices.ContainsFunc(wanted, func(part string) bool { return strings.Contains(strings.ToUpper(name), part) })) {
			found = append(found, str(line))
		}
	}
	return derived(found...)
}
