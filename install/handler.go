package install

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"agentgate/internal/jsonedit"
)

// A handler is one hook in a host's settings. Each host uses a few of the keys.
type handler struct {
	Name       string `json:"name,omitempty"`
	Type       string `json:"type,omitempty"`
	Matcher    string `json:"matcher,omitempty"`
	Command    string `json:"command,omitempty"`
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
	Linux      string `json:"linux,omitempty"`
	OSX        string `json:"osx,omitempty"`
	Windows    string `json:"windows,omitempty"`
	Shell      string `json:"shell,omitempty"`
	Timeout    int    `json:"timeout,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
	FailClosed bool   `json:"failClosed,omitempty"`
	OnFailure  string `json:"onFailure,omitempty"`
	ShowOutput bool   `json:"show_output,omitempty"`
}

func (h handler) calls(program func(line string) bool) bool {
	return slices.ContainsFunc([]string{h.Command, h.Bash, h.PowerShell, h.Linux, h.OSX, h.Windows}, program)
}

// A hook is a handler and the event it serves, with its group's matcher, if any, moved into it.
type hook struct {
	event string
	handler
}

// wanted returns the hooks that Gate needs in this host.
func (h Host) wanted(l launch) (hooks []hook) {
	for _, event := range h.before {
		hooks = append(hooks, hook{event, h.handler(l, true)})
	}
	after := h.handler(l, false)
	after.Matcher = h.outside
	return append(hooks, hook{h.after, after})
}

// register makes Gate's hooks in doc the wanted ones, and reports whether they were not.
func (h Host) register(doc *jsonedit.Document, l launch) (changed bool, err error) {
	wanted, have := h.wanted(l), map[hook]int{}
	found := find(doc, isGate)
	for _, each := range found {
		have[each.hook]++
	}
	missing := slices.ContainsFunc(wanted, func(each hook) bool { return have[each] == 0 })
	if !missing && len(found) == len(wanted) {
		return false, nil
	}
	if _, err := remove(doc, isGate); err != nil {
		return false, err
	}
	if h.versioned {
		if err := doc.Default(1, "version"); err != nil {
			return false, err
		}
	}
	for _, each := range wanted {
		if err := doc.Append(h.entry(each.handler), "hooks", each.event); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (h Host) entry(one handler) any {
	if !h.grouped {
		return one
	}
	matcher := one.Matcher
	one.Matcher = ""
	return struct {
		Matcher string    `json:"matcher,omitempty"`
		Hooks   []handler `json:"hooks"`
	}{matcher, []handler{one}}
}

func isGate(each hook) bool { return each.calls(callsGate) }

// isPushary matches the hooks with which Pushary decides a call. Those that only notify can stay.
func isPushary(each hook) bool {
	deciding := []string{"PreToolUse", "PermissionRequest", "permissionRequest", "beforeReadFile"}
	for _, h := range Hosts() {
		deciding = append(deciding, h.before...)
	}
	return each.calls(callsPushary) && !isGate(each) && slices.Contains(deciding, each.event)
}

// A placed hook knows its path in the document.
type placed struct {
	hook
	path []string
}

// find returns the hooks that match, whether they are in groups or not.
func find(doc *jsonedit.Document, match func(hook) bool) (found []placed) {
	var walk func(event, matcher string, value any, path []string)
	walk = func(event, matcher string, value any, path []string) {
		list, _ := value.([]any)
		for i, element := range list {
			at, each := slices.Concat(path, []string{strconv.Itoa(i)}), hook{event, decode(element, matcher)}
			if object, _ := element.(map[string]any); object["hooks"] != nil {
				walk(event, each.Matcher, object["hooks"], append(at, "hooks"))
			} else if match(each) {
				found = append(found, placed{each, at})
			}
		}
	}
	events, _ := doc.Get("hooks").(map[string]any)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		walk(event, "", events[event], []string{"hooks", event})
	}
	return found
}

// decode reads what it can of a handler, which may be another tool's and of any shape.
func decode(value any, matcher string) handler {
	one := handler{Matcher: matcher}
	data, _ := json.Marshal(value)
	_ = json.Unmarshal(data, &one)
	return one
}

// remove takes out the hooks that match, and the groups and lists that they leave empty.
func remove(doc *jsonedit.Document, match func(hook) bool) (changed bool, err error) {
	for _, each := range slices.Backward(find(doc, match)) {
		path := each.path
		if group := path[:3]; len(path) == 5 && len(doc.Get(path[:len(path)-1]...).([]any)) == 1 {
			path = group
		}
		for ; len(path) > 0; path = path[:len(path)-1] {
			if err := doc.Remove(path...); err != nil {
				return false, err
			}
			if !doc.Empty(path[:len(path)-1]...) {
				break
			}
		}
		changed = true
	}
	return changed, nil
}

// hollow reports whether doc holds nothing but what register adds round the hooks.
func hollow(doc *jsonedit.Document) bool {
	return doc.Empty() || !doc.HasComment() && reflect.DeepEqual(doc.Get(), map[string]any{"version": 1.0})
}
