package approval

import (
	"os"
	"strconv"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/state"
)

const (
	sharedFor  = time.Minute // long enough for a host to get to its next hook
	stampFresh = time.Hour
	lockPoll   = 10 * time.Millisecond
)

// A Firing is one run of the hook. One call can cause several, when a host
// loads two hook files or fires two events.
type Firing struct {
	Session string    `json:"session"`
	CallID  string    `json:"call_id"`
	Stamp   string    `json:"stamp"` // the host's timestamp, for hosts without call ids
	Event   string    `json:"event"`
	Began   time.Time `json:"began"`
}

type outcome struct {
	Firing  Firing    `json:"firing"`
	Settled time.Time `json:"settled"`
	Verdict int       `json:"verdict"`
	Reason  string    `json:"reason"`
	Rule    string    `json:"rule"`
	By      string    `json:"by"`
	// Followed says that an event without an id has had its share.
	Followed bool `json:"followed"`
	// Once says that the yes was for one use, so that only a firing which is surely of the same call shares it.
	Once bool `json:"once,omitempty"`
	// AtDesk says that the person left the question to whoever is there.
	AtDesk bool `json:"at_desk,omitempty"`
}

// A turn is the sole right to ask about a call. Other firings wait for it to end.
type turn struct {
	firing Firing
	path   string
	lock   *os.File
}

// awaitTurn waits until no other firing is asking about the call. Without a
// usable state folder, every firing just has its own turn.
func (in Inquiry) awaitTurn(p progress) progress {
	t := &turn{firing: in.Firing, path: state.Path("held", digest(p.record.ID()+in.Firing.Session))}
	if state.MakeDir(state.Path("held")) == nil {
		t.lock, _ = os.OpenFile(t.path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	}
	for t.lock != nil {
		if locked, err := state.Lock(t.lock, false); locked || err != nil {
			break
		}
		select {
		case <-time.After(lockPoll):
			p.waited = true
		case <-p.wait.Done():
			_ = t.lock.Close()
			return p
		}
	}
	p.turn = t
	return p
}

// sharedAnswer takes the decision that another firing of the same call came to.
func (in Inquiry) sharedAnswer(p progress) progress {
	var o outcome
	if p.turn == nil || load(p.turn.path+".answer", &o) != nil {
		return p
	}
	if age := time.Since(o.Settled); age < 0 || age > sharedFor || !p.turn.sameCall(o) {
		return p
	}
	p.Verdict, p.Reason, p.Rule, p.By, p.shared = gate.Verdict(o.Verdict), o.Reason, o.Rule, o.By, true
	if p.atDesk = o.AtDesk; p.Verdict != gate.Deny {
		p.Decision = in.unlessKilled(p.Decision)
	}
	return p
}

func (t *turn) sameCall(o outcome) bool {
	first, this := o.Firing, t.firing
	switch {
	case first.CallID != "" && this.CallID != "":
		return first.CallID == this.CallID
	case first.Event != this.Event && (first.CallID != "" || this.CallID != ""):
		// Cursor's second event lacks the id. There is one such event for each call.
		unused := !o.Followed
		o.Followed = true
		return unused && save(t.path+".answer", o) == nil
	case this.Began.Before(o.Settled) && !o.Once:
		return true // it came while the question was pending
	}
	return first.Stamp == this.Stamp && isFresh(this.Stamp)
}

// end lets the next firing go on, and leaves it the decision.
func (t *turn) end(d gate.Decision, p progress) error {
	defer t.lock.Close()
	if p.shared {
		return nil
	}
	sweep(state.Path("held"))
	return save(t.path+".answer", outcome{
		Firing: t.firing, Settled: time.Now(), Verdict: int(d.Verdict), Reason: d.Reason, Rule: d.Rule, By: d.By, Once: p.once, AtDesk: p.atDesk,
	})
}

// isFresh reports whether stamp is a recent time, and exact enough to tell calls apart.
func isFresh(stamp string) bool {
	at, err := time.Parse(time.RFC3339Nano, stamp)
	if millis, numberErr := strconv.ParseInt(stamp, 10, 64); numberErr == nil {
		at, err = time.UnixMilli(millis), nil
	}
	return err == nil && at.Nanosecond() != 0 && time.Since(at).Abs() < stampFresh
}
