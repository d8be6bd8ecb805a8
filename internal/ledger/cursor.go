package ledger

import (
	"encoding/hex"
	"errors"
	"os"
	"strings"
)

// An Anchor is the ledger's last record at one moment. Verify takes its Hash.
type Anchor struct {
	Seq  uint64
	Hash string
}

// Anchor returns the last record's place in the chain, without reading any record. It is zero for an empty ledger.
func (r *Reader) Anchor() (Anchor, error) {
	h, err := r.ledger.currentHead()
	if errors.Is(err, os.ErrNotExist) {
		return Anchor{}, nil
	} else if err != nil {
		return Anchor{}, err
	}
	return Anchor{h.last.Seq, hex.EncodeToString(h.last.Hash[:])}, nil
}

// SkipPast has Next go on after the record with that number. It opens no record on the way.
func (r *Reader) SkipPast(seq uint64) error {
	segments, err := r.ledger.segments()
	if err != nil {
		return err
	}
	for _, s := range segments {
		if s.first <= seq && s.first > r.segment {
			r.segment, r.offset = s.first, 0
		}
	}
	err = r.ledger.lines(r.segment, r.offset, func(line []byte) error {
		if _, label, _ := strings.Cut(string(line[:min(len(line), 32)]), " "); seqOf(label) > seq {
			return errStop
		}
		r.offset += int64(len(line))
		return nil
	})
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}
