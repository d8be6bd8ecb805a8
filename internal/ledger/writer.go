package ledger

import (
	"errors"
	"os"
	"time"
)

// A writer holds the lock. It may be killed between any two steps, so a record
// is written before the head that counts it, and a head before the file it names.
type writer struct {
	*ledger
	head
	headFile *os.File
	file     *os.File // the segment being written
}

// lock waits for the ledger, and picks up where the last writer stopped.
func (l *ledger) lock() (*writer, error) {
	headFile, _, err := openPlain(l.path(headName), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	w := &writer{ledger: l, headFile: headFile}
	if err = acquire(headFile, patience); err == nil {
		err = w.resume()
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *writer) close() {
	w.file.Close()
	w.headFile.Close()
}

func (w *writer) resume() (err error) {
	if w.head, err = w.readHead(w.headFile); errors.Is(err, errAltered) {
		return w.rebuild()
	}
	if err != nil {
		return err
	}
	var size int64
	if w.file, size, err = openPlain(w.segmentPath(w.segment), os.O_RDWR|os.O_CREATE); err != nil || size == w.size {
		return err
	}
	if err := w.adopt(); err != nil || size == w.size {
		return err
	}
	// The file is torn or was tampered with. Leave it as it is, for Verify to judge.
	return w.rotate()
}

// adopt counts the records of a writer that was killed before it could.
func (w *writer) adopt() error {
	err := w.lines(w.segment, w.size, func(line []byte) error {
		if label, _, err := w.unseal(line); err != nil || label != w.last.next() {
			return errStop
		}
		w.count(line)
		return nil
	})
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

func (w *writer) count(line []byte) {
	w.last, w.size = w.last.then(line), w.size+int64(len(line))
}

// rebuild makes a head where there is none to trust. Unless the ledger is new,
// it says so in the chain, since records may have gone along with the old head.
func (w *writer) rebuild() error {
	segments, err := w.segments()
	if err != nil {
		return err
	}
	if w.oldest = 1; len(segments) == 0 {
		return w.rotate()
	}
	w.oldest = segments[0].first
	for _, s := range segments[max(0, len(segments)-2):] { // the newest may be empty
		w.last.Seq = max(w.last.Seq, s.first-1)
		if err := w.lines(s.first, 0, func(line []byte) error { w.count(line); return nil }); err != nil {
			return err
		}
	}
	if err := w.startSegment(); err != nil {
		return err
	}
	event := Event{Time: time.Now(), Kind: Repaired, Text: "the ledger's head was missing or did not open with this key"}
	return w.append(event.encode())
}

func (w *writer) append(event []byte) error {
	if w.size >= w.segmentLimit() {
		if err := w.rotate(); err != nil {
			return err
		}
	}
	line := w.seal(w.last.next(), event)
	if _, err := w.file.WriteAt(line, w.size); err != nil {
		return errors.Join(err, w.file.Truncate(w.size)) // on a full disk, take back the part that fitted
	}
	w.count(line)
	return w.writeHead(w.headFile, w.head)
}

// segmentLimit is small enough that rotation drops only a little at a time.
func (l *ledger) segmentLimit() int64 { return min(l.maxBytes/8, 8<<20) }

// rotate starts a segment, and drops the oldest ones to make room for it.
func (w *writer) rotate() error {
	segments, err := w.segments()
	if err != nil {
		return err
	}
	room, kept := w.maxBytes-w.segmentLimit(), len(segments)
	for kept > 0 && (segments[kept-1].size <= room || kept == len(segments)) {
		kept--
		room -= segments[kept].size
	}
	if kept > 0 {
		w.oldest = max(w.oldest, segments[kept].first)
	}
	if err := w.writeHead(w.headFile, w.head); err != nil {
		return err
	}
	for _, old := range segments[:kept] {
		_ = os.Remove(w.segmentPath(old.first)) // a reader may have it open; the next rotation tries again
	}
	return w.startSegment()
}

func (w *writer) startSegment() (err error) {
	w.file.Close()
	w.segment, w.size = w.last.Seq+1, 0
	if err := w.writeHead(w.headFile, w.head); err != nil {
		return err
	}
	// A file of this name can hold only the torn start of a record that nobody counted.
	w.file, _, err = openPlain(w.segmentPath(w.segment), os.O_RDWR|os.O_CREATE|os.O_TRUNC)
	return err
}
