package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
)

// A Report is the result of checking the whole ledger.
type Report struct {
	Records int     `json:"records"`
	First   uint64  `json:"first,omitempty"`
	Last    uint64  `json:"last,omitempty"`
	Hash    string  `json:"hash,omitempty"` // of the last record, and so of all before it
	Queued  int     `json:"queued,omitempty"`
	Faults  []Fault `json:"faults"` // in order, up to maxFaults
}

// A Fault is a place where the ledger is not as it was written.
type Fault struct {
	Seq    uint64 `json:"seq"`
	Kind   string `json:"kind"` // altered, missing, reordered or unproven
	Detail string `json:"detail"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`

	through uint64 // missing: the last of the gap
}

const maxFaults = 20

// Verify checks every record against the key, the chain and the head. An anchor
// is a Hash from an earlier report, which the chain must still hold.
func (r *Reader) Verify(anchor string) (Report, error) {
	// The head is read first: records that hooks add meanwhile only run past it.
	h, headErr := r.ledger.currentHead()
	segments, err := r.ledger.segments()
	if err != nil {
		return Report{}, err
	}
	v := verifier{ledger: r.ledger, head: h, anchor: strings.ToLower(anchor), report: Report{Faults: []Fault{}}}
	for _, s := range segments {
		v.file, v.line = r.ledger.segmentPath(s.first), 0
		if err := r.ledger.lines(s.first, 0, v.check); err != nil {
			return Report{}, err
		}
	}
	v.file, v.line = "", 0
	v.finish(headErr)
	_, err = r.ledger.queued(func(string, []byte) error { v.report.Queued++; return nil })
	return v.report, err
}

// A verifier walks the chain. After a fault it carries on from the record in hand.
type verifier struct {
	ledger *ledger
	head   head
	anchor string
	report Report

	last   link
	broken bool // the last line was no record, so its hash means nothing
	file   string
	line   int
}

func (v *verifier) fault(seq uint64, kind, detail string) {
	if len(v.report.Faults) < maxFaults {
		v.report.Faults = append(v.report.Faults, Fault{Seq: seq, Kind: kind, Detail: detail, File: v.file, Line: v.line})
	}
}

func (v *verifier) check(line []byte) error {
	v.line++
	label, content, err := v.ledger.unseal(line)
	seq := seqOf(label)
	if v.last.Seq == 0 && v.head.oldest > 1 {
		v.last.Seq, v.broken = min(v.head.oldest, max(seq, 1))-1, true // rotation dropped what came before
	}
	switch {
	case err != nil || seq == 0:
		v.fault(v.last.Seq+1, "altered", "was altered, or written with another key")
		if v.broken = true; seq == v.last.Seq+1 {
			v.last.Seq++
		}
		return nil
	case seq <= v.last.Seq:
		v.misplaced(seq)
		return nil
	case seq > v.last.Seq+1:
		v.missing(seq - 1)
	case label != v.last.next() && !v.broken:
		v.fault(v.last.Seq, "altered", fmt.Sprintf("is not the one that record %d was written after", seq))
	}
	v.accept(link{seq, sha256.Sum256(line)}, content)
	return nil
}

func (v *verifier) accept(record link, content []byte) {
	v.last, v.broken = record, false
	v.report.Last, v.report.Hash = record.Seq, hex.EncodeToString(record.Hash[:])
	if v.report.Records++; v.report.First == 0 {
		v.report.First = record.Seq
	}
	if v.report.Hash == v.anchor {
		v.anchor = ""
	}
	if record.Seq == v.head.last.Seq && record != v.head.last {
		v.fault(record.Seq, "altered", "is not the one that the head ends with")
	}
	// Quotes within values are escaped, so only the field itself can match.
	if bytes.Contains(content, []byte(`"kind":"`+Repaired+`"`)) {
		v.fault(record.Seq, "unproven", "follows the loss of the head, so records before it may be missing")
	}
}

// missing reports a gap that ends at through, unless the last fault or a rotation explains it.
func (v *verifier) missing(through uint64) {
	from, faults := v.last.Seq+1, len(v.report.Faults)
	if faults > 0 && v.report.Faults[faults-1].Seq == from && v.broken {
		from++
	}
	if faults == maxFaults || from > through {
		return
	}
	if now, err := v.ledger.currentHead(); err == nil && now.oldest > through {
		return
	}
	detail := "is missing"
	if through > from {
		detail = fmt.Sprintf("is missing, as are those up to %d", through)
	}
	v.fault(from, "missing", detail)
	v.report.Faults[faults].through = through
}

// misplaced reports a record that comes too late. If it was thought missing, it was only moved.
func (v *verifier) misplaced(seq uint64) {
	for i := range v.report.Faults {
		if f := &v.report.Faults[i]; f.Seq <= seq && seq <= f.through {
			if f.Seq == seq {
				f.Kind, f.Detail = "reordered", fmt.Sprintf("is out of order: it comes after record %d", v.last.Seq)
			}
			return
		}
	}
	v.fault(seq, "reordered", fmt.Sprintf("comes again after record %d", v.last.Seq))
}

func (v *verifier) finish(headErr error) {
	switch {
	case headErr == nil && v.last.Seq < v.head.last.Seq:
		v.last.Seq = max(v.last.Seq, v.head.oldest-1)
		v.missing(v.head.last.Seq)
	case headErr != nil && v.last.Seq > 0:
		how := "does not open with this key"
		if errors.Is(headErr, os.ErrNotExist) {
			how = "is gone"
		}
		v.fault(v.last.Seq+1, "unproven", "and later ones may be missing: the head, which counts them, "+how)
	}
	if v.anchor != "" {
		v.fault(v.last.Seq, "unproven", "does not descend from the anchor: the ledger was rewritten, or has rotated past it")
	}
}
