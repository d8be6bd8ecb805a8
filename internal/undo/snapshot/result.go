package snapshot

import "fmt"

// An Outcome says how much of what a call destroys can be given back.
type Outcome int

// The outcomes of saving.
const (
	NothingToSave Outcome = iota // the call destroys no local work
	Whole                        // the work is saved, and the call risks nothing else
	Part                         // the work is saved, but the call also does harm that no snapshot holds
	Failed                       // the work is known, and could not be saved
	Unseen                       // the call may destroy local work, but the judge could not tell which
	Off                          // the work is known, and the person has turned snapshots off
)

// A Result is what came of saving for one call. The zero value had nothing to save.
type Result struct {
	Outcome Outcome
	ID      string // of the call's record, if it has one; for Failed and Unseen that holds only the cause
	Cause   string // Failed and Unseen: why the work is not saved, redacted
	holds   string // Whole and Part: what is saved, in a few words
}

// Words tells the person who is asked whether the call can be undone. It is "" if there was nothing to save.
func (r Result) Words() string {
	switch r.Outcome {
	case Whole:
		return fmt.Sprintf("Can be undone: gate undo %s restores %s.", r.ID, r.holds)
	case Part:
		return fmt.Sprintf("Can be undone only in part: gate undo %s restores %s, and nothing else that the call does.", r.ID, r.holds)
	case Failed, Unseen:
		return "Cannot be undone: " + r.Cause + "."
	case Off:
		return "Cannot be undone: snapshots are off."
	}
	return ""
}

// WordsIfHeld is Words for a call that is held. Its snapshot is dropped and made again on release, so it has no id yet.
func (r Result) WordsIfHeld() string {
	switch r.Outcome {
	case Whole:
		return fmt.Sprintf("Can be undone: Gate saves %s first.", r.holds)
	case Part:
		return fmt.Sprintf("Can be undone only in part: Gate saves %s first, and nothing else that the call changes.", r.holds)
	}
	return r.Words()
}
