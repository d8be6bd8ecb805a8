package policycache

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
)

// A TeamPolicy is one revision of a team's policy, as its server gave it.
type TeamPolicy = wire.TeamPolicy

// A Team is what a server has last said of its team's policy. It never expires, and it
// is kept apart from any account's Cache, so that it outlives a key that is revoked or replaced.
type Team struct {
	Server string `json:"server"`
	// Scope stands for the variables that led to the server, if any did. The policy holds only where they are the same.
	Scope string `json:"scope,omitempty"`

	Latest   TeamPolicy `json:"latest"`
	LastGood TeamPolicy `json:"last_good,omitzero"` // if Latest could not be read when it came
	// Reporting is when the policy turned reports on. Nothing from before then is sent.
	Reporting time.Time `json:"reporting,omitzero"`
}

type savedTeam struct {
	Version int `json:"version"`
	Team
}

// Teams returns every team that is remembered, and what kept it from reading others.
// With none, it costs one failed look-up.
func Teams() (teams []Team, err error) {
	seen := map[string]bool{}
	for _, dir := range state.TeamDirs() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".json") && !seen[name] {
				seen[name] = true
				team, failure := readTeam(filepath.Join(dir, name))
				if failure == nil {
					teams = append(teams, team)
				} else if !errors.Is(failure, fs.ErrNotExist) {
					err = errors.Join(err, failure)
				}
			}
		}
	}
	return teams, err
}

// LoadTeam returns what is remembered of one server's team. With nothing, the error is fs.ErrNotExist.
func LoadTeam(server, scope string) (team Team, err error) {
	for _, path := range (Team{Server: server, Scope: scope}).paths() {
		if team, err = readTeam(path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return team, err
}

func readTeam(path string) (Team, error) {
	data, err := state.ReadFile(path, maxPolicy)
	if err != nil {
		return Team{}, err
	}
	var saved savedTeam
	if json.Unmarshal(data, &saved) != nil || saved.Version != version {
		return Team{}, fmt.Errorf("the team's policy in %s is damaged, or from a newer Gate; gate doctor fetches it again", path)
	}
	return saved.Team, nil
}

// Save remembers the team.
func (t Team) Save() error {
	data, err := json.Marshal(savedTeam{version, t})
	if err != nil {
		return err
	}
	for _, path := range t.paths() {
		err = errors.Join(err, state.WriteDurably(path, data))
	}
	return err
}

// Forget removes what is remembered of the team.
func (t Team) Forget() (err error) {
	for _, path := range t.paths() {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// ForgetTeams removes what is remembered of every team, damaged or not.
func ForgetTeams() (err error) {
	for _, dir := range state.TeamDirs() {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

func (t Team) paths() (paths []string) {
	for _, dir := range state.TeamDirs() {
		paths = append(paths, filepath.Join(dir, ID(t.Server, t.Scope)+".json"))
	}
	return paths
}
