package catalog

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/host"
	"agentgate/internal/sys/state"
)

//go:embed programs/*.toml
var programs embed.FS

// aliases has a line "other-name file" for each name under an entry's "also",
// so that finding a program reads no other's file. The tests keep it current.
//
//go:embed aliases.txt
var aliases string

// fileFor returns the name of the entry that describes a program.
func fileFor(name string) string {
	if host.OfProgram(name) != nil {
		return hostsEntry
	}
	for line := range strings.Lines(aliases) {
		if line[0] != '*' && (name == "" || line[0] != name[0]) {
			continue
		}
		if alias, file, _ := strings.Cut(line, " "); entry.Like(alias, name) {
			return strings.TrimSpace(file)
		}
	}
	if tool, ok := strings.CutSuffix(name, "-cli"); ok { // as packages are often named
		return fileFor(tool)
	}
	return name
}

// A namedEntry is an entry and the name of its file, which its rules' names start with.
type namedEntry struct {
	name string
	*entry.Entry
}

// A library holds the entries that have been read so far.
type library struct {
	userDir string                    // where the user's own entries are, if anywhere
	user    map[string]*entry.Entry   // those entries by file, once read
	entries map[string]namedEntry     // by program
	targets map[string][]entry.Target // likewise

	targetTexts []targetText
}

// entryFor returns a program's entry with the user's additions, and its name.
func (l *library) entryFor(program string) (*entry.Entry, string, error) {
	if known, ok := l.entries[program]; ok {
		return known.Entry, known.name, nil
	}
	name := program
	data, err := programs.ReadFile("programs/" + name + ".toml")
	if err != nil {
		name = fileFor(program)
		data, _ = programs.ReadFile("programs/" + name + ".toml")
	}
	broken := l.loadUserEntries() // reported, but no reason to forget what is built in
	var e *entry.Entry
	if data != nil {
		if e, err = parseBuiltIn(name, data); err != nil {
			return nil, name, err
		}
	}
	for file, user := range l.user {
		if file == name || file == program || entry.Like(strings.Join(user.Also, "|"), program) {
			if e == nil {
				e = &entry.Entry{}
			}
			e.Extend(user)
		}
	}
	l.entries[program] = namedEntry{name, e}
	return e, name, broken
}

func parseBuiltIn(name string, data []byte) (*entry.Entry, error) {
	e, err := entry.Parse(data)
	if err == nil && name == hostsEntry {
		addHostFlags(e)
	}
	return e, err
}

func (l *library) loadUserEntries() error {
	if l.user != nil || l.userDir == "" {
		return nil
	}
	l.user = map[string]*entry.Entry{}
	files, err := os.ReadDir(l.userDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		hidden := strings.HasPrefix(file.Name(), ".") // as macOS's ._acme.toml and an editor's .#acme.toml are
		if name, ok := strings.CutSuffix(strings.ToLower(file.Name()), ".toml"); ok && !hidden {
			e, problem := readEntry(filepath.Join(l.userDir, file.Name()))
			if err = errors.Join(err, problem); problem == nil {
				l.user[name] = e
			}
		}
	}
	return err
}

// CheckEntries reads the user's entries in dir, and names each that is broken.
func CheckEntries(dir string) error { return (&library{userDir: dir}).loadUserEntries() }

func readEntry(path string) (*entry.Entry, error) {
	data, err := state.ReadFile(path, 1<<20)
	if err != nil {
		return nil, err
	}
	e, err := entry.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}
