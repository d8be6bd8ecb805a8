package approval

import (
	"context"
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
}

// A Turn is the sole right to ask about a call. Other firings wait for it to end.
type Turn struct {
	firing Firing
	path   string
	lock   *os.File
}

// Await waits until no other firing is asking about the call. It fails only if
// ctx ends: without a usable state folder, every firing just has its own turn.
func Await(ctx context.Context, call Call, firing Firing) (*Turn, error) {
	turn := &Turn{firing: firing, path: state.Path("held", digest(call.ID()+firing.Session))}
	if state.MakeDir(state.Path("held")) != nil {
		return turn, nil
	}
	lock, err := os.OpenFile(turn.path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return turn, nil
	}
	for {
		if locked, err := state.Lock(lock, false); locked || err != nil {
			turn.lock = lock
			return turn, nil
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			_ = lock.Close()
			return nil, ctx.Err()
		}
	}
}

// Shared returns the decision that another firing of the same call came to.
func (t *Turn) Shared(judged gate.Decision) (gate.Decision, bool) {
	var o outcome
	if load(t.path+".answer", &o) != nil {
		return judged, false
	}
	if age := time.Since(o.Settled); age < 0 || age > sharedFor || !t.sameCall(o) {
		return judged, false
	}
	judged.Verdict, judged.Reason, judged.Rule, judged.By = gate.Verdict(o.Verdict), o.Reason, o.Rule, o.By
	return judged, true
}

func (t *Turn) sameCall(o outcome) bool {
	first, this := o.Firing, t.firing
	switch {
	case first.CallID != "" && this.CallID != "":
		return first.CallID == this.CallID
	case first.Event != this.Event && (first.CallID != "" || this.CallID != ""):
		// Cursor's second event lacks the id. There is one such event for each call.
		unused := !o.Followed
		o.Followed = true
		return unused && save(t.path+".answer", o) == nil
	case this.Began.Before(o.Settled):
		return true // it came while the question was pending
	}
	return first.Stamp == this.Stamp && isFresh(this.Stamp)
}

// Share leaves the decision for the call's other firings.
func (t *Turn) Share(d gate.Decision) {
	sweep(state.Path("held"))
	o := outcome{Firing: t.firing, Settled: time.Now(), Verdict: int(d.Verdict), Reason: d.Reason, Rule: d.Rule, By: d.By}
	_ = save(t.path+".answer", o) // at worst the person is asked twice
}

// End lets the next firing go on.
func (t *Turn) End() {
	if t.lock != nil {
		_ = t.lock.Close()
	}
}

// isFresh reports whether stamp is a recent time, and exact enough to tell calls apart.
func isFresh(stamp string) bool {
	at, err := time.Parse(time.RFC3339Nano, stamp)
	if millis, numberErr := strconv.ParseInt(stamp, 10, 64); numberErr == nil {
		at, err = time.UnixMilli(millis), nil
	}
	return err == nil && at.Nanosecond() != 0 && time.Since(at).Abs() < stampFresh
}
