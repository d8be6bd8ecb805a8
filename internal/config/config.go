// Package config reads the user's settings.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pelletier/go-toml/v2"

	"agentgate/internal/state"
)

// Config is the user's config.toml. The zero value is the default.
type Config struct {
	Version  int      `toml:"version"`
	Offline  bool     `toml:"offline"` // Gate itself sends nothing
	Approver Approver `toml:"approver"`
	// Hosts says, by host name, what becomes of an unanswered question: "hold" or "prompt".
	Hosts    map[string]string `toml:"hosts"`
	Ledger   Ledger            `toml:"ledger"`
	Snapshot Snapshot          `toml:"snapshot"`
	Sandbox  Sandbox           `toml:"sandbox"`
}

// Approver holds the settings for reaching a person.
type Approver struct {
	URL string `toml:"url"`
	Key string `toml:"key"` // accepted so that gate login can move it somewhere safer
	// ApproveOnTimeout lets the server's "approve" action stand when a delivered question gets no answer.
	ApproveOnTimeout bool `toml:"approve_on_timeout"`
}

// Ledger holds the settings for the record of calls.
type Ledger struct {
	Off   bool `toml:"off"`
	MaxMB int  `toml:"max_mb"`
}

// Snapshot holds the settings for saving work before it is destroyed.
type Snapshot struct {
	Off     bool `toml:"off"`
	MaxMB   int  `toml:"max_mb"`
	MaxDays int  `toml:"max_days"`
}

// Sandbox holds the settings for gate run.
type Sandbox struct {
	Wrap      bool     `toml:"wrap"` // the hook confines each shell command
	NoNetwork bool     `toml:"no_network"`
	Writable  []string `toml:"writable"` // more folders that a confined command may write to
}

// Path returns where the user's config is.
func Path() string { return state.ConfigPath("config.toml") }

// Load reads the user's config. A missing file gives the default.
func Load() (Config, error) {
	var config Config
	data, err := state.ReadFile(Path(), 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	if err != nil {
		return config, err
	}
	if err := toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &config); err != nil {
		return Config{}, fmt.Errorf("%s: %w", Path(), err)
	}
	return config, nil
}
