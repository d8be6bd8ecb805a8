package run

import (
	"os"
	"time"

	"agentgate/internal/sys/state"
)

// MarkSeen notes that host has just called, which is the only proof that an
// installed hook really runs. The record is an empty file's
// modification time, so that it costs one system call.
func MarkSeen(host string) error {
	path, now := state.Path("seen", host), time.Now()
	if os.Chtimes(path, now, now) == nil {
		return nil
	}
	return state.WriteFile(path, nil)
}

// LastSeen returns when host last called, if it ever has.
func LastSeen(host string) (time.Time, bool) {
	info, err := os.Stat(state.Path("seen", host))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}
