// Package workspace says what an effect would cost on this machine. It is the
// only part of judging that touches the disk, and it only reads.
package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

// A Workspace is the machine as one call finds it. It remembers what it has
// looked at, so make a new one for each call.
type Workspace struct {
	Roots []string // the project's folders, resolved

	ctx        context.Context
	blank      bool // see Blank
	home, temp string
	shares     []string // those that may be looked at, in lower case
	own        []guarded
	linked     []guarded              // where guarded files that are links lead
	entries    map[string]fs.FileInfo // nil for a path that is not there
	failures   map[string]error       // why a path could not be looked at
	listings   map[string]listing
	otherTrees []string // once they have been listed
	expected   []string // the work trees that the call adds
	repos      map[string]*repo
	cutShort   error
}

// New returns a workspace with no project yet. Git is stopped when ctx ends.
func New(ctx context.Context) *Workspace {
	w := &Workspace{ctx: ctx, entries: map[string]fs.FileInfo{}, failures: map[string]error{}, listings: map[string]listing{}, repos: map[string]*repo{}}
	if w.blank = isBlank(ctx); w.blank {
		w.home, w.temp = BlankHome, "/tmp"
	} else if home, err := os.UserHomeDir(); err == nil {
		w.home = w.Resolve(filepath.ToSlash(home))
	}
	return w
}

// SetProject makes a project of the given folders. Home, a system tree and a
// shared temporary folder are never one, since nothing in them would be outside.
func (w *Workspace) SetProject(roots ...string) {
	w.Roots = nil
	for _, root := range roots {
		w.Trust(root)
		if root = w.Resolve(root); pathname.IsAbs(root) && w.canBeProject(root) {
			w.Roots = append(w.Roots, root)
		}
	}
}

func (w *Workspace) canBeProject(dir string) bool {
	temp, _ := wellknown.TempRoot(dir)
	return !w.isVital(dir) && dir != temp
}

// ProjectAt returns the project that dir lies in: its git root, or else itself.
func (w *Workspace) ProjectAt(dir string) string {
	if root, ok := w.GitRoot(dir); ok && w.canBeProject(root) {
		return root
	}
	return w.Resolve(dir)
}

// Home returns the user's home. With none set, it is where the system would put it.
func (w *Workspace) Home() string {
	if w.home == "" {
		return "/home/user"
	}
	return w.home
}

// Temp returns the user's folder for temporary files.
func (w *Workspace) Temp() string {
	if w.temp == "" {
		w.temp = w.Resolve(filepath.ToSlash(os.TempDir()))
	}
	return w.temp
}

// Environ returns the environment that the agent's commands most likely share.
func (w *Workspace) Environ() []string {
	if w.blank {
		return nil
	}
	return os.Environ()
}

// Getenv returns one variable of that environment.
func (w *Workspace) Getenv(name string) string {
	if w.blank {
		return ""
	}
	return os.Getenv(name)
}

// lstat returns nil for a path that is not there, and for one that cannot be looked at, which hidden tells apart.
func (w *Workspace) lstat(p string) fs.FileInfo {
	info, seen := w.entries[p]
	if !seen && w.onDisk(p) {
		var err error
		if info, err = os.Lstat(p); err != nil && !isAbsent(err) {
			w.failures[p] = err
		}
		w.entries[p] = info
	}
	return info
}

// Stat follows links.
func (w *Workspace) Stat(p string) (isDir, exists bool) {
	info := w.lstat(w.Resolve(p))
	return info != nil && info.IsDir(), info != nil
}

// maxFile is the size of the largest script or data file that is read.
const maxFile = 1 << 20

// ReadFile returns the text of a plain file of at most maxFile bytes.
func (w *Workspace) ReadFile(p string) (string, bool) {
	p = w.Resolve(p)
	if info := w.lstat(p); info == nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return "", false
	}
	data, err := state.ReadFile(p, maxFile)
	return plaintext.Decode(data), err == nil
}

// maxLinks is how many links one path may go through, as in Linux.
const maxLinks = 40

// Resolve returns the absolute path p without links and "..", spelled as on the disk.
// Unlike filepath.EvalSymlinks, it goes on by the text where p leaves the disk.
func (w *Workspace) Resolve(p string) string {
	if !w.onDisk(p) {
		return pathname.Clean(p)
	}
	if runtime.GOOS != "windows" {
		p = "/" + strings.TrimLeft(p, "/") // no share, however many slashes
	}
	done := pathname.Volume(p)
	if len(w.Roots) > 0 && strings.HasPrefix(p, w.Roots[0]+"/") && w.lstat(w.Roots[0]) != nil { // which is resolved already
		done = w.Roots[0]
	}
	rest, links, missing := p[len(done):], 0, 0
	for rest != "" {
		var name string
		switch name, rest, _ = strings.Cut(rest, "/"); name {
		case "", ".":
			continue
		case "..":
			done, missing = done[:max(strings.LastIndexByte(done, '/'), len(pathname.Volume(done)))], max(missing-1, 0)
			continue
		}
		next := done + "/" + name
		if missing > maxLinks { // nothing below can exist, and each step copies the path
			return pathname.Clean(next + "/" + rest)
		}
		if missing > 0 || w.lstat(next) == nil {
			done, missing = next, missing+1
		} else if target, ok := w.readLink(next); ok && links < maxLinks {
			links++
			if rest = target + "/" + rest; pathname.IsAbs(target) {
				done = pathname.Volume(target)
				rest = rest[len(done):]
			}
		} else {
			done += "/" + w.spelled(done, name)
		}
	}
	return pathname.Clean(done + "/")
}

func (w *Workspace) readLink(p string) (string, bool) {
	// Links under /dev/fd and /proc/self lead somewhere else for each process.
	if w.lstat(p).Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 || wellknown.IsSink(p+"/") || wellknown.IsSink(p) || p == "/proc/self" {
		return "", false
	}
	target, err := os.Readlink(p)
	return filepath.ToSlash(target), err == nil
}

// Short returns p as a person would write it: from the project, or from home.
func (w *Workspace) Short(p string) string {
	if i := slices.IndexFunc(w.Roots, func(root string) bool { return pathname.Within(root, p) }); i == 0 && p != w.Roots[0] {
		rel, _ := pathname.Rel(w.Roots[0], p)
		return rel
	}
	if rel, ok := pathname.Rel(w.home, p); ok && !pathname.IsRoot(w.home) {
		return strings.TrimSuffix("~/"+rel, "/.")
	}
	return p
}

// Long is the inverse of Short.
func (w *Workspace) Long(p string) string {
	switch {
	case p == "~" || strings.HasPrefix(p, "~/"):
		return w.Home() + p[1:]
	case len(w.Roots) > 0:
		return pathname.Abs(w.Roots[0], p)
	}
	return p
}

// GitRoot returns the top of the work tree that holds dir.
func (w *Workspace) GitRoot(dir string) (string, bool) {
	if dir = w.Resolve(dir); !w.onDisk(dir) {
		return "", false
	}
	return git.Root(dir)
}

// GitBranch returns the branch that is checked out at dir, or "".
func (w *Workspace) GitBranch(dir string) string {
	if r := w.repoAt(dir); r != nil {
		return r.Branch()
	}
	return ""
}

// GitConfig returns one of git's settings as it is at dir.
func (w *Workspace) GitConfig(dir, key string) string {
	if w.blank {
		return ""
	}
	r := w.repoAt(dir)
	if r == nil {
		r = w.open(w.Home())
	}
	return r.setting(key)
}
