package install

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"agentgate/internal/sys/jsonedit"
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
	// Gate never writes these. Either keeps a hook from stopping calls.
	Async bool   `json:"async,omitempty"`
	If    string `json:"if,omitempty"`

	altered bool // it is in a file of Gate's own, which is not as this Gate writes it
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
	for _, event := range h.hooks.Before {
		hooks = append(hooks, hook{event, h.handler(l, true)})
	}
	after := h.handler(l, false)
	after.Matcher = h.hooks.Reported
	for _, event := range h.hooks.After {
		hooks = append(hooks, hook{event, after})
	}
	for _, event := range slices.Concat(h.hooks.Turns, h.hooks.Desk) { // these fail open: to refuse a finish would keep the agent running for ever
		hooks = append(hooks, hook{event, h.handler(l, false)})
	}
	return hooks
}

// register makes Gate's hooks in doc the wanted ones. Each stays in its place if it can, because
// Codex approves hooks by position, and silently skips another tool's that has moved up.
func (h Host) register(doc *jsonedit.Document, l launch) error {
	if h.hooks.Versioned {
		if err := doc.Default(1, "version"); err != nil {
			return err
		}
	}
	return h.placeAll(doc, []string{"hooks"}, h.wanted(l))
}

// placeAll is register for the events in the object at root.
func (h Host) placeAll(doc *jsonedit.Document, root []string, wanted []hook) error {
	var kept [][]string
	for _, want := range wanted {
		path, err := h.place(doc, root, want)
		if err != nil {
			return err
		}
		kept = append(kept, path)
	}
	return remove(doc, slices.DeleteFunc(findBelow(doc, root, isGate), func(each placed) bool {
		return slices.ContainsFunc(kept, func(path []string) bool { return slices.Equal(path, each.path) })
	}))
}

// place mends the hook that Gate has for the same event, or else adds one. It returns its path.
func (h Host) place(doc *jsonedit.Document, root []string, want hook) ([]string, error) {
	sameEvent := func(each hook) bool { return isGate(each) && each.event == want.event }
	for _, old := range findBelow(doc, root, sameEvent) {
		switch {
		case old.grouped() != h.hooks.Grouped:
		case old.hook == want:
			return old.path, nil
		case !old.grouped():
			return old.path, doc.Replace(want.handler, old.path...)
		case old.Matcher == want.Matcher:
			want.Matcher = "" // its group has it
			return old.path, doc.Replace(want.handler, old.path...)
		case old.alone(doc):
			return old.path, doc.Replace(h.entry(want.handler), old.group()...)
		}
	}
	if err := doc.Append(h.entry(want.handler), append(slices.Clone(root), want.event)...); err != nil {
		return nil, err
	}
	found := findBelow(doc, root, sameEvent)
	return found[len(found)-1].path, nil
}

func (h Host) entry(one handler) any {
	if !h.hooks.Grouped {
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
		deciding = append(deciding, h.hooks.Before...)
	}
	return each.calls(callsPushary) && !isGate(each) && slices.Contains(deciding, each.event)
}

// A placed hook knows its path in the document.
type placed struct {
	hook
	path []string
}

func (p placed) grouped() bool { return p.path[len(p.path)-2] == "hooks" }

// group returns the path of a grouped hook's group.
func (p placed) group() []string { return p.path[:len(p.path)-2] }

// alone reports whether the hook has a group to itself.
func (p placed) alone(doc *jsonedit.Document) bool {
	return p.grouped() && len(doc.Get(p.path[:len(p.path)-1]...).([]any)) == 1
}

// find returns the hooks that match, whether they are in groups or not.
func find(doc *jsonedit.Document, match func(hook) bool) []placed {
	return findBelow(doc, []string{"hooks"}, match)
}

// findBelow is find for the events in the object at root.
func findBelow(doc *jsonedit.Document, root []string, match func(hook) bool) (found []placed) {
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
	events, _ := doc.Get(root...).(map[string]any)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		walk(event, "", events[event], append(slices.Clone(root), event))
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

// remove takes out hooks that find returned, and the groups and lists that they leave empty.
func remove(doc *jsonedit.Document, found []placed) error {
	for _, each := range slices.Backward(found) {
		path := each.path
		if each.alone(doc) {
			path = each.group()
		}
		for ; len(path) > 0; path = path[:len(path)-1] {
			if err := doc.Remove(path...); err != nil {
				return err
			}
			if !doc.Empty(path[:len(path)-1]...) {
				break
			}
		}
	}
	return nil
}

// hollow reports whether doc holds nothing but what register adds round the hooks.
func hollow(doc *jsonedit.Document) bool {
	return doc.Empty() || !doc.HasComment() && reflect.DeepEqual(doc.Get(), map[string]any{"version": 1.0})
}
