package approval

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
)

// collectWait is the length of one long poll for a late answer.
const collectWait = 20 * time.Second

// lateAnswer settles a call that is already held or parked, without ringing or waiting again.
func (in Inquiry) lateAnswer(p progress) progress {
	earlier, found := in.earlier(&p)
	if !found {
		return p
	}
	stillKept := p.away || in.Holds
	if earlier.Ticket == "" {
		if p.away && earlier.Parked {
			p.kept = &earlier
		}
		return p
	}
	answer, err := earlier.collect(in.Clock.Work, in.Link, 0)
	usable := isDecided(answer)
	if err == nil && answer.Verdict == gate.Allow {
		usable, err = in.Link.Use(in.Clock.Work, earlier.Ticket)
	}
	open := err != nil || isOpen(answer)
	if open && stillKept {
		p.kept = &earlier
		return p
	}
	if open {
		_ = earlier.Withdraw(in.Clock.Work, in.Link, "asked again") // its answer would count for nothing
		return p
	}
	_ = dismiss(earlier) // one that stays has had its one use
	if usable && useOnce(earlier.Ticket) {
		g := gate.Gate{Approver: answered(answer), KillSwitch: in.Link}
		p.Decision, p.shared, p.once = g.Settle(in.Clock.Work, in.Call, p.Decision), false, true
	}
	return p
}

// earlier finds the call among those kept for the person. It takes away any
// version of it that has gone out of date, whose yes must not count.
func (in Inquiry) earlier(p *progress) (same Record, found bool) {
	kept, _ := all("held")
	for _, r := range kept {
		switch {
		case r.Digest != p.record.Digest:
		case r.ID() == p.record.ID() && r.Binds == p.record.Binds:
			same, found = r, true
		case r.Ticket != "" || r.Parked:
			_ = r.Withdraw(in.Clock.Work, in.Link, "the call has changed")
			p.Reason += " Its scripts, target or commits have changed since it was put to the person, so no earlier answer counts."
		}
	}
	return same, found
}

func isOpen(a gate.Answer) bool { return a.Verdict == gate.Ask && a.Ticket != "" }

// isDecided reports whether a person has said yes or no. A kill only ends the question.
func isDecided(a gate.Answer) bool { return a.Verdict != gate.Ask && a.Ending != string(wire.Stopped) }

// answered is an approver whose answer is already there.
type answered gate.Answer

func (a answered) Ask(context.Context, gate.Question) (gate.Answer, error) {
	return gate.Answer(a), nil
}

// Withdraw takes a call off the list and off the phone, without releasing it.
func (r Record) Withdraw(ctx context.Context, link Link, why string) error {
	if r.Ticket != "" {
		_ = link.Withdraw(ctx, r.Ticket, why) // with the record gone, its answer counts for nothing
	}
	return dismiss(r)
}

// collect asks the approver what has become of the question. The first to hear of an end notes it, and makes any grant.
func (r Record) collect(ctx context.Context, link Link, wait time.Duration) (gate.Answer, error) {
	before, _ := r.heard()
	answer, err := link.Collect(ctx, cmp.Or(before.Ticket, r.Ticket), wait)
	if err != nil || isOpen(answer) {
		return answer, err
	}
	note := heard{Yes: answer.Verdict == gate.Allow, Decided: isDecided(answer), Message: answer.Message, Ticket: answer.Ticket}
	if create(r.heardPath(), note) == nil && note.Yes && answer.Scope != "" {
		_ = r.Grant(ctx, link, answer.Scope, cmp.Or(answer.By, "phone")) // the yes still counts once
	}
	return answer, nil
}

// A heard is a note that a question has ended on the phone. It lets Gate tell the
// agent without the network. It allows nothing: the approver is asked again for that.
type heard struct {
	Decided bool   `json:"decided"`
	Yes     bool   `json:"yes"`
	Message string `json:"message,omitempty"`
	Ticket  string `json:"ticket,omitempty"`
}

func (r Record) heardPath() string { return state.Path("held", digest(r.Ticket)+".heard") }

func (r Record) heard() (h heard, ok bool) {
	ok = r.Ticket != "" && load(r.heardPath(), &h) == nil
	return h, ok
}

// isOnPhone reports whether the question is still open there, as far as this machine has heard.
func (r Record) isOnPhone() bool {
	_, ended := r.heard()
	return r.Ticket != "" && !ended
}

// Listen waits for the answers to the questions that are left on the phone, and
// returns when none is. It returns at once if another process is listening.
func Listen(ctx context.Context, link Link) error {
	lock, mine := listenerLock()
	if !mine {
		return nil
	}
	defer lock.Close()
	listening := map[string]context.CancelFunc{}
	for ; ctx.Err() == nil; pause(ctx, time.Second) {
		kept, _ := all("held")
		open := map[string]context.CancelFunc{}
		for _, r := range slices.DeleteFunc(kept, func(r Record) bool { return !r.isOnPhone() }) {
			if open[r.Ticket] = listening[r.Ticket]; open[r.Ticket] == nil {
				open[r.Ticket] = r.listen(ctx, link)
			}
			delete(listening, r.Ticket)
		}
		for _, stop := range listening {
			stop()
		}
		if listening = open; len(open) == 0 {
			break
		}
	}
	return nil
}

func (r Record) listen(ctx context.Context, link Link) context.CancelFunc {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		for rest := time.Second; ctx.Err() == nil && r.isOnPhone(); pause(ctx, rest) {
			if _, err := r.collect(ctx, link, collectWait); err != nil {
				rest = min(2*rest, time.Minute)
			} else {
				rest = time.Second
			}
		}
	}()
	return stop
}

func listenerLock() (_ *os.File, mine bool) {
	lock, err := os.OpenFile(state.Path("held", "listener.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, false
	}
	if mine, _ = state.Lock(lock, false); !mine {
		lock.Close()
	}
	return lock, mine
}

// keepListening starts the listener if none runs. Without it, a late answer still counts when the call is made again.
func keepListening(link Link) {
	if lock, free := listenerLock(); free {
		lock.Close()
		_ = link.StartListener()
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
