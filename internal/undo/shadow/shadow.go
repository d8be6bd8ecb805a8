// Package shadow gives an agent a throwaway git worktree, and brings its
// changes to the main tree only when they are accepted.
package shadow

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"agentgate/internal/sys/git"
	"agentgate/internal/sys/state"
)

const (
	version = 1
	// The shadows lie apart from Gate's own files, which no agent may write to.
	folderName = "gate-shadow"
	recordName = "shadow.json"
)

// A Shadow is a worktree in gate-shadow/ID/tree/NAME, below the user's data folder.
type Shadow struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Main    string    `json:"main"` // the work tree that it stands in for
	Base    string    `json:"base"` // the commit that it started from
	Started time.Time `json:"started"`

	home string // gate-shadow/ID
}

// MainTree returns the work tree that project is a shadow of. For any other
// project it touches no file.
func MainTree(project string) (string, bool) {
	top, below, ok := strings.Cut(filepath.ToSlash(project), "/"+folderName+"/")
	if !ok {
		return "", false
	}
	id, _, _ := strings.Cut(below, "/")
	shadow, _ := read(filepath.Join(top, folderName, id)) // even a newer format's main tree is protected
	return filepath.ToSlash(shadow.Main), shadow.Main != ""
}

func root() string { return filepath.Join(xdg.DataHome, folderName) }

// Dir returns the shadow's work tree, which has the main tree's name.
func (s Shadow) Dir() string { return filepath.Join(s.home, "tree", filepath.Base(s.Main)) }

// Start makes a shadow of the HEAD of the work tree at main.
func Start(ctx context.Context, main string) (Shadow, error) {
	repo := git.Open(ctx, main)
	base, err := line(repo, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return Shadow{}, fmt.Errorf("%s has no commit to start from; make one first (%w)", main, err)
	}
	s := Shadow{Version: version, ID: strings.ToLower(rand.Text()[:8]), Main: main, Base: base, Started: time.Now()}
	s.home = filepath.Join(root(), s.ID)
	data, err := json.Marshal(s)
	if err != nil {
		return Shadow{}, err
	}
	if err := state.WriteFile(filepath.Join(s.home, recordName), data); err != nil {
		return Shadow{}, err
	}
	// The hardened git names the main tree in its environment, so the checkout is a command of its own.
	if _, err = repo.Output("worktree", "add", "--detach", "--no-checkout", s.Dir(), base); err == nil {
		_, err = git.Open(ctx, s.Dir()).Output("read-tree", "--reset", "-u", "HEAD")
	}
	if err != nil {
		return Shadow{}, errors.Join(err, s.Remove(ctx))
	}
	return s, nil
}

// List returns the shadows that wait for a decision, newest first.
func List() (shadows []Shadow, err error) {
	homes, _ := os.ReadDir(root()) // there may be none yet
	for _, home := range homes {
		shadow, err := read(filepath.Join(root(), home.Name()))
		if errors.Is(err, fs.ErrNotExist) || !home.IsDir() {
			continue
		}
		if err != nil {
			return nil, err
		}
		shadows = append(shadows, shadow)
	}
	slices.SortFunc(shadows, func(a, b Shadow) int { return b.Started.Compare(a.Started) })
	return shadows, nil
}

func read(home string) (Shadow, error) {
	s, path := Shadow{home: home}, filepath.Join(home, recordName)
	data, err := state.ReadFile(path, 1<<20)
	if err == nil && (json.Unmarshal(data, &s) != nil || s.Version != version) {
		err = fmt.Errorf("%s is damaged or from a newer Gate; upgrade Gate, or move its folder away", path)
	}
	return s, err
}

// Lock keeps other gate commands from deciding on the shadow while its agent
// works, until the returned file is closed.
func (s Shadow) Lock() (*os.File, error) {
	file, err := os.Open(filepath.Join(s.home, recordName))
	if err != nil {
		return nil, err
	}
	if held, err := state.Lock(file, false); !held {
		return nil, errors.Join(fmt.Errorf("shadow %s is in use; end its agent first", s.ID), err, file.Close())
	}
	return file, nil
}

// Remove deletes the shadow and the repository's note of it.
func (s Shadow) Remove(ctx context.Context) error {
	if err := state.RemoveAll(filepath.Dir(s.Dir())); err != nil {
		return err
	}
	_, _ = git.Open(ctx, s.Main).Output("worktree", "remove", "--force", s.Dir()) // the repository may have gone
	return os.RemoveAll(s.home)
}

func line(repo *git.Repo, args ...string) (string, error) {
	out, err := repo.Output(args...)
	return strings.TrimSpace(out), err
}
