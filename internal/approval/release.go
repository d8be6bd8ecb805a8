package approval

import (
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/state"
)

// ReleaseLasts is how long a release waits for the agent to try again.
const ReleaseLasts = 10 * time.Minute

// Release lets a held call through once. Only a person's command may call it.
func Release(record Record) error {
	if err := record.checkScripts(); err != nil {
		return fmt.Errorf("%w; have the agent try again, then approve that", err)
	}
	sweep(state.Path("releases"))
	record.Released, record.Nonce = time.Now(), rand.Text()
	if err := save(releasePath(record.ID()), record); err != nil {
		return err
	}
	return Dismiss(record)
}

// release allows a call that the person has let through with gate approve.
func (in Inquiry) release(p progress) progress {
	if takeRelease(p.record.ID()) {
		p.Verdict, p.By, p.Reason = gate.Allow, "gate approve", "Gate: the person released this call."
		p.Decision, p.shared = in.unlessKilled(p.Decision), false
	}
	return p
}

// takeRelease uses up a call's release, if it has one that is still good.
func takeRelease(id string) bool {
	var record Record
	if load(releasePath(id), &record) != nil {
		return false
	}
	if age := time.Since(record.Released); age < 0 || age > ReleaseLasts {
		return false
	}
	// In the sandbox releases/ is read-only, so it is the mark that makes a release single-use.
	if state.CreateFile(state.Path("held", digest(record.Nonce)+".used"), nil) != nil {
		return false
	}
	_ = os.Remove(releasePath(id))
	return true
}

// releasePath is apart from the held calls, so that the sandbox can let a hook hold a call but not release one.
func releasePath(id string) string { return state.Path("releases", id+".json") }
