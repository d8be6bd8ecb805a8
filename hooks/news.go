package hooks

import (
	"strings"

	"github.com/tidwall/gjson"
)

// CanTell reports whether the answer to this event can carry news to the agent, whatever its verdict.
func (r *Request) CanTell() bool {
	switch {
	case r.guessed:
		return false
	case r.Stage == Before:
		return r.dialect.tellsBefore
	}
	return r.Stage == After && r.dialect.tellsAfter
}

// Tell returns a copy of the request whose Answer, Rewrite, Screen and Warn also
// give the agent news. Unless CanTell, the news is dropped.
func (r *Request) Tell(news string) *Request {
	told := *r
	if r.CanTell() {
		told.news = strings.TrimSpace(news)
	}
	return &told
}

// Resume answers the event TurnEnds so that the agent goes on, with reason as its next prompt. It
// reports false where the host cannot do that, or has just done so: the agent must be able to finish.
func (r *Request) Resume(reason string) (Reply, bool) {
	if reason = shorten(reason); r.Turn != TurnEnds || !r.firstFinish || r.dialect.resume == nil || reason == "" {
		return Reply{}, false
	}
	return r.dialect.resume(reason), true
}

// isFirstFinish reports whether a payload says that no hook has resumed the agent since the person's prompt.
func isFirstFinish(p gjson.Result) bool {
	if loops := p.Get("loop_count"); loops.Exists() { // Cursor, which also reports a run that the person broke off
		return loops.Int() == 0 && p.Get("status").Str == "completed"
	}
	return p.Get("stop_hook_active").Type == gjson.False || p.Get("resumed").Type == gjson.False
}

// standsAtPrompt reports whether a payload says that the host is waiting for the person to permit a call.
func standsAtPrompt(p gjson.Result) bool {
	kind := p.Get("notification_type").Str
	return kind == "permission_prompt" || kind == "ToolPermission"
}

// resumeBy returns the answer of hosts that resume an agent by refusing its finish with a word.
func resumeBy(decision string) func(reason string) Reply {
	return func(reason string) Reply {
		return printed(object("decision", quote(decision), "reason", quote(reason)))
	}
}

// report hands back a tool's output, with any news before the warnings.
func (r *Request) report(s *screening) Reply {
	s.news = r.news
	return r.dialect.report(r, s)
}
