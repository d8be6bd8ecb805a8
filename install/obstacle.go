package install

import (
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentgate/internal/host"
	"agentgate/internal/sys/jsonedit"
	"agentgate/internal/sys/plaintext"
)

// Obstacles returns what Install does not mend by itself: hooks that are switched off,
// a file that the host will not load, and Pushary asking about the same calls.
// It covers the user's settings and, unless project is "", that project's.
func (h Host) Obstacles(project string) (problems []Problem) {
	add := func(detail, fix string) {
		if problem := (Problem{detail, fix}); !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	for _, off := range h.facts.Switches {
		for path, value := range h.values(off.Setting, project) {
			if list, _ := value.([]any); value == off.Value || slices.Contains(list, off.Value) {
				add(fmt.Sprintf("%s switches Gate off with %s", path, strings.Join(off.Key, ".")), "Take that setting out.")
			}
		}
	}
	for _, scope := range []string{"", project} {
		if path, err := h.File(scope); err == nil {
			if _, doc, err := load(path); err == nil && h.rejects(doc) != "" {
				add(fmt.Sprintf("%s has %s, so %s may ignore the whole file", path, h.rejects(doc), h.Title), "Take that out, then run gate install again.")
			}
		}
		for _, path := range h.Pushary(scope) {
			add(path+" also runs Pushary, so a call may be asked about twice", "Run gate install --takeover "+when(scope != "", "--project ")+h.Name+".")
		}
	}
	for path, value := range h.values(h.facts.Plugins.Enabled, project) {
		enabled, _ := value.(map[string]any)
		for name, on := range enabled {
			if on == true && callsPushary(name) {
				add(path+" enables Pushary's plugin, so a call may be asked about twice", "Disable that plugin in "+h.Title+".")
			}
		}
	}
	return problems
}

// Pushary returns the files, of the project or of the user for "", in which Pushary's hook decides calls.
func (h Host) Pushary(project string) (paths []string) {
	files, _ := h.files(project) // Install and Inspect report a home that cannot be found
	for _, f := range files {
		if found, _ := f.hooks(isPushary); len(found) > 0 {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// values yields the setting's value in each file that can be read.
func (h Host) values(s host.Setting, project string) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, path := range h.facts.LocateAll(s.Files) {
			if !filepath.IsAbs(path) {
				if project == "" {
					continue
				}
				path = filepath.Join(project, path)
			}
			if !yield(path, lookUp(path, s.Key)) {
				return
			}
		}
	}
}

func lookUp(path string, key []string) (value any) {
	if filepath.Ext(path) != ".toml" {
		if _, doc, err := load(path); err == nil {
			return doc.Get(key...)
		}
		return nil
	}
	text, _ := read(path) // a file that cannot be read switches nothing off
	_ = toml.Unmarshal([]byte(plaintext.Decode(text)), &value)
	for _, step := range key {
		table, _ := value.(map[string]any)
		value = table[step]
	}
	return value
}

// rejects names what the host does not forgive in doc, if anything.
func (h Host) rejects(doc *jsonedit.Document) string {
	s := h.hooks.Syntax
	switch {
	case h.hooks.Versioned && doc.Has("version") && doc.Get("version") != 1.0:
		return "a version other than the number 1"
	case s.NoComments && doc.HasComment():
		return "a comment"
	case s.NoTrailingComma && doc.HasTrailingComma():
		return "a trailing comma"
	}
	top, _ := doc.Get().(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if s.OnlyKeys != nil && !slices.Contains(s.OnlyKeys, key) {
			return fmt.Sprintf("the key %q", key)
		}
	}
	return ""
}
