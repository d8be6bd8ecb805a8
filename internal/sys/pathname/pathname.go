// Package pathname handles Unix and Windows paths as text, on any system.
//
// A path is slash-separated and starts with "/", a drive ("C:/") or a share
// ("//server/share"). Paths on a drive or a share ignore letter case.
package pathname

import (
	"path"
	"runtime"
	"strings"
)

// FromWindows converts a path as PowerShell, cmd or a Windows host spells it.
func FromWindows(p string) string {
	p = strings.ReplaceAll(p, `\`, "/")
	if rest, ok := strings.CutPrefix(p, "//?/"); ok {
		if share, ok := strings.CutPrefix(rest, "UNC/"); ok {
			return "//" + share
		}
		return rest
	}
	if strings.HasPrefix(p, "/") && hasDrive(p[1:]) { // Cursor's /c:/Users
		return p[1:]
	}
	return p
}

// IsWindows reports whether p starts with a drive or a share, however spelled.
func IsWindows(p string) bool {
	return hasDrive(strings.TrimPrefix(p, "/")) || strings.HasPrefix(p, `\\`)
}

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z' &&
		(len(p) == 2 || p[2] == '/' || p[2] == '\\')
}

// Volume returns the drive ("C:") or share ("//server/share") of p, or "".
func Volume(p string) string {
	if hasDrive(p) {
		return p[:2]
	}
	if rest, ok := strings.CutPrefix(p, "//"); ok {
		if parts := strings.SplitN(rest, "/", 3); len(parts) > 1 && parts[0] != "" && parts[1] != "" {
			return "//" + parts[0] + "/" + parts[1]
		}
	}
	return ""
}

// IsAbs reports whether p means the same from every folder.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || hasDrive(p) }

// Abs places p in dir. It keeps ".." and a final slash, whose meaning depends
// on links. Under a Windows dir it also reads Git Bash's /c/Users.
func Abs(dir, p string) string {
	volume := Volume(dir)
	if volume != "" || IsWindows(p) {
		p = FromWindows(p)
	}
	switch {
	case hasDrive(p):
		return strings.ToUpper(p[:1]) + ":/" + strings.TrimPrefix(p[2:], "/")
	case !IsAbs(p):
		return strings.TrimSuffix(dir, "/") + "/" + p
	case volume != "" && len(p) >= 2 && hasDrive(p[1:2]+":"+p[2:]):
		return Abs(dir, p[1:2]+":"+p[2:])
	}
	return p
}

// Clean removes ".", ".." and repeated slashes by the text alone.
func Clean(p string) string {
	volume := Volume(p)
	if volume == "" {
		return path.Clean(p)
	}
	return volume + path.Clean("/"+p[len(volume):])
}

// Dir returns the folder that holds the clean path p. A root holds itself.
func Dir(p string) string { return Clean(p + "/..") }

// IsRoot reports whether the clean path p is the top of a file system.
func IsRoot(p string) bool { return p == Volume(p)+"/" }

// Rel returns the clean path p as seen from dir, if it is dir (".") or below it.
func Rel(dir, p string) (rel string, ok bool) {
	if dir == "" {
		return "", false
	}
	dir = strings.TrimSuffix(dir, "/")
	if len(p) < len(dir) || !same(dir, p[:len(dir)]) {
		return "", false
	}
	if rest := p[len(dir):]; rest != "" && rest != "/" {
		return rest[1:], rest[0] == '/'
	}
	return ".", true
}

// Within reports whether the clean path p is dir or lies below it.
func Within(dir, p string) bool {
	_, ok := Rel(dir, p)
	return ok
}

// same compares as the file system would. The usual one on macOS ignores case.
func same(a, b string) bool {
	return a == b || (Volume(a) != "" || runtime.GOOS == "darwin") && strings.EqualFold(a, b)
}

// IsPattern reports whether p holds a wildcard.
func IsPattern(p string) bool { return strings.ContainsAny(p, "*?[") }
