// Package sandbox confines a command with the operating system: Landlock on
// Linux, Seatbelt on macOS.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentgate/internal/sys/pathname"
)

// Options say what a confined command needs.
type Options struct {
	Project   string
	Agent     string   // the known agent whose state and sign-in it gets, if any
	Command   []string // what will be run, if that is known
	Writable  []string // more folders that it may write to
	NoNetwork bool
	NoHook    bool // no gate hook runs inside, so all of Gate's files stay closed
}

// A Policy is what a confined command may do. It may read all that is not
// Hidden. Its paths are absolute and free of links.
type Policy struct {
	Writable []string `json:"writable"`
	Hidden   []string `json:"unreadable"`
	// Guarded paths, though below a writable one, would let the command run
	// code outside later. Only Seatbelt can keep them unwritable.
	Guarded   []string `json:"unwritable_on_macos"`
	NoNetwork bool     `json:"no_network"`
	Env       []string `json:"environment,omitempty"` // variables to set
}

// New works out the policy, and makes the folders that the command could not make for itself.
func New(o Options) (Policy, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Policy{}, fmt.Errorf("cannot tell which keys to hide: %w", err)
	}
	home, project := resolve(home), resolve(o.Project)
	agent, err := agentNamed(o.Agent)
	if err != nil {
		return Policy{}, err
	}
	if err := checkInner(agent, project, o.Command); err != nil {
		return Policy{}, err
	}
	p := Policy{Hidden: resolveAll(hidden(home, agent, o.NoHook)), Guarded: guarded(project, agent), NoNetwork: o.NoNetwork}
	closed := slices.Concat([]string{home}, p.Hidden, resolveAll(gateDirs()))

	asked := resolveAll(slices.Concat([]string{project}, expand(o.Writable, home)))
	for _, dir := range asked {
		if _, err := os.Stat(dir); err != nil {
			return Policy{}, fmt.Errorf("cannot make %s writable: %w", dir, err)
		}
		if path := overlap(dir, closed, home); path != "" {
			return Policy{}, fmt.Errorf("cannot make %s writable, as that would open %s; name a project's own folder", dir, path)
		}
	}
	repository, guardedThere := gitDirs(project)
	p.Writable, p.Guarded = asked, append(p.Guarded, guardedThere...)
	// A temporary folder may hold the home, and a variable may put a cache anywhere.
	own := slices.Concat(makeDirs(agent.LocateAll(agent.Sandbox.Dirs)), agent.LocateAll(agent.Sandbox.Files))
	for _, dir := range resolveAll(slices.Concat(tempDirs(), makeDirs(caches(home)), own, repository)) {
		if _, err := os.Stat(dir); err == nil && overlap(dir, closed, home) == "" {
			p.Writable = append(p.Writable, dir)
		}
	}
	if !o.NoHook {
		p.Writable = append(p.Writable, resolveAll(prepareHook())...)
	}
	if temp := resolve(os.TempDir()); !slices.ContainsFunc(p.Writable, func(dir string) bool { return within(dir, temp) }) {
		if temp, err = os.MkdirTemp(temp, "gate-run-"); err != nil {
			return Policy{}, err
		}
		p.Writable, p.Env = append(p.Writable, temp), []string{"TMPDIR=" + temp}
	}
	slices.Sort(p.Writable)
	p.Writable = slices.Compact(p.Writable)
	return p, nil
}

// overlap returns a closed path that writing below dir would reach, or "".
// Home is closed only as a whole.
func overlap(dir string, closed []string, home string) string {
	for _, path := range closed {
		if within(dir, path) || path != home && within(path, dir) {
			return path
		}
	}
	return ""
}

// makeDirs makes the folders that are missing. One that cannot be made is of no use to the command either.
func makeDirs(dirs []string) []string {
	for _, dir := range dirs {
		_ = os.MkdirAll(dir, 0o700)
	}
	return dirs
}

// resolve makes a path absolute and follows its links, as far as it exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}

func resolveAll(paths []string) (resolved []string) {
	for _, path := range paths {
		resolved = append(resolved, resolve(path))
	}
	return resolved
}

func within(dir, path string) bool {
	return pathname.Within(filepath.ToSlash(dir), filepath.ToSlash(path))
}
