// Package seen remembers when each host last ran the hook, which is the only
// proof that an installed hook is really being called.
package seen

import (
	"os"
	"time"

	"agentgate/internal/state"
)

// Mark notes that host has just called. The record is an empty file's
// modification time, so that it costs one system call.
func Mark(host string) error {
	path, now := state.Path("seen", host), time.Now()
	if os.Chtimes(path, now, now) == nil {
		return nil
	}
	return state.WriteFile(path, nil)
}

// Last returns when host last called, if it ever has.
func Last(host string) (time.Time, bool) {
	info, err := os.Stat(state.Path("seen", host))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}
