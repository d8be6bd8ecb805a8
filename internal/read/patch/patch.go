// Package patch reads the "*** Begin Patch" text that Codex, Copilot and VS Code edit files with.
package patch

import "strings"

// An Op is what a patch does to a file.
type Op int

// The operations.
const (
	Add Op = iota
	Update
	Delete
)

// A Change is one file's part of a patch.
type Change struct {
	Op     Op
	Path   string
	MoveTo string // Update: the new name, if any
	Added  string // the lines that it adds
}

// Parse returns the changes in text. It skips what it does not know, as the hosts do.
func Parse(text string) []Change {
	var changes []Change
	var added strings.Builder
	finish := func() {
		if len(changes) > 0 {
			changes[len(changes)-1].Added = added.String()
		}
		added.Reset()
	}
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, "+"); ok {
			added.WriteString(rest)
			continue
		}
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		path = strings.TrimSpace(path)
		op := Add
		switch header {
		case "*** Add File":
		case "*** Update File":
			op = Update
		case "*** Delete File":
			op = Delete
		case "*** Move to":
			if len(changes) > 0 {
				changes[len(changes)-1].MoveTo = path
			}
			continue
		default:
			continue
		}
		finish()
		changes = append(changes, Change{Op: op, Path: path})
	}
	finish()
	return changes
}
