package wire

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// The bounds of what a machine reports. Those of texts are in bytes.
const (
	MaxBatch      = 100     // events
	MaxBatchBytes = 1 << 20 // of JSON
	MaxHosts      = 32
	MaxName       = 256  // each text for which no other bound is named
	MaxText       = 2048 // a call, a reason or a problem
)

// StatusEvery is how often a running watcher repeats a MachineStatus that has not changed.
const StatusEvery = 5 * time.Minute

// A MachineStatus is what a machine says of itself, if its team's policy turns reports on.
type MachineStatus struct {
	Version  string   `json:"version"` // of Gate
	System   string   `json:"system"`  // such as linux/amd64
	Hosts    []string `json:"hosts"`   // the agent hosts in which Gate is installed
	Mode     string   `json:"mode"`    // in force outside any project
	Managed  bool     `json:"managed"`
	Revision int64    `json:"revision"`          // of the team's policy that is in force, or 0
	Problem  string   `json:"problem,omitempty"` // why a later revision is not, as when this Gate is too old to read it
}

// Check says whether the status is within its bounds.
func (s MachineStatus) Check() error {
	if len(s.Hosts) > MaxHosts {
		return fmt.Errorf("a status may name %d hosts", MaxHosts)
	}
	return errors.Join(within(MaxName, s.Version, s.System, s.Mode), within(MaxName, s.Hosts...), within(MaxText, s.Problem))
}

// The kinds of Event.
const (
	AskEvent     = "ask"     // Gate asked about a call
	RefusalEvent = "refusal" // Gate refused a call without asking
	AnchorEvent  = "anchor"  // the ledger's last record, and so all before it
)

// An Event is one redacted record from a machine's ledger. The server knows the machine, and its owner, by the key.
type Event struct {
	// ID is the same each time that the event is sent. A server keeps one event for each machine and ID.
	ID   string    `json:"id"`
	Kind string    `json:"kind"`
	Time time.Time `json:"time"`           // by the machine's clock
	Seq  uint64    `json:"seq"`            // of the record in the ledger
	Hash string    `json:"hash,omitempty"` // of an anchor, as gate audit verifies it

	Host    string `json:"host,omitempty"`
	Session string `json:"session,omitempty"`
	Project string `json:"project,omitempty"` // the folder's name
	Tool    string `json:"tool,omitempty"`
	Call    string `json:"call,omitempty"` // the command, or the path or address
	Reason  string `json:"reason,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Level   string `json:"level,omitempty"`
	Target  string `json:"target,omitempty"`
	Outcome string `json:"outcome,omitempty"` // allowed, denied, held, parked, or asked if it was left to the host's prompt
	By      string `json:"by,omitempty"`      // who or what settled it
}

// A Batch is events in the ledger's order. A machine sends it again until the
// server has taken it, or has refused it for good with HTTP 400 or 413.
type Batch struct {
	Events []Event `json:"events"`
}

// Check says whether the batch is whole and within its bounds.
func (b Batch) Check() error {
	if len(b.Events) > MaxBatch {
		return fmt.Errorf("a batch may hold %d events", MaxBatch)
	}
	for i, event := range b.Events {
		if err := event.check(); err != nil {
			return fmt.Errorf("event %d: %w", i+1, err)
		}
	}
	return nil
}

func (e Event) check() error {
	switch {
	case e.ID == "" || e.Time.IsZero():
		return errors.New("it needs an id and a time")
	case !slices.Contains([]string{AskEvent, RefusalEvent, AnchorEvent}, e.Kind):
		return errors.New("its kind must be ask, refusal or anchor")
	}
	return errors.Join(
		within(MaxName, e.ID, e.Hash, e.Host, e.Session, e.Project, e.Tool, e.Rule, e.Level, e.Target, e.Outcome, e.By),
		within(MaxText, e.Call, e.Reason),
	)
}

func within(limit int, texts ...string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > limit }) {
		return fmt.Errorf("a text is over its limit of %d bytes", limit)
	}
	return nil
}
