// Package policycache keeps an approver's policy and kill state on disk,
// between the short lives of hooks.
//
// Files are private to the user and replaced in one step, so any number of
// processes may share a Cache and any of them may be killed mid-write.
package policycache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"agentgate/internal/sys/state"
)

const (
	lifetime  = 5 * time.Minute
	version   = 1
	maxPolicy = 4 << 20
)

// A Cache is the folder of one account on one server.
type Cache struct {
	Dir string
}

// Root returns the folder that holds all of the user's caches. It is state and
// not the XDG cache, which people and sandboxed commands may empty at will.
func Root() string { return state.Path("remote") }

// ID names an account without giving its key away.
func ID(server, key string) string { return digest(server + "\x00" + key) }

// Open returns the cache of the account with that ID. It touches no file.
func Open(id string) *Cache { return &Cache{Dir: filepath.Join(Root(), id)} }

type savedPolicy struct {
	Version int             `json:"version"`
	Fetched time.Time       `json:"fetched"`
	Policy  json.RawMessage `json:"policy"`
}

// SavePolicy keeps a policy, which must be JSON.
func (c *Cache) SavePolicy(policy []byte) error {
	data, err := json.Marshal(savedPolicy{Version: version, Fetched: time.Now(), Policy: policy})
	if err != nil {
		return err
	}
	return state.WriteFile(filepath.Join(c.Dir, "policy.json"), data)
}

// Policy returns the saved policy, which is fresh for five minutes. After that it may
// still deny or ask, but must never allow. With none saved the error is fs.ErrNotExist.
func (c *Cache) Policy() (policy []byte, fresh bool, err error) {
	path := filepath.Join(c.Dir, "policy.json")
	data, err := state.ReadFile(path, maxPolicy)
	if err != nil {
		return nil, false, err
	}
	var saved savedPolicy
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, false, fmt.Errorf("%s: %w", path, err)
	}
	if saved.Version != version {
		return nil, false, fmt.Errorf("%s has version %d, and this Gate reads %d; upgrade Gate or delete the file", path, saved.Version, version)
	}
	// A time in the future means that the clock jumped, so the age is unknown.
	age := time.Since(saved.Fetched)
	return saved.Policy, 0 <= age && age < lifetime, nil
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
