package hooks

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

var errStranger = errors.New("stdin comes from an agent that Gate does not know, so it cannot tell what the call does; " +
	"have the agent call gate hook --host generic, or take Gate out of its settings")

// A stranger is an agent that speaks no known dialect. Gate cannot tell its tools apart, nor what it takes
// for an answer, so it judges nothing and refuses in every way that a host is known to understand.
func stranger() dialect {
	return dialect{
		name: "unknown",
		sent: func(gjson.Result) bool { return false },
		read: func(r *Request, p gjson.Result) {
			r.Call.Tool = cmp.Or(p.Get("tool_name").Str, p.Get("toolName").Str, p.Get("toolCall.name").Str)
			r.input.err = errStranger
			if stopsNothing(cmp.Or(p.Get("hook_event_name").Str, p.Get("event").Str)) {
				r.Stage = Unrelated
			}
		},
		answer: func(_ *Request, a answer) Reply {
			if a.verdict != gate.Deny {
				return Reply{}
			}
			const deny = `"deny"`
			reason, reply := quote(a.reason), refusal(a.reason)
			reply.Stdout = printed(object(
				"decision", deny, "reason", reason, "permission", deny, "permissionDecision", deny, "permissionDecisionReason", reason, "cancel", "true",
				"hookSpecificOutput", specific("PreToolUse", "permissionDecision", deny, "permissionDecisionReason", reason),
			)).Stdout
			return reply
		},
		report: func(*Request, *screening) Reply { return Reply{} },
	}
}

// stopsNothing reports whether an event's name shows that no call waits on it. To refuse a finish would keep the agent running for ever.
func stopsNothing(event string) bool {
	event = strings.ToLower(event)
	return strings.HasPrefix(event, "post") || strings.HasPrefix(event, "after") ||
		slices.ContainsFunc([]string{"session", "prompt", "stop", "notification"}, func(word string) bool { return strings.Contains(event, word) })
}

// isStrange reports whether a whole payload that no dialect claims is another agent's. It is not if it says nothing
// at all, or if it is a bare call of a tool and the hook's line says whose.
func isStrange(p gjson.Result, named bool) bool {
	bareCall := p.Get("tool_name").Exists() && !p.Get("hook_event_name").Exists() && !p.Get("event").Exists()
	explained := named && bareCall
	return p.Get("@keys.0").Exists() && !explained
}

// capitalised reports whether an event is spelt as Claude Code spells them.
func capitalised(event string) bool { return event != "" && 'A' <= event[0] && event[0] <= 'Z' }
