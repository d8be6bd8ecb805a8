package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"agentgate/gate"
	"agentgate/internal/approval/grant"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/wire"
)

// A suggestion is a grant that would have spared the person some questions.
type suggestion struct {
	ID        uint64 `json:"id"` // the ledger's latest such question, for gate allow
	Words     string `json:"words"`
	Project   string `json:"project"`
	Questions int    `json:"questions"`

	refused bool
}

// suggestGrants proposes what was asked about more than once in the last 30 days, was never refused, and is not yet granted.
func suggestGrants(c *console, asJSON bool) error {
	found, err := repeatedQuestions()
	if err != nil {
		return err
	}
	if asJSON {
		return c.printJSON(found)
	}
	if len(found) == 0 {
		c.printf("No question has come back in the last 30 days that a grant would spare you.\n")
	}
	for _, s := range found {
		c.printf("%s, in %s\n    asked %s; to grant it: %s\n", heldLine(s.Words), heldLine(s.Project),
			plaintext.Count(s.Questions, "time"), c.paint(bold, fmt.Sprint("gate allow ", s.ID)))
	}
	return nil
}

func repeatedQuestions() ([]suggestion, error) {
	var recent ledger.Filter
	reader, err := ledger.Open()
	if err == nil {
		err = errors.Join(recent.SetSince("30d"), reader.SkipTo(recent))
	}
	if err != nil {
		return nil, err
	}
	byGrant := map[string]suggestion{}
	waiting := map[[2]string]bool{} // a held or parked call is one question, however often the agent tries it
	err = reader.Next(func(e ledger.Event) error {
		if !e.WasAsked() || !recent.Match(e) || e.Project == "" {
			return nil
		}
		call, questions := [2]string{e.Session, e.Subject()}, 1
		if waiting[call] || e.By == "grant" { // nobody was asked anew
			questions = 0
		}
		waiting[call] = e.By == "held" || e.By == "parked"
		scope := grant.In(e.Project, "")
		if len(e.Grants) > 0 && !grant.Cover(scope, e.Grants) {
			key := fmt.Sprint(scope, e.Grants)
			before := byGrant[key]
			byGrant[key] = suggestion{e.Seq, gate.Decision{Grants: e.Grants}.GrantWords(), scope.Project, before.Questions + questions, before.refused || e.Ending == string(wire.Denied)}
		}
		return nil
	})
	found := []suggestion{}
	for _, s := range byGrant {
		if s.Questions > 1 && !s.refused {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b suggestion) int { return cmp.Or(b.Questions-a.Questions, cmp.Compare(b.ID, a.ID)) })
	return found, err
}
