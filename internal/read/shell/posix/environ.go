package posix

import (
	"os"
	"slices"
)

// An environ lists the variables that a script hands to its programs. It keeps
// the latest list, since most commands start from the same state as the one before.
type environ struct {
	state *state
	vars  []string
}

// of returns NAME=value for each variable that the script has set and that a program started from s gets.
func (e *environ) of(s *state) []string {
	if e.state == s {
		return e.vars
	}
	e.state, e.vars = s, nil
	for name, value := range s.vars {
		if name != "OLDPWD" && (value.Exported || isInherited(name)) {
			e.vars = append(e.vars, name+"="+value.String())
		}
	}
	slices.Sort(e.vars)
	return e.vars
}

// isInherited reports whether the shell most likely got the variable from its
// environment, as Gate did. Assigning to such a variable needs no export.
func isInherited(name string) bool {
	_, inherited := os.LookupEnv(name)
	return inherited || name == "PATH"
}
