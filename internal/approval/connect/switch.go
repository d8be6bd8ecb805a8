package connect

import (
	"errors"
	"slices"

	"agentgate/internal/sys/state"
	"agentgate/policycache"
)

// A Switch holds the kills that gate kill sets, which no server can lift. It
// has a copy in each folder where a hook may look for it.
type Switch []*policycache.Cache

// LocalSwitch returns this machine's switch.
func LocalSwitch() (s Switch) {
	for _, dir := range state.KillDirs() {
		s = append(s, &policycache.Cache{Dir: dir})
	}
	return s
}

// Killed reports whether a kill covers the session.
func (s Switch) Killed(session string) bool {
	return slices.ContainsFunc(s, func(c *policycache.Cache) bool { return c.Killed(session) })
}

// AnyKilled reports whether any kill is on.
func (s Switch) AnyKilled() bool { return slices.ContainsFunc(s, (*policycache.Cache).AnyKilled) }

// SetKilled sets or lifts the kill of one scope.
func (s Switch) SetKilled(scope string, killed bool) (err error) {
	for _, c := range s {
		err = errors.Join(err, c.SetKilled(scope, killed))
	}
	return err
}

// LiftAll lifts every kill.
func (s Switch) LiftAll() (err error) {
	for _, c := range s {
		err = errors.Join(err, c.ReplaceKills())
	}
	return err
}
