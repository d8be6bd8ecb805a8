package server

import (
	"fmt"
	"slices"

	"agentgate/internal/server/store"
	"agentgate/redact"
)

// redacted hides the secrets in a question before it is stored. Gate's hook has
// done so already, but an agent that asks over MCP sends whatever it likes.
func redacted(c store.Content) store.Content {
	command := c.Command
	for _, text := range []*string{
		&c.Question, &c.Context, &c.Placeholder, &c.Agent, &c.Project, &c.Tool, &c.Command, &c.Undo, &c.Repo, &c.Branch, &c.Folder, &c.Report,
		&c.Rule, &c.Level, &c.Target,
	} {
		*text = redact.String(*text)
	}
	if c.Command != command {
		c.Marks = nil // they would point at the wrong text
	}
	c.Stakes, c.Files, c.Options = redactedList(c.Stakes), redactedList(c.Files), redactedOptions(c.Options)
	c.Offers = reworded(c.Offers, redact.String)
	return c
}

func reworded(offers []store.Offer, reword func(string) string) (changed []store.Offer) {
	for _, offer := range offers {
		changed = append(changed, store.Offer{Scope: offer.Scope, Words: reword(offer.Words)})
	}
	return changed
}

func redactedList(texts []string) (hidden []string) {
	for _, text := range texts {
		hidden = append(hidden, redact.String(text))
	}
	return hidden
}

// redactedOptions numbers the options that differed only in their secrets, since an answer names its option by text.
func redactedOptions(options []string) []string {
	hidden := redactedList(options)
	for i, option := range hidden {
		if option != options[i] && slices.Index(hidden, option) < i {
			hidden[i] = fmt.Sprintf("%s (%d)", option, i+1)
		}
	}
	return hidden
}
