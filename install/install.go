// Package install registers Gate in the settings of agent hosts, takes it out
// again, and checks that it works there.
//
// Start from Hosts. Install, Uninstall and Plugin only work out their changes,
// and nothing is written until each is applied. Comments, layout, links, modes
// and other tools' hooks are kept, and a file that cannot be parsed is an error.
package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"agentgate/internal/sys/jsonedit"
)

// defaultWait is how long Gate waits for a person unless Options say otherwise.
const defaultWait = 55 * time.Second

const maxWait = 24 * time.Hour

// Options say where and how Gate is registered.
type Options struct {
	// Binary is the absolute path of gate, or a bare name for the host to find on PATH.
	Binary string
	// Project is the folder whose settings are meant. If it is empty, the user's are,
	// and the hook's line names the folders in which Gate now keeps its config and state.
	Project string
	// Wait is the time that a person has to answer, from 5 seconds to a day. If it is zero,
	// a wait that is already registered stays, and otherwise it is 55 seconds.
	Wait time.Duration
	// Takeover removes the hooks with which Pushary decides calls.
	Takeover bool

	plugin bool // the line goes into a plugin
}

// Present reports whether the host seems to be installed on this machine.
func (h Host) Present() bool {
	for _, program := range h.facts.Programs {
		if _, err := exec.LookPath(program); err == nil {
			return true
		}
	}
	return slices.ContainsFunc(h.facts.LocateAll(h.facts.Signs), func(folder string) bool {
		entries, err := os.ReadDir(folder)
		// A shared folder of hooks may have been made for another host.
		return err == nil && (!h.hooks.Shared || len(entries) != 1 || entries[0].Name() != "hooks")
	})
}

// File returns the settings file that Gate is registered in: the project's, or the user's for "".
func (h Host) File(project string) (string, error) {
	files, err := h.files(project)
	if err != nil {
		return "", err
	}
	return files[0].path, nil
}

// paths returns the settings that Gate belongs in, and then the others of that form.
func (h Host) paths(project string) ([]string, error) {
	main := h.userFile()
	if project != "" && !h.HasProjectFile() {
		return nil, fmt.Errorf("%s has no hooks for one project; install Gate for all, without --project", h.Title)
	}
	if project != "" {
		root, err := filepath.Abs(project)
		if err != nil {
			return nil, err
		}
		main = filepath.Join(root, string(h.hooks.ProjectFile))
		if newer := filepath.Join(root, string(h.hooks.NewerProjectFile)); h.hooks.NewerProjectFile != "" && hasHooks(newer) {
			return []string{newer, main}, nil
		}
	}
	if !filepath.IsAbs(main) {
		return nil, fmt.Errorf("the settings of %s cannot be found; set HOME, and any variable that moves them, to an absolute path", h.Title)
	}
	paths := []string{main}
	if !h.hooks.Shared {
		return paths, nil
	}
	entries, _ := os.ReadDir(filepath.Dir(main)) // the folder need not be there yet
	for _, entry := range entries {
		if path := filepath.Join(filepath.Dir(main), entry.Name()); path != main && filepath.Ext(path) == ".json" {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func hasHooks(path string) bool {
	events, _ := lookUp(path, []string{"hooks"}).(map[string]any)
	return len(events) > 0
}

// Install returns the changes that register Gate: none if it is registered so already.
func (h Host) Install(o Options) ([]Change, error) {
	if _, err := h.launch(o); err != nil { // no fault of any file
		return nil, err
	}
	return h.edit(o.Project, func(f file, text []byte) (*Change, error) {
		found, err := f.find(text, isGate)
		if err != nil {
			return nil, err
		}
		o = h.keepingWait(o, found) // so that the first file's wait goes for the rest
		was, err := f.pristine(text)
		after := text
		if err == nil && o.Takeover {
			after, err = f.without(after, isPushary)
		}
		if err == nil && f.needed {
			after, err = f.with(after, o)
		}
		if err != nil || bytes.Equal(text, after) {
			return nil, err
		}
		return &Change{Path: f.path, Before: text, After: after, undoable: true, original: was}, nil
	})
}

func (h Host) registerAs(doc *jsonedit.Document, o Options) error {
	l, err := h.launch(h.keepingWait(o, find(doc, isGate)))
	if err != nil {
		return err
	}
	return cmp.Or(h.register(doc, l), h.forceOn(doc))
}

// Uninstall returns the changes that take Gate out. A file that nobody has edited
// since Install gets its old bytes back; any other loses Gate's hooks and nothing else.
func (h Host) Uninstall(o Options) ([]Change, error) {
	if o.Project != "" && !h.HasProjectFile() {
		return nil, nil
	}
	return h.edit(o.Project, func(f file, text []byte) (*Change, error) {
		was, err := f.pristine(text)
		if err != nil || bytes.Equal(was, text) {
			return nil, err
		}
		return &Change{Path: f.path, Before: text, After: was}, nil
	})
}

// pristine returns the file's text as it would be had Gate never been installed.
func (f file) pristine(text []byte) ([]byte, error) {
	if was, known := original(f.path, text); known {
		return was, nil
	}
	return f.without(text, isGate)
}

// edit offers each file of hooks to plan, the one that Gate belongs in first.
func (h Host) edit(project string, plan func(f file, text []byte) (*Change, error)) ([]Change, error) {
	files, err := h.files(project)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, f := range files {
		var change *Change
		text, err := read(f.path)
		if err == nil {
			change, err = plan(f, text)
		}
		if err != nil && f.needed { // another tool's broken file is no reason to stay unguarded
			return nil, fmt.Errorf("%s is left alone: %w", f.path, err)
		}
		if change != nil {
			changes = append(changes, *change)
		}
	}
	return changes, nil
}

func (h Host) launch(o Options) (launch, error) {
	l := launch{binary: o.Binary, deadline: cmp.Or(o.Wait, defaultWait), goos: runtime.GOOS}
	switch {
	case o.plugin:
		l.where = "the plugins"
	case o.Project != "":
		l.where = string(h.hooks.ProjectFile)
	case h.managed: // each user has folders of their own, which the managed settings pin
		l.where = "the managed settings"
	default:
		l.homes = currentHomes()
		l.where = when(bare(h.userFile()), filepath.ToSlash(h.userFile()))
	}
	switch {
	case l.deadline < 5*time.Second || l.deadline > maxWait:
		return l, fmt.Errorf("a wait of %v is not between 5s and 24h", l.deadline)
	case l.binary == "" || !l.portable() && !filepath.IsAbs(l.binary):
		return l, fmt.Errorf("the binary %q must be an absolute path, or a bare name on PATH", l.binary)
	case vanishes(l.binary):
		return l, errors.New(l.binary + " is about to vanish, as under go run; build or install gate in a lasting place and run it from there")
	}
	l.deadline = min(l.deadline, h.LongestWait())
	for _, path := range l.paths() {
		switch {
		case strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path):
			return l, fmt.Errorf("%q cannot be written on a hook's line; use a path of plain text", path)
		case h.hooks.Syntax.ExpandsDollar && strings.Contains(path, "$"):
			return l, fmt.Errorf("%s would expand the $ in %s; use a path without one", h.Title, path)
		}
	}
	return l, nil
}

// vanishes recognises the folders that go run, go tool, npx and macOS's quarantine run programs from.
func vanishes(binary string) bool {
	folder := regexp.MustCompile(`^(go-build\d*|[0-9a-f]{64}-d|_npx|AppTranslocation)$`)
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(binary), "/"), folder.MatchString)
}

// Binary returns the path of the running program. It prefers the link that the program was
// started by, because package managers keep that and remove what it points to at each upgrade.
func Binary() (string, error) {
	target, err := os.Executable()
	if err != nil {
		return "", err
	}
	if link, err := exec.LookPath(os.Args[0]); err == nil && sameFile(link, target) {
		return filepath.Abs(link)
	}
	return target, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
