package mcptool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/effect/gap"
)

// maxDepth is how deep in the arguments a value is still found by its key.
const maxDepth = 32

// An argument is one value, at any depth.
type argument struct {
	key   string // its own, or that of the list which it is in, as snake_case
	value gjson.Result
	depth int
}

type arguments []argument

func flatten(input string) (args arguments) {
	var walk func(key string, value gjson.Result, depth int)
	walk = func(key string, value gjson.Result, depth int) {
		value.Str = gap.Inert(value.Str)
		args = append(args, argument{key, value, depth})
		if depth == maxDepth || value.Type != gjson.JSON {
			return
		}
		value.ForEach(func(name, inner gjson.Result) bool {
			if value.IsObject() {
				walk(strings.Join(split(name.Str), "_"), inner, depth+1)
			} else {
				walk(key, inner, depth+1)
			}
			return true
		})
	}
	walk("", gjson.Parse(input), 0)
	return args
}

// isCutShort reports whether some values lie deeper than flatten goes.
func (a arguments) isCutShort() bool {
	return slices.ContainsFunc(a, func(arg argument) bool { return arg.depth == maxDepth && arg.value.Type == gjson.JSON })
}

// find returns the first value with one of the keys.
func (a arguments) find(keys string) (gjson.Result, bool) {
	for _, arg := range a {
		if among(arg.key, keys) {
			return arg.value, true
		}
	}
	return gjson.Result{}, false
}

// texts returns every string with one of the keys.
func (a arguments) texts(keys string) (texts []string) {
	for _, arg := range a {
		if arg.value.Type == gjson.String && arg.value.Str != "" && among(arg.key, keys) {
			texts = append(texts, arg.value.Str)
		}
	}
	return texts
}

func (a arguments) text(keys string) string {
	if texts := a.texts(keys); len(texts) > 0 {
		return texts[0]
	}
	return ""
}

// on reports whether a switch of the tool's own, not a field of its data, is on.
func (a arguments) on(keys string) bool {
	for _, arg := range a {
		if arg.depth <= 2 && among(arg.key, keys) {
			return arg.value.Type == gjson.True || arg.value.Type == gjson.String && among(strings.ToLower(arg.value.Str), "true client server all")
		}
	}
	return false
}

// isEmpty reports whether a filter picks everything.
func isEmpty(filter gjson.Result) bool {
	text := strings.Join(strings.Fields(filter.String()), "")
	return text == "" || text == "{}" || text == "[]" || text == "*"
}
