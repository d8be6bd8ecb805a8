package workspace

import (
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// spelled returns the name under which dir lists what is reached there by name. The
// two differ on a disk that ignores letter case or Unicode forms, as the usual ones
// of macOS and Windows do, and for a short name such as PROGRA~1.
func (w *Workspace) spelled(dir, name string) string {
	given := w.lstat(dir + "/" + name)
	if given == nil || !w.mayBeSpelledOtherwise(dir, name) {
		return name
	}
	names := w.namesIn(dir)
	if names.exact[name] {
		return name
	}
	if listed, ok := names.folded[fold(name)]; ok {
		return listed
	}
	for listed := range names.exact {
		if info := w.lstat(dir + "/" + listed); info != nil && os.SameFile(given, info) {
			return listed
		}
	}
	return name
}

// mayBeSpelledOtherwise spares the listing of a folder where only one spelling can work.
func (w *Workspace) mayBeSpelledOtherwise(dir, name string) bool {
	return !isASCII(name) || strings.Contains(name, "~") || w.ignoresCase(dir, name)
}

func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf })
}

// ignoresCase reports whether name, which is in dir, can be reached in the other letter case too.
func (w *Workspace) ignoresCase(dir, name string) bool {
	other := strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, name)
	return other != name && w.lstat(dir+"/"+other) != nil
}

// A listing is the names in a folder.
type listing struct {
	exact  map[string]bool
	folded map[string]string // the listed name, by its fold
}

func (w *Workspace) namesIn(dir string) listing {
	names, ok := w.listings[dir]
	if ok {
		return names
	}
	names = listing{map[string]bool{}, map[string]string{}}
	entries, _ := list(dir + "/") // in a folder that cannot be listed, a name stands as given
	for _, entry := range entries {
		names.exact[entry.Name()], names.folded[fold(entry.Name())] = true, entry.Name()
	}
	w.listings[dir] = names
	return names
}

func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }
