package ignore

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agentgate/internal/sys/pathname"
)

// readings returns a line as git reads it, and as its writer may have meant it.
// A line that takes protection away is read only as git reads it.
func readings(line string) []string {
	meant := mended(line)
	if line == "" || strings.HasPrefix(meant, "!") {
		return []string{line}
	}
	all := append([]string{line}, alternatives(meant)...)
	if strings.Contains(meant, "[") { // a folder's very name, such as app/[id]
		all = append(all, strings.ReplaceAll(meant, "[", `\[`))
	}
	return slices.DeleteFunc(slices.Compact(all), func(reading string) bool { return strings.HasPrefix(reading, "!") })
}

// mended takes out of a line its indent, a comment at its end, quotes, Windows' separators and a leading "./".
func mended(line string) string {
	for _, comment := range []string{" #", "\t#"} {
		line, _, _ = strings.Cut(line, comment)
	}
	line = strings.Trim(strings.TrimSpace(line), `"'`)
	if hasSeparatingBackslash(line) {
		line = strings.ReplaceAll(line, `\`, "/")
	}
	if rest, ok := strings.CutPrefix(line, "./"); ok {
		line = "/" + rest
	}
	return strings.ReplaceAll(strings.ReplaceAll(line, "/./", "/"), "//", "/")
}

// hasSeparatingBackslash spots notes\d.md and notes\*.md, as opposed to \#notes and my\ notes.
func hasSeparatingBackslash(line string) bool {
	i := strings.IndexByte(line, '\\')
	return i > 0 && strings.IndexAny(line[i+1:], " []#!?\\") != 0
}

// maxAlternatives bounds the patterns that one line's braces make.
const maxAlternatives = 256

// alternatives expands *.{key,pem} as a shell would.
func alternatives(line string) []string {
	all := []string{""}
	for {
		before, rest, _ := strings.Cut(line, "{")
		inside, after, closed := strings.Cut(rest, "}")
		choices := strings.Split(inside, ",")
		done := !closed || len(choices) < 2 || len(all)*len(choices) > maxAlternatives
		if done {
			before, choices = line, []string{""}
		}
		var longer []string
		for _, start := range all {
			for _, choice := range choices {
				longer = append(longer, start+before+strings.TrimSpace(choice))
			}
		}
		if all, line = longer, after; done {
			return all
		}
	}
}

// Check names the first line that can protect nothing in the project at root.
func Check(text, root string) error {
	for i, line := range lines(text) {
		switch meant := mended(line); {
		case !utf8.ValidString(meant):
			return fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", i+1)
		case isWholePath(meant, root):
			return fmt.Errorf("line %d: %q does not start at the project; write it from there, or use a rule with a path", i+1, line)
		}
	}
	return nil
}

func isWholePath(line, root string) bool {
	hasDrive := strings.Index(line, ":/") == 1
	// In a project at /app, /app/keys may well be meant from the project.
	repeatsRoot := strings.Count(root, "/") > 1 && strings.HasPrefix(line, "/") && pathname.Within(root, line)
	return hasDrive || repeatsRoot || slices.ContainsFunc([]string{"~/", "../", "$HOME/"}, func(start string) bool { return strings.HasPrefix(line, start) })
}
