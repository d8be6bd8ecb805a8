package ledger

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"agentgate/internal/sys/state"
)

// The queue is a folder of events whose hooks could not get the lock in time.
// It exists only while it has some, so the usual writer pays one look for it.
const queueName = "queue"

func (l *ledger) enqueue(event []byte) (err error) {
	name := strconv.FormatInt(time.Now().UnixNano(), 10) + "-" + rand.Text()
	for range 10 { // a writer may remove the folder at any moment while it is empty
		if err = state.WriteFile(l.path(queueName, name), l.seal(queueName+" "+name, event)); err == nil {
			break
		}
	}
	return err
}

// queued visits the waiting events, oldest first, and reports whether there is a queue.
func (l *ledger) queued(visit func(path string, event []byte) error) (bool, error) {
	if info, err := os.Lstat(l.path(queueName)); err != nil || !info.IsDir() {
		return false, nil
	}
	entries, err := os.ReadDir(l.path(queueName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return true, err
	}
	for _, entry := range entries {
		path := l.path(queueName, entry.Name())
		line, _ := state.ReadFile(path, maxLine) // what cannot be read does not unseal
		if label, event, err := l.unseal(line); err == nil && label == queueName+" "+entry.Name() {
			if err := visit(path, event); err != nil {
				return true, err
			}
		} else if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), ".") && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(path) // left by a hook that was killed while writing it
		}
	}
	return true, nil
}

// drain moves waiting events into the chain, for no longer than a hook would wait.
func (w *writer) drain() error {
	start := time.Now()
	exists, err := w.queued(func(path string, event []byte) error {
		if time.Since(start) > patience {
			return errStop
		}
		if err := w.append(event); err != nil {
			return err
		}
		return os.Remove(path)
	})
	if exists {
		_ = os.Remove(w.path(queueName)) // fails if more have come
	}
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}
