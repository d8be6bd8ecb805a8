package install

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"agentgate/internal/host"
	"agentgate/internal/sys/jsonedit"
)

// A form is the way in which one file holds hooks. Each method works on the file's text, which is nil if there is no file.
type form interface {
	find(text []byte, match func(hook) bool) ([]placed, error)
	// with returns the text with Gate registered as the options say, and no other hook of Gate's.
	with(text []byte, o Options) ([]byte, error)
	// without returns the text less the hooks that match, or nil if the file was there only for them.
	without(text []byte, match func(hook) bool) ([]byte, error)
}

// A file is one that may hold a host's hooks.
type file struct {
	form
	path   string
	needed bool // Gate belongs in it
}

// files returns the file that Gate belongs in, and then the others that may hold the host's hooks.
func (h Host) files(project string) ([]file, error) {
	paths, err := h.paths(project)
	if err != nil {
		return nil, err
	}
	main := paths[0]
	switch h.hooks.Form {
	case host.Tables:
		return []file{{tables{h}, main, true}}, nil
	case host.Module:
		return []file{{module{h}, main, true}}, nil
	case host.Scripts:
		return h.scripts(filepath.Dir(main)), nil
	case host.Settings:
	}
	var files []file
	for i, path := range paths {
		files = append(files, file{settings{h, filepath.Base(path) == "gate.json"}, path, i == 0})
	}
	for _, name := range h.hooks.Overriding {
		path := filepath.Join(filepath.Dir(main), name)
		_, _, err := load(path) // the host passes over a broken one
		files = append(files, file{overriding{h}, path, err == nil})
	}
	return files, nil
}

// hooks returns those in the file that match.
func (f file) hooks(match func(hook) bool) ([]placed, error) {
	text, err := read(f.path)
	if err != nil {
		return nil, err
	}
	found, err := f.find(text, match)
	if err != nil {
		return nil, fmt.Errorf("%s is left alone: %w", f.path, err)
	}
	return found, nil
}

// keepingWait returns the options with the wait that some hooks of Gate's have, unless they name one.
func (h Host) keepingWait(o Options, found []placed) Options {
	if len(found) > 0 {
		o.Wait = cmp.Or(o.Wait, deadlineOf(h.lineOf(found[0].handler, runtime.GOOS)))
	}
	return o
}

// settings are JSON, with a list of hooks for each event under "hooks".
type settings struct {
	Host
	own bool // the file is named after Gate
}

func parse(text []byte) (*jsonedit.Document, error) {
	doc, err := jsonedit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as JSON: %w", err)
	}
	return doc, nil
}

func (settings) find(text []byte, match func(hook) bool) ([]placed, error) {
	doc, err := parse(text)
	if err != nil {
		return nil, err
	}
	return find(doc, match), nil
}

func (s settings) with(text []byte, o Options) ([]byte, error) {
	doc, err := parse(text)
	if err != nil {
		return nil, err
	}
	err = s.registerAs(doc, o)
	return doc.Bytes(), err
}

func (s settings) without(text []byte, match func(hook) bool) ([]byte, error) {
	doc, err := parse(text)
	if err != nil {
		return nil, err
	}
	found := find(doc, match)
	switch err := remove(doc, found); {
	case err != nil || len(found) == 0:
		return text, err
	case hollow(doc) && s.own:
		return nil, nil
	}
	return doc.Bytes(), nil
}

// An overriding file has its events at the top, and each hides the same event in the settings. So Gate
// joins the events that are there, and adds none, which would hide the person's own hooks.
type overriding struct{ Host }

func (overriding) find(text []byte, match func(hook) bool) ([]placed, error) {
	doc, err := parse(text)
	if err != nil {
		return nil, err
	}
	return findBelow(doc, nil, match), nil
}

func (f overriding) with(text []byte, o Options) ([]byte, error) {
	doc, err := parse(text)
	if err != nil {
		return nil, err
	}
	l, err := f.launch(o)
	wanted := slices.DeleteFunc(f.wanted(l), func(want hook) bool { return !doc.Has(want.event) })
	if err != nil || len(wanted) == 0 {
		return text, err
	}
	err = f.placeAll(doc, nil, wanted)
	return doc.Bytes(), err
}

func (overriding) without(text []byte, match func(hook) bool) ([]byte, error) {
	doc, err := parse(text)
	if err != nil {
		return nil, err
	}
	found := findBelow(doc, nil, match)
	if len(found) == 0 {
		return text, nil
	}
	err = remove(doc, found)
	return doc.Bytes(), err
}

// hidden reports the overriding files that keep the host from running a guard in its settings.
func (h Host) hidden(project string) (problems []Problem) {
	files, _ := h.files(project) // Inspect reports a home that cannot be found
	for _, f := range files {
		if _, overrides := f.form.(overriding); !overrides {
			continue
		}
		for _, event := range h.hooks.Before {
			guards, _ := f.hooks(func(each hook) bool { return isGate(each) && each.event == event })
			if len(guards) == 0 && lookUp(f.path, []string{event}) != nil {
				problems = append(problems, Problem{
					fmt.Sprintf("%s has its own %s, which hides Gate's", f.path, event),
					"Run gate install " + when(project != "", "--project ") + h.Name + ".",
				})
			}
		}
	}
	return problems
}
