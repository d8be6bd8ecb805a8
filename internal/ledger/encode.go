package ledger

import (
	"strconv"
	"time"
	"unicode/utf8"

	"agentgate/gate"
)

// encode returns the event as JSON, less its sequence number. It is written by
// hand because encoding/json's first use costs more than the rest of recording.
func (e *Event) encode() []byte {
	out := append(make([]byte, 0, 1024), `{"time":"`...)
	out = append(e.Time.UTC().AppendFormat(out, time.RFC3339Nano), '"')
	out = appendFields(out,
		"kind", string(e.Kind), "text", e.Text, "host", e.Host, "session", e.Session, "call", e.Call, "dir", e.Dir, "project", e.Project,
		"tool", e.Tool, "verdict", e.Verdict, "level", e.Level, "rule", e.Rule, "by", e.By, "sent_to", e.SentTo, "undo", e.Undo,
		"target", e.Target, "target_class", e.TargetClass, "ending", e.Ending, "result", string(e.Result))
	out = appendList(out, "actions", e.Actions, func(out []byte, a Action) []byte {
		return append(appendFields(append(out, '{'), "kind", a.Kind, "text", a.Text), '}')
	})
	out = appendList(out, "contacts", e.Contacts, appendString)
	out = appendList(out, "findings", e.Findings, func(out []byte, f Finding) []byte {
		return append(appendFields(append(out, '{'), "level", f.Level, "effect", f.Effect, "target", f.Target, "rule", f.Rule, "summary", f.Summary), '}')
	})
	out = appendList(out, "grants", e.Grants, func(out []byte, g gate.Grant) []byte {
		if out = appendFields(append(out, '{'), "rule", g.Rule, "target", g.Target, "words", g.Words); g.IfSaved {
			out = append(appendKey(out, "if_saved"), "true"...)
		}
		return append(out, '}')
	})
	if e.Omitted > 0 {
		out = strconv.AppendInt(appendKey(out, "omitted"), int64(e.Omitted), 10)
	}
	return append(out, '}')
}

func appendKey(out []byte, key string) []byte {
	if out[len(out)-1] != '{' {
		out = append(out, ',')
	}
	return append(appendString(out, key), ':')
}

// appendFields takes keys and values in turn, and leaves out the empty values.
func appendFields(out []byte, pairs ...string) []byte {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			out = appendString(appendKey(out, pairs[i]), pairs[i+1])
		}
	}
	return out
}

func appendList[T any](out []byte, key string, items []T, appendItem func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return out
	}
	out = append(appendKey(out, key), '[')
	for _, item := range items {
		out = append(appendItem(out, item), ',')
	}
	return append(out[:len(out)-1], ']')
}

func appendString(out []byte, text string) []byte {
	const digits = "0123456789abcdef"
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r < ' ':
			out = append(out, '\\', 'u', '0', '0', digits[r>>4], digits[r&0xF])
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
