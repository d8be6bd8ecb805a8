package hooks

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// A Filter cleans one text that came from source, and may warn about it.
type Filter func(source, text string) (clean, warning string)

// Screen answers a Request of the stage After. The result of a web, search or
// MCP tool goes through filter, and is replaced where the host allows that.
// Warnings reach the agent either way. Other tools' output is never altered.
func (r *Request) Screen(filter Filter) Reply {
	s := &screening{source: r.source()}
	if s.source != "" {
		s.filter = filter
	}
	return r.report(s)
}

// Warn answers a Request of the stage After with a warning for the agent.
func (r *Request) Warn(warning string) Reply {
	return r.report(&screening{warnings: []string{warning}})
}

// source names where the output came from, or is empty for local tools.
func (r *Request) source() string {
	if len(r.Call.Actions) == 0 {
		return ""
	}
	switch first := r.Call.Actions[0]; {
	case first.Kind == gate.FetchURL:
		return first.URL
	case first.Kind == gate.SearchWeb:
		return "web search"
	case r.input.external:
		return "MCP tool " + strings.TrimPrefix(first.Server+"/"+first.Name, "/")
	}
	return ""
}

// A screening is one output's way through a Filter. Without a filter it finds nothing.
type screening struct {
	filter   Filter
	source   string
	news     string // for the agent, and not about the output
	warnings []string
	altered  bool // the filter took something out, beyond marking the source
}

const maxWarnings = 3

func (s *screening) warning() string { return shorten(s.news + "\n" + strings.Join(s.warnings, "\n")) }

// clean filters one text, and reports whether it is still there whole.
func (s *screening) clean(text string) (clean string, whole bool) {
	clean, warning := s.filter(s.source, text)
	if warning != "" && len(s.warnings) < maxWarnings && !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
	whole = strings.Contains(clean, strings.TrimSpace(text))
	s.altered = s.altered || !whole
	return clean, whole
}

// inspect is for hosts that can only add a warning.
func (s *screening) inspect(output gjson.Result) { s.replaced(output) }

// replaced returns the output with its texts cleaned and its shape kept, or
// nothing if it would be the same.
func (s *screening) replaced(output gjson.Result) string {
	if s.filter == nil {
		return ""
	}
	var out strings.Builder
	if !s.copy(&out, "text", output) {
		return ""
	}
	return out.String()
}

// flattened is for hosts whose only way to replace an output is to reject it
// with a message. That marks the call as failed, so it is done only if
// something had to be taken out.
func (s *screening) flattened(output gjson.Result) string {
	cleaned := gjson.Parse(s.replaced(output))
	if !s.altered {
		return ""
	}
	return strings.TrimSpace(cleaned.String() + "\n" + s.warning())
}

// copy writes value, found under key, with its texts cleaned. It reports whether any changed.
func (s *screening) copy(out *strings.Builder, key string, value gjson.Result) (changed bool) {
	if value.Type != gjson.JSON {
		cleaned := s.leaf(key, value)
		out.WriteString(cleaned)
		return cleaned != value.Raw
	}
	brackets, comma := "{}", ""
	if value.IsArray() {
		brackets = "[]"
	}
	out.WriteByte(brackets[0])
	for name, item := range value.ForEach {
		out.WriteString(comma)
		if comma = ","; value.IsObject() {
			key = name.Str
			out.WriteString(name.Raw + ":")
		}
		changed = s.copy(out, key, item) || changed
	}
	out.WriteByte(brackets[1])
	return changed
}

// leaf marks the fields that hold prose. Others, such as a type or an id, must
// stay as they are unless they hide something.
func (s *screening) leaf(key string, value gjson.Result) string {
	if value.Str == "" || (key == "data" || key == "blob") && !strings.ContainsAny(value.Str, " \n") {
		return value.Raw // not text, or an encoded image
	}
	clean, whole := s.clean(value.Str)
	prose := key == "text" || key == "result" || key == "results" || key == "content"
	switch {
	case clean == value.Str, whole && !prose:
		return value.Raw
	case clean == "":
		return `""`
	}
	return quote(clean)
}
