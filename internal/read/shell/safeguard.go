package shell

import "slices"

// A Safeguard names something that makes a later loss safe, such as a commit
// or a copy. The System chooses the names. It counts only where the script
// shows that its command succeeded, as && does.
type Safeguard string

// Safeguards is a set. Its methods leave it unchanged.
type Safeguards []Safeguard

// With returns those in either set.
func (s Safeguards) With(more Safeguards) Safeguards { return slices.Concat(s, more.Without(s)) }

// Without returns those that are not in others.
func (s Safeguards) Without(others Safeguards) Safeguards { return s.where(others, false) }

// Among returns those that are in others too.
func (s Safeguards) Among(others Safeguards) Safeguards { return s.where(others, true) }

func (s Safeguards) where(others Safeguards, present bool) (kept Safeguards) {
	if slices.Equal(s, others) && present { // the usual case, and not quadratic
		return s
	}
	for _, safeguard := range s {
		if slices.Contains(others, safeguard) == present {
			kept = append(kept, safeguard)
		}
	}
	return kept
}

// Attempt tells the reader that the safeguards hold if c succeeds.
func (c Command) Attempt(safeguards ...Safeguard) {
	if c.Attempts != nil {
		*c.Attempts = append(*c.Attempts, safeguards...)
	}
}

// IsAfter reports whether c is reached only with the safeguard in place.
func (c Command) IsAfter(safeguard Safeguard) bool { return slices.Contains(c.Succeeded, safeguard) }

// A Chain follows safeguards for a reader that keeps no states of its own for them.
type Chain struct {
	Succeeded Safeguards // for the Command in hand
	Attempts  Safeguards // of the latest command; the reader empties it before each
}

// And follows the right side of &&, which runs only if the latest command succeeded.
func (c *Chain) And(right func()) {
	before, left := c.Succeeded, c.Attempts
	c.Succeeded, c.Attempts = before.With(left), nil
	right()
	c.Succeeded, c.Attempts = before, left.With(c.Attempts)
}
