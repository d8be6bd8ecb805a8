// Package away knows whether the person has said, on this machine, that they are away.
package away

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/sys/state"
)

const version = 1

type note struct {
	Version int       `json:"version"`
	Until   time.Time `json:"until,omitzero"` // zero until gate back
}

// path is in a folder of its own, which the sandbox can let a hook read before the note is there.
func path() string { return state.Path("away", "note.json") }

// Set turns away on, for a time or with 0 until Clear.
func Set(length time.Duration) error {
	n := note{Version: version}
	if length > 0 {
		n.Until = time.Now().Add(length)
	}
	data, _ := json.Marshal(n) // plain fields cannot fail
	return state.WriteDurably(path(), data)
}

// Clear takes back Set.
func Clear() error {
	if err := os.Remove(path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// A Source is what has turned away on.
type Source int

// The sources.
const (
	No        Source = iota
	ByCommand        // gate away, which Clear ends
	BySetting        // the config or GATE_AWAY
)

// Is says whether the person is away. A note that cannot be read turns nothing on.
func Is(cfg config.Config) Source {
	if on, _ := strconv.ParseBool(os.Getenv("GATE_AWAY")); on || cfg.Away {
		return BySetting
	}
	var n note
	data, err := state.ReadFile(path(), 1<<10)
	if err != nil || json.Unmarshal(data, &n) != nil || n.Version != version {
		return No
	}
	if n.Until.IsZero() || time.Now().Before(n.Until) {
		return ByCommand
	}
	return No
}
