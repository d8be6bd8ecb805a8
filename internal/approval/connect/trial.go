package connect

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
	"agentgate/redact"
)

const trialVersion = 1

// A trial is the last test question that a person answered: the only proof that an account reaches a phone.
type trial struct {
	Version int       `json:"version"`
	Account string    `json:"account"`
	At      time.Time `json:"at"`
}

func trialPath() string { return state.Path("setup", "answered.json") }

// Try asks a question that runs nothing, and returns the person's answer in a word or two.
func (a Account) Try(ctx context.Context, cfg config.Config) (string, error) {
	link := &Link{cfg: cfg, account: func() (Account, error) { return a, nil }}
	answer, err := link.Ask(ctx, gate.Question{Agent: "Gate", Tool: "Test", Text: "This is a test. Nothing will run."})
	if err != nil {
		return "", err
	}
	said := answer.Verdict.String()
	byPerson := a.Ntfy || answer.By != ""
	if answer.Ending == string(wire.Deferred) && byPerson {
		said = "leave to desk"
	} else if answer.Why != "" {
		return "", errors.New(redact.Visible(answer.Why))
	}
	data, _ := json.Marshal(trial{trialVersion, a.id, time.Now()}) // plain fields cannot fail
	return said, state.WriteFile(trialPath(), data)
}

// Answered returns when a person last answered Try for this account.
func (a Account) Answered() (time.Time, bool) {
	var last trial
	known := readJSON(trialPath(), &last) == nil && last.Version == trialVersion && last.Account == a.id
	return last.At, known
}

// ForgetAnswer takes back what Answered says, when the way to the phone has changed.
func ForgetAnswer() error { return os.RemoveAll(trialPath()) }
