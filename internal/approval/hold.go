package approval

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/host"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/sys/state"
)

const heldLasts = 24 * time.Hour

// Applies reports whether an unanswered question is held on the named host, rather than
// left to the host's own prompt.
func Applies(cfg config.Config, name string) bool {
	var choice string
	for key, value := range cfg.Hosts {
		if strings.EqualFold(key, name) && choice != "hold" {
			choice = value
		}
	}
	if h := host.Named(name); h != nil {
		return h.Prompt.Holds(choice)
	}
	return choice == "hold"
}

// hold refuses a call that nobody answered, and lists it for gate approve.
func (in Inquiry) hold(record Record, d gate.Decision) gate.Decision {
	d.Verdict, d.By = gate.Deny, "held"
	if err := deadline.Do(in.Clock.Last, "holding the call", func() error { return keep(record) }); err != nil {
		d.Reason += fmt.Sprintf(" The call could not be held for the person (%v). Stop and tell them.", err)
		return d
	}
	d.Reason += fmt.Sprintf(" The call is held for the person. Do not work around it: ask them to run `gate approve %s` "+
		"in their own terminal, wait until they have, then make exactly the same call again.", record.ShortID())
	return d
}

// Unreleasable settles a question that cannot be held, such as one about
// unreadable stdin. Where it would have been held, it is refused.
func Unreleasable(d gate.Decision, holds bool) gate.Decision {
	if d.Verdict == gate.Ask && holds {
		d.Verdict = gate.Deny
		d.Reason += " This host cannot be relied on to ask, so the call is stopped. Tell the person."
	}
	return d
}

func keep(record Record) error {
	sweep(state.Path("held"))
	record.Held = time.Now()
	return save(heldPath(record.ID()), record)
}

// List returns the held calls, newest first, and what kept it from reading others.
func List() ([]Record, error) {
	entries, err := os.ReadDir(state.Path("held"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var calls []Record
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok {
			continue
		}
		var call Record
		if loadErr := load(heldPath(id), &call); loadErr != nil {
			err = errors.Join(err, loadErr)
		} else if call.ID() == id && time.Since(call.Held) < heldLasts {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b Record) int { return b.Held.Compare(a.Held) })
	return calls, err
}

// Dismiss takes a call off the list without releasing it.
func Dismiss(call Record) error {
	if err := os.Remove(heldPath(call.ID())); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func heldPath(id string) string { return state.Path("held", id+".json") }
