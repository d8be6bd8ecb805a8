package argv

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// Has reports whether any of the named options is given and, in the end, not
// switched off by a later --name=false or --no-name. A one-letter option is
// taken to be short for the others, and two long ones to be separate.
func (a Args) Has(names string) bool {
	var off []string
	for _, option := range slices.Backward(a.Options) {
		name, on := option.Name, true
		if !a.syntax.listed(names, name) {
			rest, negated := strings.CutPrefix(name, "--no-")
			if !negated || !a.syntax.listed(names, "--"+rest) {
				continue
			}
			name, on = "--"+rest, false
		}
		if slices.ContainsFunc(off, func(later string) bool { return a.overrides(later, name) }) {
			continue
		}
		if on && !a.switchesOff(option) {
			return true
		}
		off = append(off, name)
	}
	return false
}

// Strictly returns the arguments for testing an option that makes a command
// harmless, such as --dry-run. Has then counts it as off wherever it may be.
func (a Args) Strictly() Args {
	a.strict = true
	return a
}

func (a Args) overrides(later, earlier string) bool {
	short := len(later) == len("-x") || len(earlier) == len("-x")
	return a.strict || short || a.syntax.same(later, earlier) || a.syntax.same(earlier, later)
}

func (a Args) switchesOff(option Option) bool {
	switch strings.ToLower(option.Value) {
	case "false", "$false", "none":
		return true
	case "0", "f", "n", "no", "off": // these may also be values, as in --keep=0
		return a.strict && !a.syntax.listed(a.syntax.Values, option.Name)
	}
	return a.strict && gap.In(option.Value) && !a.syntax.listed(a.syntax.Values, option.Name)
}
