package approval

import (
	"encoding/json"
	"fmt"
	"os"

	"agentgate/internal/sys/state"
)

const version = 1

type envelope struct {
	Version int `json:"version"`
	Data    any `json:"data"`
}

func save(path string, value any) error {
	data, err := json.Marshal(envelope{Version: version, Data: value})
	if err != nil {
		return err
	}
	return state.WriteFile(path, data)
}

func load(path string, into any) error {
	data, err := state.ReadFile(path, 4<<20)
	if err != nil {
		return err
	}
	file := envelope{Data: into}
	err = json.Unmarshal(data, &file)
	switch {
	case file.Version > version:
		return fmt.Errorf("%s was written by a newer Gate; upgrade this one", path)
	case err != nil || file.Version != version:
		return fmt.Errorf("%s is damaged; delete it", path)
	}
	return nil
}

// sweep removes the files in dir that are too old to matter.
func sweep(dir string) {
	if state.MakeDir(dir) == nil { // never through a link
		state.Prune(dir, heldLasts)
	}
}

// create is like save, but fails if the file is there.
func create(path string, value any) error {
	data, err := json.Marshal(envelope{Version: version, Data: value})
	if err != nil {
		return err
	}
	return state.CreateFile(path, data)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
