package install

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tables are TOML, with a [[hooks]] table for each hook. The rest of the text is never touched.
type tables struct{ Host }

// A table has every key that Kimi Code knows. One more would void its whole config.
type table struct {
	Event   string `toml:"event"`
	Matcher string `toml:"matcher,omitempty"`
	Command string `toml:"command"`
	Timeout int    `toml:"timeout"`
}

type tableList struct {
	Hooks []table `toml:"hooks"`
}

func withoutMark(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

func (tables) find(text []byte, match func(hook) bool) (found []placed, err error) {
	var list tableList
	if err := toml.Unmarshal(withoutMark(text), &list); err != nil {
		return nil, fmt.Errorf("it cannot be read as TOML: %w", err)
	}
	for i, t := range list.Hooks {
		if each := (hook{t.Event, handler{Matcher: t.Matcher, Command: t.Command, Timeout: t.Timeout}}); match(each) {
			found = append(found, placed{each, []string{t.Event, strconv.Itoa(i)}})
		}
	}
	return found, nil
}

func (f tables) with(text []byte, o Options) ([]byte, error) {
	l, err := f.launch(o)
	if err != nil {
		return nil, err
	}
	found, _ := f.find(text, isGate) // without reports a text that cannot be read
	wanted := f.wanted(l)
	if slices.EqualFunc(found, wanted, func(have placed, want hook) bool { return have.hook == want }) {
		return text, nil
	}
	if text, err = f.without(withoutMark(text), isGate); err != nil {
		return nil, err
	}
	var list tableList
	for _, want := range wanted {
		list.Hooks = append(list.Hooks, table{want.event, want.Matcher, want.Command, want.Timeout})
	}
	added, err := toml.Marshal(list)
	if err != nil {
		return nil, err
	}
	if len(text) > 0 {
		added = slices.Concat(when(!bytes.HasSuffix(text, []byte("\n")), []byte("\n")), []byte("\n"), added)
	}
	if bytes.Contains(text, []byte("\r\n")) {
		added = bytes.ReplaceAll(added, []byte("\n"), []byte("\r\n"))
	}
	if _, err := f.find(slices.Concat(text, added), isGate); err != nil { // an empty list cannot be added to
		text = regexp.MustCompile(`(?m)^hooks\s*=\s*\[\s*\][ \t]*\r?\n?`).ReplaceAll(text, nil)
	}
	text = slices.Concat(text, added)
	if _, err := f.find(text, isGate); err != nil {
		return nil, errInline
	}
	return text, nil
}

var errInline = errors.New("its hooks are one list; write each as a [[hooks]] table")

func (f tables) without(text []byte, match func(hook) bool) ([]byte, error) {
	found, err := f.find(text, match)
	if err != nil || len(found) == 0 {
		return text, err
	}
	text = bytes.Clone(withoutMark(text))
	spans := tableSpans(text)
	if len(spans) == 0 {
		return nil, errInline
	}
	for _, each := range slices.Backward(found) {
		i, _ := strconv.Atoi(each.path[1])
		text = slices.Delete(text, spans[i].start, spans[i].end)
	}
	return text, nil
}

type span struct{ start, end int }

// tableSpans finds each [[hooks]] table in valid TOML: from the blank line above it, if there is one, to the end of its last key's line.
func tableSpans(text []byte) (spans []span) {
	lineStart := func(at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }
	lineEnd := func(r unstable.Range) int {
		end := int(r.Offset + r.Length)
		rest, _, _ := bytes.Cut(text[end:], []byte("\n"))
		return min(end+len(rest)+1, len(text))
	}
	var parser unstable.Parser
	inside := false
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			if inside {
				spans[len(spans)-1].end = lineEnd(node.Raw)
			}
			continue
		}
		key := node.Key()
		key.Next()
		if inside = node.Kind == unstable.ArrayTable && string(key.Node().Data) == "hooks" && key.IsLast(); !inside {
			continue
		}
		start := lineStart(int(key.Node().Raw.Offset))
		if above := lineStart(max(start-1, 0)); len(bytes.TrimSpace(text[above:start])) == 0 {
			start = above
		}
		spans = append(spans, span{start, lineEnd(key.Node().Raw)})
	}
	return spans
}
