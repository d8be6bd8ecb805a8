package effect

import (
	"strings"

	"agentgate/internal/effect/gap"
)

// Line joins the arguments so that a person can tell where each one ends. Rules are matched against it.
func (o Origin) Line() string {
	words := make([]string, len(o.Args))
	for i, arg := range o.Args {
		if words[i] = gap.Show(arg); arg == "" || strings.ContainsAny(gap.Replace(arg, ""), " \t\n'\"\\;&|<>()`$") {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
