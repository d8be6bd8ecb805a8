package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/state"
	"agentgate/redact"
)

const (
	maxScript = 16 << 20
	shortID   = 8
)

// A Record is a held, parked or released call. Its words are those of a question on the phone, with secrets hidden.
type Record struct {
	Digest  string    `json:"digest"` // of the exact call, secrets included
	Agent   string    `json:"agent"`
	Dir     string    `json:"dir"`
	Text    string    `json:"text"`
	Scripts []Script  `json:"scripts,omitempty"`
	Stakes  []string  `json:"stakes,omitempty"`
	Undo    string    `json:"undo,omitempty"`
	Held    time.Time `json:"held"`

	Session string       `json:"session,omitempty"`
	Project string       `json:"project,omitempty"`
	Grants  []gate.Grant `json:"grants,omitempty"` // what a wider yes would cover
	Binds   string       `json:"binds,omitempty"`  // a yes counts only while this digest of its target and commits is the same
	Parked  bool         `json:"parked,omitempty"` // it was kept because the person is away
	Ticket  string       `json:"ticket,omitempty"` // of its question, if that was left on the phone

	NeedsOther bool `json:"needs_other,omitempty"` // as in gate.Decision, so it cannot be released here

	Released time.Time `json:"made,omitzero"`
	Nonce    string    `json:"nonce,omitempty"` // names the mark that the release's one use leaves
}

// A Script is a file that the call runs, as it was when the call was judged.
type Script struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

func describe(call gate.Call, digest string, judged gate.Decision) (Record, error) {
	q, err := gate.NewQuestion(call, judged)
	record := Record{
		Digest: digest, Agent: q.Agent, Dir: call.Dir, Text: q.Text, Stakes: q.Stakes,
		Session: call.Session, Project: judged.Project, Grants: judged.Grants, NeedsOther: judged.NeedsOther,
	}
	if q.Cut {
		record.Stakes = append(record.Stakes, "Only part of the call is shown.")
	}
	for _, path := range judged.Scripts {
		record.Scripts = append(record.Scripts, Script{Path: path, Digest: fileDigest(path)})
	}
	return record, err
}

// ID names the call. It covers what the person is shown, so that editing a held
// file to look harmless yields a release for nothing, and it covers the
// scripts, so that changing one voids the release.
func (r Record) ID() string {
	shown := fmt.Sprintf("%q %q %q %q %q", r.Digest, r.Agent, r.Dir, r.Text, r.Scripts)
	if r.NeedsOther { // so no answer from before the rule came is an answer to this
		shown += " needs other"
	}
	return digest(shown)
}

// ShortID is the start of ID, for people.
func (r Record) ShortID() string { return r.ID()[:shortID] }

// checkScripts fails if a script is no longer as it was judged.
func (r Record) checkScripts() error {
	for _, script := range r.Scripts {
		if fileDigest(script.Path) != script.Digest {
			return fmt.Errorf("%s has changed since the call was judged", redact.Visible(script.Path))
		}
	}
	return nil
}

func fileDigest(path string) string {
	data, err := state.ReadFile(path, maxScript)
	if err != nil {
		return "unreadable"
	}
	return digest(string(data))
}

func digest(text string) string {
	sum := sha256.New()
	_, _ = io.WriteString(sum, text) // a hash never fails
	return hex.EncodeToString(sum.Sum(nil))
}
