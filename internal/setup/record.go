package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

const recordVersion = 1

// A record is what gate setup cannot tell by looking.
type record struct {
	Version      int       `json:"version"`
	AskedParking bool      `json:"asked_parking,omitempty"`
	Server       ownServer `json:"server,omitzero"`
}

// An ownServer is the gate-server that gate setup runs on this machine. The zero value is none.
type ownServer struct {
	URL       string `json:"url"` // for phones
	Port      int    `json:"port"`
	Tailscale bool   `json:"tailscale,omitempty"` // publishes it
	Started   bool   `json:"started,omitempty"`   // with these settings
}

func (o ownServer) exists() bool   { return o.Port != 0 }
func (o ownServer) listen() string { return fmt.Sprint("127.0.0.1:", o.Port) }

// local is the address that this machine uses, so that its hooks need no proxy to be up.
func (o ownServer) local() string { return "http://" + o.listen() }

func recordPath() string { return state.Path("setup", "setup.json") }

func loadRecord() (r record, _ error) {
	data, err := state.ReadFile(recordPath(), 1<<16)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return record{}, nil
	case err != nil:
		return record{}, err
	case json.Unmarshal([]byte(plaintext.Decode(data)), &r) != nil:
		return record{}, fmt.Errorf("%s is damaged; delete it, and run gate setup again", recordPath())
	case r.Version > recordVersion:
		return record{}, fmt.Errorf("%s is from a newer Gate; upgrade", recordPath())
	}
	return r, nil
}

func (r record) save() error {
	r.Version = recordVersion
	data, _ := json.Marshal(r) // plain fields cannot fail
	return state.WriteDurably(recordPath(), data)
}
