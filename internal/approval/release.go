package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/state"
)

// ReleaseLasts is how long the release of a held call waits for the agent to try again.
// That of a parked call waits until a day after it was parked.
const ReleaseLasts = 10 * time.Minute

// ErrNeedsOther says why a call cannot be released on its own machine.
var ErrNeedsOther = errors.New("this call needs a yes from someone other than this machine's owner; ask an approver to answer it on the team's server")

// Release lets a held or parked call through once. Only a person's command may call it.
func Release(ctx context.Context, link Link, record Record) error {
	if record.NeedsOther {
		return ErrNeedsOther
	}
	if err := record.checkScripts(); err != nil {
		return fmt.Errorf("%w; have the agent try again, then approve that", err)
	}
	sweep(state.Path("releases"))
	record.Released, record.Nonce = time.Now(), rand.Text()
	if err := save(releasePath(record.ID()), record); err != nil {
		return err
	}
	return record.Withdraw(ctx, link, "released at the desk")
}

// release allows a call that the person has let through with gate approve.
func (in Inquiry) release(p progress) progress {
	if !p.NeedsOther && takeRelease(p.record) {
		p.Verdict, p.By, p.Reason = gate.Allow, "gate approve", "Gate: the person released this call."
		p.Decision, p.shared, p.once = in.unlessKilled(p.Decision), false, true
	}
	return p
}

// takeRelease uses up a call's release, if it has one that is still good.
func takeRelease(call Record) bool {
	var release Record
	path := releasePath(call.ID())
	if load(path, &release) != nil || release.Released.IsZero() || !release.isCurrent() {
		return false
	}
	defer os.Remove(path)
	unchanged := release.Binds == "" || release.Binds == call.Binds
	return useOnce(release.Nonce) && unchanged
}

// useOnce is true for one caller alone. In the sandbox releases/ is read-only, so it is this mark that makes a yes single-use.
func useOnce(nonce string) bool { return state.CreateFile(usedPath(nonce), nil) == nil }

func usedPath(nonce string) string { return state.Path("held", digest(nonce)+".used") }

// isCurrent reports whether the record is still of use: waiting for the person, or released and waiting for the agent.
func (r Record) isCurrent() bool {
	within := func(since time.Time, length time.Duration) bool {
		return time.Since(since) >= 0 && time.Since(since) < length
	}
	switch {
	case r.Released.IsZero():
		return time.Since(r.Held) < heldLasts
	case exists(usedPath(r.Nonce)):
		return false
	case r.Parked:
		return within(r.Held, heldLasts)
	}
	return within(r.Released, ReleaseLasts)
}

// releasePath is apart from the held calls, so that the sandbox can let a hook hold a call but not release one.
func releasePath(id string) string { return state.Path("releases", id+".json") }
