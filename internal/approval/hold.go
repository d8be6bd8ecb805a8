// Package approval keeps a call for the person on hosts that cannot be relied on
// to ask, and lets it through once after they release it.
package approval

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/sys/state"
)

const (
	// ReleaseLasts is how long a release waits for the agent to try again.
	ReleaseLasts = 10 * time.Minute
	heldLasts    = 24 * time.Hour
)

// Applies reports whether an unanswered question is held on host, rather than
// left to the host's own prompt.
func Applies(cfg config.Config, host string) bool {
	var choice string
	for name, value := range cfg.Hosts {
		if strings.EqualFold(name, host) && choice != "hold" {
			choice = value
		}
	}
	switch host {
	case "codex", "windsurf": // no prompt that a hook can raise
		return true
	case "cursor", "gemini": // a prompt that may be skipped, or hang
		return choice != "prompt"
	}
	return choice == "hold"
}

// Keep lists the call for gate approve.
func Keep(call Call) error {
	sweep(state.Path("held"))
	call.Held = time.Now()
	return save(heldPath(call.ID()), call)
}

// List returns the held calls, newest first, and what kept it from reading others.
func List() ([]Call, error) {
	entries, err := os.ReadDir(state.Path("held"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var calls []Call
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok {
			continue
		}
		var call Call
		if loadErr := load(heldPath(id), &call); loadErr != nil {
			err = errors.Join(err, loadErr)
		} else if call.ID() == id && time.Since(call.Held) < heldLasts {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return b.Held.Compare(a.Held) })
	return calls, err
}

// Dismiss takes a call off the list without releasing it.
func Dismiss(call Call) error {
	if err := os.Remove(heldPath(call.ID())); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

type release struct {
	Made  time.Time `json:"made"`
	Nonce string    `json:"nonce"`
}

// Release lets the call through once. Only a person's command may call it.
func Release(call Call) error {
	if script := call.changedScript(); script != "" {
		return fmt.Errorf("%s has changed since the call was held; have the agent try again, then approve that", script)
	}
	sweep(state.Path("releases"))
	if err := save(releasePath(call.ID()), release{Made: time.Now(), Nonce: rand.Text()}); err != nil {
		return err
	}
	return Dismiss(call)
}

// Take uses up the call's release, if it has one that is still good.
func Take(call Call) bool {
	var r release
	path := releasePath(call.ID())
	if load(path, &r) != nil {
		return false
	}
	if age := time.Since(r.Made); age < 0 || age > ReleaseLasts {
		return false
	}
	// In the sandbox releases/ is read-only, so it is the mark that makes a release single-use.
	if state.CreateFile(state.Path("held", digest(r.Nonce)+".used"), nil) != nil {
		return false
	}
	_ = os.Remove(path)
	return true
}

func heldPath(id string) string    { return state.Path("held", id+".json") }
func releasePath(id string) string { return state.Path("releases", id+".json") }
