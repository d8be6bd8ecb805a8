// Package ledger keeps the record of calls: append-only, hash-chained, redacted
// and encrypted. docs/reference/formats.md gives the format.
//
// Recording is on the path of every call, so it reads one small file, the
// head, and appends to one other, however long the ledger is. An error means
// only that the event was not recorded, and must never change a verdict.
package ledger

import (
	"crypto/cipher"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/seal"
	"agentgate/internal/sys/state"
	"agentgate/redact"
)

const (
	// patience is how long a hook waits for the lock before it leaves its event in the queue.
	patience = 100 * time.Millisecond
)

// Record adds a call and the decision on it.
func Record(cfg config.Ledger, call gate.Call, d gate.Decision) error {
	return add(cfg, func() Event { return callEvent(call, d) })
}

// Sending adds that a question about a call is about to go to an approver's host.
func Sending(cfg config.Ledger, call gate.Call, host string) error {
	return add(cfg, func() Event {
		c := clipper{gate.Decision{}.Redactor(call)}
		event := c.eventAbout(Sent, call)
		event.SentTo = c.clip(host, maxName)
		return event
	})
}

// Outcome adds what came of a call: whether it ran, and any note on its output.
func Outcome(cfg config.Ledger, call gate.Call, result Result, note string) error {
	return add(cfg, func() Event {
		c := clipper{gate.Decision{}.Redactor(call)}
		event := c.eventAbout(Ran, call)
		event.Result, event.Text = result, c.clip(note, maxText)
		if result == Skipped {
			event.Kind = NotRun
		}
		return event
	})
}

// Note adds something that a person did, such as "kill" or "trust".
func Note(cfg config.Ledger, kind, text string) error {
	c := clipper{new(redact.Redactor)}
	return add(cfg, func() Event { return Event{Kind: Kind(c.clip(kind, maxName)), Text: c.clip(text, maxText)} })
}

func add(cfg config.Ledger, describe func() Event) error {
	if cfg.Off {
		return nil
	}
	event := describe()
	event.Time = time.Now()
	l, err := open(cfg)
	if err == nil {
		err = l.add(event.encode())
	}
	if err != nil {
		return fmt.Errorf("the ledger was not written: %w", err)
	}
	return nil
}

// Dir returns the ledger's folder.
func Dir() string { return state.Path("ledger") }

// A ledger is the folder, with the key to its content.
type ledger struct {
	dir      string
	cipher   cipher.AEAD
	maxBytes int64
}

func open(cfg config.Ledger) (*ledger, error) {
	l := &ledger{dir: Dir(), maxBytes: config.DefaultLedgerMB << 20}
	if cfg.MaxMB > 0 {
		l.maxBytes = int64(min(cfg.MaxMB, 1<<30)) << 20
	}
	// A link in place of either folder could lead the record anywhere.
	for _, dir := range []string{filepath.Dir(l.dir), l.dir} {
		if err := state.MakeDir(dir); err != nil {
			return nil, err
		}
	}
	key, err := seal.Key(state.KeyPath("ledger"))
	if err != nil {
		return nil, err
	}
	l.cipher, err = seal.New(key)
	return l, err
}

func (l *ledger) path(elem ...string) string {
	return filepath.Join(l.dir, filepath.Join(elem...))
}

func (l *ledger) add(event []byte) error {
	w, err := l.lock()
	if errors.Is(err, errBusy) {
		return l.enqueue(event)
	}
	if err != nil {
		return err
	}
	defer w.close()
	return errors.Join(w.drain(), w.append(event))
}

var errBusy = errors.New("another process holds the ledger's lock")

// acquire polls, because a blocking wait on a stopped process could not be given up.
func acquire(file *os.File, limit time.Duration) error {
	start := time.Now()
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 5*time.Millisecond) {
		if locked, err := state.Lock(file, false); locked || err != nil {
			return err
		}
		if time.Since(start) > limit {
			return errBusy
		}
		time.Sleep(pause)
	}
}
