package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Subject returns what an event is about: a command, a tool and its target, or a note.
func (e *Event) Subject() string {
	var parts []string
	for _, a := range e.Actions {
		if a.Kind == "shell" {
			parts = append(parts, a.Text)
		} else {
			parts = append(parts, a.Kind+" "+a.Text)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), e.Tool, e.Text)
}

// RunTag returns the end of the session's id, by which the dashboard shows a run too. Some hosts start their ids with a time.
func (e *Event) RunTag() string { return e.Session[max(0, len(e.Session)-6):] }

// IsOfRun reports whether id is the event's session or its tag.
func (e *Event) IsOfRun(id string) bool {
	return e.Session != "" && (strings.EqualFold(id, e.Session) || strings.EqualFold(id, e.RunTag()))
}

// WasAsked reports whether the event is a call that Gate had a question about, whatever came of that.
func (e *Event) WasAsked() bool {
	return e.Kind == Judged && (e.Verdict == "ask" || e.By == "held" || e.By == "parked" || len(e.Grants) > 0)
}

// A Filter selects events. The zero value selects all.
type Filter struct {
	Kind, Host, Session, Rule, Project, Text string

	since    time.Time
	verdicts []string
}

// SetSince takes an age, such as 90m or 7d, or a local date.
func (f *Filter) SetSince(when string) error {
	if days, err := strconv.ParseUint(strings.TrimSuffix(when, "d"), 10, 16); err == nil && strings.HasSuffix(when, "d") {
		f.since = time.Now().AddDate(0, 0, -int(days))
		return nil
	}
	if age, err := time.ParseDuration(when); err == nil && age >= 0 {
		f.since = time.Now().Add(-age)
		return nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if since, err := time.ParseInLocation(layout, when, time.Local); err == nil {
			f.since = since
			return nil
		}
	}
	return errors.New("use an age such as 90m or 7d, or a date such as 2026-01-31")
}

// SetVerdicts takes verdicts separated by commas.
func (f *Filter) SetVerdicts(list string) error {
	for verdict := range strings.SplitSeq(strings.ToLower(list), ",") {
		if verdict = strings.TrimSpace(verdict); !slices.Contains([]string{"pass", "allow", "ask", "deny"}, verdict) {
			return errors.New("use pass, allow, ask or deny")
		}
		f.verdicts = append(f.verdicts, verdict)
	}
	return nil
}

// Match reports whether the filter selects an event.
func (f *Filter) Match(e Event) bool {
	is := func(want, got string) bool { return want == "" || strings.EqualFold(want, got) }
	return is(f.Kind, string(e.Kind)) && is(f.Host, e.Host) && (f.Session == "" || e.IsOfRun(f.Session)) && !e.Time.Before(f.since) &&
		(f.verdicts == nil || slices.Contains(f.verdicts, e.Verdict)) &&
		(f.Rule == "" || e.meets(f.Rule)) && (f.Project == "" || e.isIn(f.Project)) &&
		(f.Text == "" || strings.Contains(strings.ToLower(e.Subject()+"\n"+e.Text), strings.ToLower(f.Text)))
}

func (e *Event) meets(rule string) bool {
	under := func(name string) bool { return strings.HasPrefix(name+".", rule+".") }
	return under(e.Rule) || slices.ContainsFunc(e.Findings, func(f Finding) bool { return under(f.Rule) })
}

func (e *Event) isIn(project string) bool {
	folder := filepath.Clean(cmp.Or(e.Project, e.Dir, "/"))
	abs, _ := filepath.Abs(project) // without it, the name may still match
	return folder == abs || filepath.Base(folder) == project
}

// Get returns the event with a sequence number.
func (r *Reader) Get(seq uint64) (event Event, err error) {
	segments, err := r.ledger.segments()
	if err != nil {
		return Event{}, err
	}
	segments = slices.DeleteFunc(segments, func(s segment) bool { return s.first > seq })
	if len(segments) > 0 {
		err = r.ledger.lines(segments[len(segments)-1].first, 0, func(line []byte) error {
			if label, _, _ := r.ledger.unseal(line); seqOf(label) == seq {
				event, _ = r.event(line)
			}
			return nil
		})
	}
	if err == nil && event.Seq == 0 {
		err = fmt.Errorf("the ledger has no readable record %d; gate audit verify shows what it holds", seq)
	}
	return event, err
}

// A Summary counts calls.
type Summary struct {
	Calls         int            `json:"calls"`
	From          time.Time      `json:"from,omitzero"`
	To            time.Time      `json:"to,omitzero"`
	Verdicts      map[string]int `json:"verdicts"`
	Hosts         map[string]int `json:"hosts"`
	Interruptions map[string]int `json:"interruptions"` // by rule: calls that were stopped or put to a person
	Approvers     map[string]int `json:"approvers"`
	SentTo        map[string]int `json:"sent_to"`
	Contacts      map[string]int `json:"contacts"` // of calls that were not denied
}

// Summarize counts the calls that the filter selects.
func (r *Reader) Summarize(filter Filter) (Summary, error) {
	var s Summary
	for _, counts := range []*map[string]int{&s.Verdicts, &s.Hosts, &s.Interruptions, &s.Approvers, &s.SentTo, &s.Contacts} {
		*counts = map[string]int{}
	}
	err := r.Rest(func(e Event) error {
		if e.Kind == Judged && filter.Match(e) {
			s.add(e)
		}
		return nil
	})
	return s, err
}

func (s *Summary) add(e Event) {
	if s.Calls++; s.Calls == 1 {
		s.From = e.Time
	}
	s.To = e.Time
	count := func(counts map[string]int, name string) {
		if name != "" {
			counts[name]++
		}
	}
	count(s.Verdicts, e.Verdict)
	count(s.Hosts, e.Host)
	count(s.Approvers, e.By)
	count(s.SentTo, e.SentTo)
	if e.Verdict == "ask" || e.Verdict == "deny" || e.By != "" {
		count(s.Interruptions, cmp.Or(e.Rule, "(no rule)"))
	}
	if e.Verdict != "deny" {
		for _, host := range e.Contacts {
			count(s.Contacts, host)
		}
	}
}
