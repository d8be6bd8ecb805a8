package policycache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentgate/internal/sys/state"
)

// Each fact is a file whose presence says it all. Two writers cannot lose each
// other's kill, no damage to the content lifts one, and none ever expires.
const (
	killPrefix  = "kill-"
	watchable   = "watchable"
	unwatchable = "unwatchable"
	away        = "away"
	revoked     = "revoked"
)

// Everything is the scope of a kill that stops every run. Any other scope is a session id.
const Everything = ""

func killName(scope string) string {
	if scope == Everything {
		return killPrefix + "all"
	}
	return killPrefix + digest(scope)
}

// Killed reports whether a remembered kill covers the session.
func (c *Cache) Killed(session string) bool {
	names := c.kills()
	return len(names) > 0 && (slices.Contains(names, killName(Everything)) || slices.Contains(names, killName(session)))
}

// AnyKilled reports whether any kill is remembered.
func (c *Cache) AnyKilled() bool { return len(c.kills()) > 0 }

// SetKilled remembers or forgets the kill of one scope.
func (c *Cache) SetKilled(scope string, killed bool) error { return c.set(killName(scope), killed) }

// ReplaceKills remembers the kills of these scopes and no others.
func (c *Cache) ReplaceKills(scopes ...string) error {
	lifted := map[string]bool{}
	for _, name := range c.kills() {
		lifted[name] = true
	}
	var err error
	// Add before removing, so that a run which stays stopped is never let go.
	for _, scope := range scopes {
		err = errors.Join(err, c.SetKilled(scope, true))
		delete(lifted, killName(scope))
	}
	for name := range lifted {
		err = errors.Join(err, c.set(name, false))
	}
	return err
}

// Watchable reports whether the server last said that its kill state can be watched.
func (c *Cache) Watchable() bool { return c.has(watchable) }

// Unwatchable reports whether the server last said that it cannot be watched.
// Until it has been asked, this and Watchable are both false.
func (c *Cache) Unwatchable() bool { return c.has(unwatchable) }

// SetWatchable remembers whether the server's kill state can be watched.
func (c *Cache) SetWatchable(can bool) error {
	return errors.Join(c.set(watchable, can), c.set(unwatchable, !can))
}

// Away reports whether the server last said that the person is away.
func (c *Cache) Away() bool { return c.has(away) }

// SetAway remembers whether the server says that the person is away.
func (c *Cache) SetAway(on bool) error { return c.set(away, on) }

// Revoked reports whether the server last said that a person has ended the account's key.
func (c *Cache) Revoked() bool { return c.has(revoked) }

// SetRevoked remembers whether the server says so.
func (c *Cache) SetRevoked(is bool) error { return c.set(revoked, is) }

func (c *Cache) kills() (names []string) {
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), killPrefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (c *Cache) has(name string) bool {
	_, err := os.Lstat(filepath.Join(c.Dir, name))
	return err == nil
}

func (c *Cache) set(name string, present bool) error {
	path := filepath.Join(c.Dir, name)
	if c.has(name) == present {
		return nil
	}
	if present {
		err := state.WriteDurably(path, fmt.Appendf(nil, `{"version":%d}`, version))
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
			// An agent that fills the disk is one to stop, and an empty file needs no block.
			if file, failed := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); failed == nil {
				state.SyncDir(c.Dir)
				return file.Close()
			}
		}
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
