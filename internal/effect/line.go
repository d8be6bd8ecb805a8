package effect

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// Line joins the arguments so that a person can tell where each one ends. Rules are matched against it.
func (o Origin) Line() string {
	o = o.Typed()
	words := make([]string, len(o.Args))
	for i, arg := range o.Args {
		if words[i] = gap.Show(arg); arg == "" || strings.ContainsAny(gap.Replace(arg, ""), " \t\n'\"\\;&|<>()`$") {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Typed returns the whole command for a subcommand that is described as a program of its own, as compose in docker compose is.
func (o Origin) Typed() Origin {
	if o.Via == nil || len(o.Args) == 0 || len(o.Via.Args) <= len(o.Args) {
		return o
	}
	if slices.Contains([]string{"compose", "ef"}, o.Args[0]) {
		return *o.Via
	}
	return o
}

// Script returns the typed command that runs this one from a script or task file, or nil if this one was typed itself.
func (o Origin) Script() *Origin {
	outer := o.Via
	for outer != nil && outer.Via != nil {
		outer = outer.Via
	}
	if outer == nil || len(outer.Args) == 0 || len(o.Args) == 0 {
		return nil
	}
	if slices.ContainsFunc(outer.Args, func(arg string) bool { return strings.Contains(arg, o.Args[0]) }) {
		return nil
	}
	return outer
}
