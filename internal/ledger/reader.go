package ledger

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"agentgate/internal/config"
)

// A Reader reads the ledger while hooks write to it. It changes no record.
type Reader struct {
	ledger *ledger
	// Skipped counts the records that could not be read. Verify says why.
	Skipped int

	segment uint64 // where Next goes on from
	offset  int64
}

// Open returns a reader at the start of the ledger.
func Open() (*Reader, error) {
	l, err := open(config.Ledger{})
	if err != nil {
		return nil, err
	}
	if _, err := l.currentHead(); err != nil && !errors.Is(err, errAltered) && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	return &Reader{ledger: l}, nil
}

// currentHead reads the head between writes, unless the lock is stuck.
func (l *ledger) currentHead() (head, error) {
	file, _, err := openPlain(l.path(headName), os.O_RDONLY)
	if err != nil {
		return head{}, err
	}
	defer file.Close()
	_ = acquire(file, 300*time.Millisecond)
	return l.readHead(file)
}

// SkipTo passes over the events that are too old for the filter, opening only a few of them.
func (r *Reader) SkipTo(filter Filter) error {
	const stride = 256
	if filter.since.IsZero() {
		return nil
	}
	floor := filter.since.Add(-time.Minute) // an event that waited for the lock is a little out of order
	isOld := func(line []byte) bool {
		event, ok := (&Reader{ledger: r.ledger}).event(line)
		return ok && event.Time.Before(floor)
	}
	segments, err := r.ledger.segments()
	for _, s := range segments {
		var old bool
		_ = r.ledger.lines(s.first, 0, func(line []byte) error { old = isOld(line); return errStop })
		if !old {
			break
		}
		r.segment = s.first
	}
	var offset, count int64
	_ = r.ledger.lines(r.segment, 0, func(line []byte) error { // if this fails, more is read than need be
		if count%stride == 0 {
			if !isOld(line) {
				return errStop
			}
			r.offset = offset
		}
		offset, count = offset+int64(len(line)), count+1
		return nil
	})
	return err
}

// Next visits, in order, the events that this reader has not yet passed.
func (r *Reader) Next(visit func(Event) error) error {
	segments, err := r.ledger.segments()
	if err != nil {
		return err
	}
	for _, s := range segments {
		if s.first > r.segment {
			r.segment, r.offset = s.first, 0
		}
		if s.first < r.segment || s.size <= r.offset {
			continue
		}
		err := r.ledger.lines(s.first, r.offset, func(line []byte) error {
			r.offset += int64(len(line))
			if event, ok := r.event(line); ok {
				return visit(event)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Last returns the newest n events that match, oldest first, and leaves the
// reader at the end. It opens no more of the ledger than it must.
func (r *Reader) Last(n int, match func(Event) bool) ([]Event, error) {
	segments, err := r.ledger.segments()
	var events []Event
	start, offset := r.segment, r.offset
	segments = slices.DeleteFunc(segments, func(s segment) bool { return s.first < start })
	for i := len(segments) - 1; i >= 0 && len(events) < n && err == nil; i-- {
		var lines [][]byte
		var size int64
		if segments[i].first == start {
			size = offset
		}
		err = r.ledger.lines(segments[i].first, size, func(line []byte) error {
			lines, size = append(lines, slices.Clone(line)), size+int64(len(line))
			return nil
		})
		if i == len(segments)-1 {
			r.segment, r.offset = segments[i].first, size
		}
		for j := len(lines) - 1; j >= 0 && len(events) < n; j-- {
			if event, ok := r.event(lines[j]); ok && match(event) {
				events = append(events, event)
			}
		}
	}
	slices.Reverse(events)
	return events, err
}

// Rest is like Next, and then visits the events that wait in the queue.
func (r *Reader) Rest(visit func(Event) error) error {
	if err := r.Next(visit); err != nil {
		return err
	}
	_, err := r.ledger.queued(func(_ string, content []byte) error {
		var event Event
		if err := json.Unmarshal(content, &event); err != nil {
			return err
		}
		return visit(event)
	})
	return err
}

func (r *Reader) event(line []byte) (event Event, ok bool) {
	label, content, err := r.ledger.unseal(line)
	if err != nil || json.Unmarshal(content, &event) != nil {
		r.Skipped++
		return Event{}, false
	}
	event.Seq = seqOf(label)
	return event, true
}
