// Package run remembers, from one call of an agent run to the next, what the host does not say.
package run

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentgate/internal/sys/state"
)

// A Memory is what is remembered of a run.
type Memory struct {
	Project  string // where the first call was made
	Reported string // the folder that the host last reported
	Terminal string // where the latest command left the shell, if that is elsewhere
	Previous string // where it was before, and still is if that cd failed
}

const (
	version = "gate-run 1"
	maxAge  = 30 * 24 * time.Hour
)

func file(dir, id string) string {
	sum := sha256.Sum256([]byte(id))
	return filepath.Join(dir, hex.EncodeToString(sum[:12]))
}

// Load returns what is remembered in dir of a run, which is nothing if that cannot be read.
func Load(dir, id string) Memory {
	data, _ := state.ReadFile(file(dir, id), 1<<16)
	if fields := strings.Split(string(data), "\x00"); len(fields) == 5 && fields[0] == version {
		return Memory{fields[1], fields[2], fields[3], fields[4]}
	}
	return Memory{}
}

// Save remembers a run. Now and then it forgets those that ended long ago.
func Save(dir, id string, run Memory) error {
	path := file(dir, id)
	if strings.HasSuffix(path, "0") {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > maxAge {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // another hook may have been first
			}
		}
	}
	return state.WriteFile(path, []byte(strings.Join([]string{version, run.Project, run.Reported, run.Terminal, run.Previous}, "\x00")))
}
