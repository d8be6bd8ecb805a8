package posix

import (
	"os"
	"slices"
)

// An environ lists the variables that a script hands to its programs. It keeps
// the latest list, since most commands start with the same variables as the one before.
type environ struct {
	table *table
	vars  []string
}

// of returns NAME=value for each variable that the script has set and that a program started from s gets.
func (e *environ) of(s *state) []string {
	if e.table == s.vars {
		return e.vars
	}
	e.table, e.vars = s.vars, nil
	for i := 0; s.vars != nil && i < shelfCount; i++ {
		if shelf := s.vars.shelves[i]; shelf != nil {
			e.vars = append(e.vars, shelf.environ()...)
		}
	}
	slices.Sort(e.vars)
	return e.vars
}

func (s *shelf) environ() []string {
	if s.handed != nil {
		return s.handed
	}
	s.handed = []string{}
	for name, value := range s.vars {
		isHanded := value.Exported || isInherited(name)
		if isHanded && name != "OLDPWD" {
			s.handed = append(s.handed, name+"="+value.String())
		}
	}
	return s.handed
}

// isInherited reports whether the shell most likely got the variable from its
// environment, as Gate did. Assigning to such a variable needs no export.
func isInherited(name string) bool {
	_, inherited := os.LookupEnv(name)
	return inherited || name == "PATH"
}
