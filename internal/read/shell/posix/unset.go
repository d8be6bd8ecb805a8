package posix

import "agentgate/internal/effect/gap"

// unsetGuards is what a script has done so far against variables that nothing
// sets. Without any, rm -rf "$HOME/$APP" may well empty the home folder.
type unsetGuards struct {
	strict  bool            // set -u
	unseen  bool            // text that Gate cannot see may have set anything
	checked map[string]bool // by label
}

// check notes that the script tests the variables in texts.
func (u *unsetGuards) check(texts ...string) {
	for _, text := range texts {
		for _, label := range gap.UnsetIn(text) {
			if u.checked == nil {
				u.checked = map[string]bool{}
			}
			u.checked[label] = true
		}
	}
}

// allowFor notes text that is sourced, evaluated or exported.
func (u *unsetGuards) allowFor(text string) { u.unseen = u.unseen || gap.In(gap.IfUnset(text)) }

// apply takes the variables in text as set, where a guard covers them.
func (u *unsetGuards) apply(text string) string {
	return gap.Settle(text, func(label string) bool { return u.strict || u.unseen || u.checked[label] })
}
