package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"agentgate/internal/sys/pathname"
)

// onDisk reports whether p can name something on this system. Looking at a share
// connects to its server, so only those that the host itself works in count.
func (w *Workspace) onDisk(p string) bool {
	if w.blank {
		return false
	}
	if runtime.GOOS != "windows" {
		return strings.HasPrefix(p, "/")
	}
	volume := pathname.Volume(p)
	return len(volume) == len("C:") || slices.Contains(w.shares, strings.ToLower(volume))
}

// Trust lets the workspace look at the share, if any, of a folder that the host has open.
func (w *Workspace) Trust(dir string) {
	if volume := pathname.Volume(dir); len(volume) > len("C:") {
		w.shares = append(w.shares, strings.ToLower(volume))
	}
}

// isAbsent reports whether an error says that nothing can be at a path, as opposed to that it could not be looked at.
func isAbsent(err error) bool {
	const windowsInvalidName = syscall.Errno(123)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) ||
		errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.EINVAL) || isOnWindows(err, windowsInvalidName)
}

func isOnWindows(err, target error) bool { return runtime.GOOS == "windows" && errors.Is(err, target) }

// hidden says why Gate cannot tell what is at p in the project, if it cannot.
func (w *Workspace) hidden(p string) error {
	if w.blank {
		return nil
	}
	for _, root := range w.Roots {
		if pathname.Within(root, p) && w.lstat(root) == nil {
			return fmt.Errorf("the project's folder, %s, cannot be looked at from here", root)
		}
	}
	if info := w.lstat(p); info != nil && info.IsDir() {
		folder, err := os.Open(p) // git passes over a folder that it may not list, and sudo does not
		if err != nil {
			return err
		}
		return folder.Close()
	}
	return w.failures[p]
}

// noted remembers that the looking was cut short, for callers that have no way to say so.
func (w *Workspace) noted(err error) error {
	w.cutShort = cmp.Or(w.cutShort, err)
	return err
}

// CutShort says why an answer given so far, such as Glob's or Secret's, may lack something. It is nil if none does.
func (w *Workspace) CutShort() error { return w.cutShort }
