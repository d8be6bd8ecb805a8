package ledger

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/redact"
)

// An Event is one entry in the ledger. Its text is redacted and bounded.
type Event struct {
	Seq  uint64    `json:"seq"` // 0 while it waits in the queue
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	Text string    `json:"text,omitempty"` // the reason for a verdict, or a note

	Host    string   `json:"host,omitempty"`
	Session string   `json:"session,omitempty"`
	Call    string   `json:"call,omitempty"` // the host's id, which ties an outcome to its call
	Dir     string   `json:"dir,omitempty"`
	Project string   `json:"project,omitempty"`
	Tool    string   `json:"tool,omitempty"`
	Actions []Action `json:"actions,omitempty"`

	Verdict     string       `json:"verdict,omitempty"`
	Level       string       `json:"level,omitempty"`
	Rule        string       `json:"rule,omitempty"`
	Target      string       `json:"target,omitempty"` // what the call lands on beyond this disk
	TargetClass string       `json:"target_class,omitempty"`
	By          string       `json:"by,omitempty"`
	SentTo      string       `json:"sent_to,omitempty"`
	Ending      string       `json:"ending,omitempty"` // of the question on the phone
	Result      Result       `json:"result,omitempty"` // of an outcome, if the host says
	Undo        string       `json:"undo,omitempty"`
	Contacts    []string     `json:"contacts,omitempty"` // the hosts that the call would reach
	Findings    []Finding    `json:"findings,omitempty"` // those that are more than routine
	Grants      []gate.Grant `json:"grants,omitempty"`   // what a remembered yes to its question covers
	Omitted     int          `json:"omitted,omitempty"`  // how many items the lists had no room for
}

// A Kind is a type of event. Those not named here are a person's actions.
type Kind string

// The kinds of event that Gate writes by itself.
const (
	Judged   Kind = "call"
	Sent     Kind = "sent" // a question is about to leave the machine; its call's record follows, unless the hook is killed
	Ran      Kind = "outcome"
	NotRun   Kind = "skipped" // a kind of its own, since readers take an outcome to mean that the call ran
	Repaired Kind = "repair"  // the head was lost, and was worked out again
)

// A Result says whether a call ran.
type Result string

// The results.
const (
	Done    Result = "ran"
	Skipped Result = "skipped"
)

// An Action is what a tool was asked to do. Content written to files is not kept.
type Action struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// A Finding is one effect of a call.
type Finding struct {
	Level   string `json:"level"`
	Effect  string `json:"effect"`
	Target  string `json:"target,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// The bounds of an event, in bytes and items.
const (
	maxName    = 256
	maxText    = 1024
	maxActions = 8192 // for all of a call's actions together
	maxItems   = 16
)

func (c clipper) eventAbout(kind Kind, call gate.Call) Event {
	event := Event{
		Kind: kind, Host: c.clip(call.Host, maxName), Session: c.id(call.Session), Call: c.id(call.ID),
		Dir: c.clip(call.Dir, maxText), Tool: c.clip(call.Tool, maxName),
	}
	actions := keep(&event, call.Actions)
	for _, a := range actions {
		event.Actions = append(event.Actions, Action{string(a.Kind), c.clip(a.Subject(), maxActions/len(actions))})
	}
	return event
}

func callEvent(call gate.Call, d gate.Decision) Event {
	c := clipper{d.Redactor(call)}
	event := c.eventAbout(Judged, call)
	event.Verdict, event.Level, event.Rule = d.Verdict.String(), d.Level, c.clip(d.Rule, maxName)
	event.Text, event.Project = c.clip(d.Reason, maxText), c.clip(d.Project, maxText)
	event.By, event.SentTo, event.Undo = c.clip(d.By, maxName), c.clip(d.SentTo, maxName), c.clip(d.Undo, maxName)
	event.Ending, event.Grants = c.clip(d.Ending, maxName), d.Grants
	event.Target, event.TargetClass = c.clip(d.Target, maxName), d.TargetClass
	var stopping, notable []gate.Finding // what stopped the call must not be crowded out
	for _, f := range d.Findings {
		if f.Effect == string(effect.Contact) {
			event.contact(c.clip(hostOf(f.Target), maxName))
		}
		if f.Verdict != gate.Pass {
			stopping = append(stopping, f)
		} else if f.Level != effect.Routine.String() {
			notable = append(notable, f)
		}
	}
	for _, f := range keep(&event, append(stopping, notable...)) {
		event.Findings = append(event.Findings, Finding{f.Level, f.Effect, c.clip(f.Target, maxName), c.clip(f.Rule, maxName), c.clip(f.Summary, maxName)})
	}
	return event
}

func keep[T any](event *Event, items []T) []T {
	event.Omitted += max(0, len(items)-maxItems)
	return items[:min(len(items), maxItems)]
}

func hostOf(target string) string {
	if address, err := url.Parse(target); err == nil && address.Host != "" {
		target = address.Hostname()
	} else if _, rest, ok := strings.Cut(target, "://"); ok { // parts of it are unknown
		target, _, _ = strings.Cut(rest, "/")
	}
	return target[strings.LastIndexByte(target, '@')+1:]
}

func (e *Event) contact(host string) {
	switch {
	case host == "" || slices.Contains(e.Contacts, host):
	case len(e.Contacts) == maxItems:
		e.Omitted++
	default:
		e.Contacts = append(e.Contacts, host)
	}
}

// A clipper makes the texts of one event fit to store.
type clipper struct{ *redact.Redactor }

// clip redacts text, and only then cuts it: half a token would not be recognised.
func (c clipper) clip(text string, limit int) string {
	const reach = 64 << 10 // redacting further would cost time and change nothing
	size := len(text)
	if size > reach {
		text = text[:strings.LastIndexAny(text[:reach], " \t\n\"',;")+1]
	}
	if text = c.String(gap.Show(text)); len(text) <= limit && size <= reach {
		return text
	}
	return strings.ToValidUTF8(text[:min(limit, len(text))], "") + "… (cut from " + strconv.Itoa(size) + " bytes)"
}

// id bounds a host's identifier. These look random, so only a sure secret is hidden.
func (c clipper) id(text string) string {
	if len(text) > maxName || slices.ContainsFunc(redact.Find(text), func(m redact.Match) bool { return m.Name != "random" }) {
		return c.clip(text, maxName)
	}
	return text
}
