// Package grant keeps the person's remembered yeses. Each is one file, named
// for what it covers, so that a call looks up its own however many there are.
package grant

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/state"
)

const (
	version = 1
	// Lasts is how long a grant stands. One for a run ends then too, in case the run is resumed.
	Lasts = 30 * 24 * time.Hour
)

// A Scope is where a grant counts.
type Scope struct {
	Project string `json:"project"`       // the repository's main folder, or the project's if it has none
	Run     string `json:"run,omitempty"` // the host's session; empty for every run
}

// In returns the scope of a project's folder and all its worktrees, or of one run there.
func In(project, run string) Scope { return Scope{Project: git.Repository(project), Run: run} }

// Phrase ends words such as "plain pushes to origin/main".
func (s Scope) Phrase() string {
	if s.Run != "" {
		return "for this run"
	}
	return "in this project, for 30 days"
}

// A Kept is a grant that the person has given.
type Kept struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Scope
	gate.Grant
	By   string    `json:"by"`
	Made time.Time `json:"made"`
	Sum  string    `json:"sum,omitempty"` // of the rest, so that a damaged file allows nothing
}

// Ends returns when the grant stops counting.
func (k Kept) Ends() time.Time { return k.Made.Add(Lasts) }

func (k Kept) inForce() bool {
	now := time.Now()
	return !now.Before(k.Made) && now.Before(k.Ends())
}

func (k Kept) sum() string {
	return digest(k.ID, k.Project, k.Run, k.Rule, k.Target, k.Words, fmt.Sprint(k.IfSaved), k.By, k.Made.UTC().Format(time.RFC3339Nano))
}

// Dir returns the folder of the grants.
func Dir() string { return state.Path("grants") }

func path(scope Scope, g gate.Grant) string {
	return filepath.Join(Dir(), digest(scope.Project, scope.Run, g.Rule, g.Target)+".json")
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

// Give remembers a yes. Only a person's answer may lead here.
func Give(scope Scope, grants []gate.Grant, by string) (err error) {
	for _, g := range grants {
		k := Kept{Version: version, ID: strings.ToLower(rand.Text()[:8]), Scope: scope, Grant: g, By: by, Made: time.Now()}
		k.Sum = k.sum()
		data, _ := json.Marshal(k) // plain fields cannot fail
		err = errors.Join(err, state.WriteFile(path(scope, g), data))
	}
	return err
}

// Cover reports whether each of the wanted grants is in force, for the run or for its project.
func Cover(scope Scope, wanted []gate.Grant) bool {
	has := func(scope Scope, g gate.Grant) bool {
		k, err := load(path(scope, g))
		return err == nil && k.inForce()
	}
	missing := func(g gate.Grant) bool { return !has(scope, g) && !has(Scope{Project: scope.Project}, g) }
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, missing)
}

func load(file string) (Kept, error) {
	var k Kept
	data, err := state.ReadFile(file, 1<<16)
	if err != nil {
		return Kept{}, err
	}
	err = json.Unmarshal(data, &k)
	switch {
	case k.Version > version:
		return Kept{}, fmt.Errorf("%s was written by a newer Gate, and allows nothing here; upgrade this one", file)
	case err != nil, k.Version != version, k.Sum != k.sum(), path(k.Scope, k.Grant) != file:
		return Kept{}, fmt.Errorf("%s is damaged, and allows nothing; delete it", file)
	}
	return k, nil
}

// List returns the grants in force, newest first, and what kept it from reading others. It removes those that have ended.
func List() (all []Kept, err error) {
	entries, err := os.ReadDir(Dir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		switch k, loadErr := load(filepath.Join(Dir(), entry.Name())); {
		case loadErr != nil:
			err = errors.Join(err, loadErr)
		case k.inForce():
			k.Sum = ""
			all = append(all, k)
		case time.Now().After(k.Ends()):
			_ = Revoke(k) // it allows nothing either way
		}
	}
	slices.SortFunc(all, func(a, b Kept) int { return b.Made.Compare(a.Made) })
	return all, err
}

// Revoke ends a grant.
func Revoke(k Kept) error {
	if err := os.Remove(path(k.Scope, k.Grant)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
