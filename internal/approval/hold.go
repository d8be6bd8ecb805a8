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

// Who settled a call, as Decision.By and the ledger have it.
const (
	ByHeld   = "held"
	ByParked = "parked"
	ByAway   = "away" // it went ahead because its work was saved
)

// keep refuses a call that nobody answered, and keeps it for the person: parked if they are away, and else held.
func (in Inquiry) keep(p progress, d gate.Decision, parks bool) gate.Decision {
	record, err := deadline.Within(in.Clock.Last, "keeping the call", func() (Record, error) { return in.store(p, parks) })
	d.Verdict, d.By = gate.Deny, ByHeld
	if parks {
		d.By = ByParked
	}
	switch {
	case err != nil && parks:
		d.Reason += fmt.Sprintf(" The person is away, and the call could not be parked for them (%v). Do not work around it. Go on with other work, and tell them at the end.", err)
	case err != nil:
		d.Reason += fmt.Sprintf(" The call could not be held for the person (%v). Stop and tell them.", err)
	case record.NeedsOther:
		d.Reason += keptForOther(record, d.By)
	case parks:
		d.Reason += fmt.Sprintf(" The person is away, so the call is parked until they answer (`gate approve %s`). Do not retry it, and do not work around it "+
			"or get the same effect another way. Go on with other work. Gate will tell you if they approve; then make exactly the same call again. "+
			"If it is still parked when you finish, say so.", record.ShortID())
	default:
		d.Reason += fmt.Sprintf(" The call is held for the person. Do not work around it: ask them to run `gate approve %s` "+
			"in their own terminal%s, wait until they have, then make exactly the same call again.", record.ShortID(), orOnPhone(record))
	}
	return d
}

func keptForOther(record Record, state string) string {
	next := "Gate will tell you if they approve; then make exactly the same call again."
	if record.Ticket == "" {
		next = "It has reached none of them, so tell the person; making exactly the same call again asks anew."
	}
	return " The call is " + state + " for the team's approvers. Do not work around it or get the same effect another way. Go on with other work. " + next
}

func orOnPhone(record Record) string {
	if record.Ticket == "" {
		return ""
	}
	return " or to answer on the phone"
}

// store keeps the call's record. One that is there already keeps its time, so that retrying prolongs nothing.
func (in Inquiry) store(p progress, parks bool) (Record, error) {
	record := p.record
	if record.Held = time.Now(); p.kept != nil {
		record = *p.kept
	}
	record.Parked, record.Session = parks, in.Call.Session
	if err := keep(record); err != nil {
		return record, err
	}
	if record.isOnPhone() {
		keepListening(in.Link)
	}
	return record, nil
}

// Unreleasable settles a question that cannot be held, such as one about
// unreadable stdin. Where it would have been held, it is refused.
func Unreleasable(d gate.Decision, holds bool) gate.Decision {
	if d.Verdict == gate.Ask && holds {
		d.Verdict = gate.Deny
		d.Reason += " Nobody can be relied on to answer a prompt here, so the call is stopped. Tell the person."
	}
	return d
}

func keep(record Record) error {
	sweep(state.Path("held"))
	return errors.Join(save(heldPath(record.ID()), record), state.WriteFile(runMark(record.Session), nil))
}

// List returns the calls that wait for the person, newest first, and what kept it from reading others.
func List() ([]Record, error) {
	records, err := all("held")
	return slices.DeleteFunc(records, func(r Record) bool { h, _ := r.heard(); return h.Decided }), err
}

// all returns the records of a folder that are still of use.
func all(folder string) (records []Record, err error) {
	entries, err := os.ReadDir(state.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok {
			continue
		}
		var r Record
		if loadErr := load(state.Path(folder, entry.Name()), &r); loadErr != nil {
			err = errors.Join(err, loadErr)
		} else if r.ID() == id && r.isCurrent() {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return b.Held.Compare(a.Held) })
	return records, err
}

// dismiss takes a call off the list without releasing it.
func dismiss(call Record) error {
	if err := os.Remove(heldPath(call.ID())); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func heldPath(id string) string { return state.Path("held", id+".json") }
