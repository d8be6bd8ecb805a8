package server

import (
	"slices"
	"strings"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
	"agentgate/redact"
)

// A card is a question as a page shows it, with every hidden character spelt out.
type card struct {
	store.Question
	Parts    []part   `json:"parts"`            // the command, divided at its marks
	Labels   []string `json:"labels,omitempty"` // for Options, which must come back unchanged
	Run      string   `json:"run"`
	IsParked bool     `json:"parked,omitempty"`
	Test     bool     `json:"test,omitempty"`
	// OnlyDeny says that the reader owns a call which needs someone else's yes.
	OnlyDeny bool `json:"onlyDeny,omitempty"`
	// Owner names the machine's owner to anyone else.
	Owner string `json:"owner,omitempty"`
}

type part struct {
	Text  string `json:"text"`
	Risky bool   `json:"risky,omitempty"`
}

func newCard(q store.Question) card {
	c := card{Question: q, Parts: divide(q.Command, q.Marks), Labels: visible(q.Options), Run: runTag(q.Session), Test: q.MachineID == "", IsParked: q.Parked()}
	c.Marks, c.Stakes, c.Files, c.Place, c.ExpiresAt = nil, visible(q.Stakes), visible(q.Files), visiblePlace(q.Place), q.WaitEndsAt()
	if q.Command != "" { // hooks repeat the command in the question
		c.Question.Question = strings.TrimSpace(strings.TrimSuffix(q.Question, "\n"+q.Command))
	}
	for _, text := range []*string{&c.Question.Question, &c.Context, &c.Placeholder, &c.Agent, &c.Project, &c.Tool, &c.Command, &c.Undo, &c.Report} {
		*text = redact.Visible(*text)
	}
	c.Offers = reworded(q.Offers, redact.Visible)
	if q.Answer != nil {
		c.Answer = new(*q.Answer)
		c.Answer.Words = redact.Visible(q.Answer.Words)
	}
	if c.Answer == nil && c.Cause != wire.ByRevoked { // a device's name was checked, and may hold an emoji's joiners
		c.By = redact.Visible(c.By)
	}
	return c
}

// runTag tells runs apart by the end of their ids, since many ids begin with a time.
func runTag(session string) string {
	runes := []rune(session)
	return string(runes[max(0, len(runes)-6):])
}

func visiblePlace(p store.Place) store.Place {
	return store.Place{Repo: redact.Visible(p.Repo), Branch: redact.Visible(p.Branch), Folder: redact.Visible(p.Folder)}
}

// card is newCard with what depends on who reads it.
func (c caller) card(q store.Question) card {
	shown := newCard(q)
	shown.OnlyDeny = !c.mayApprove(q)
	if !c.own().Has(q.PersonID) {
		shown.Owner = q.Person
	}
	return shown
}

func (c caller) cards(questions []store.Question) []card {
	cards := make([]card, len(questions))
	for i, q := range questions {
		cards[i] = c.card(q)
	}
	return cards
}

func visible(texts []string) (shown []string) {
	for _, text := range texts {
		shown = append(shown, redact.Visible(text))
	}
	return shown
}

// divide goes by the command and not by the marks, so that no marks, however
// wrong, can drop, repeat or split a character.
func divide(command string, marks [][2]int) []part {
	parts := []part{}
	start, risky := 0, false
	flush := func(end int) {
		if end > start {
			parts = append(parts, part{redact.Visible(command[start:end]), risky})
		}
		start = end
	}
	for i := range command {
		if marked := slices.ContainsFunc(marks, func(m [2]int) bool { return m[0] <= i && i < m[1] }); marked != risky {
			flush(i)
			risky = marked
		}
	}
	flush(len(command))
	return parts
}
