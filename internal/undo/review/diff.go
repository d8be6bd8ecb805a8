package review

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"agentgate/internal/sys/state"
	"agentgate/internal/undo/snapshot"
)

// maxDiffSize is the largest file whose lines are compared.
const maxDiffSize = 2 << 20

// Diff returns a change as a unified diff.
func (r *Review) Diff(c Change) (string, error) {
	from, to := label("a/", c.Name, c.Before), label("b/", c.Name, c.Now)
	header := fmt.Sprintf("diff a/%s b/%s\n", c.Name, c.Name)
	if hasContent(c.Before) && hasContent(c.Now) && mode(c.Before) != mode(c.Now) {
		header += fmt.Sprintf("old mode %s\nnew mode %s\n", mode(c.Before), mode(c.Now))
	}
	sizes := fmt.Sprintf("(%s, then %s)\n", snapshot.Size(c.Before.Size), snapshot.Size(c.Now.Size))
	if max(c.Before.Size, c.Now.Size) > maxDiffSize {
		return header + "Too large to compare " + sizes, nil
	}
	before, now, err := r.contents(c)
	if err != nil {
		return "", err
	}
	if before != now && strings.ContainsRune(before+now, 0) {
		return header + "Binary files differ " + sizes, nil
	}
	_, unified, _ := strings.Cut(string(diff.Diff(from, []byte(before), to, []byte(now))), "\n") // its first line is a header too
	return header + unified, nil
}

// contents returns both sides of a change. A link's content is its target.
func (r *Review) contents(c Change) (before, now string, err error) {
	before, now = c.Before.Target, c.Now.Target
	if c.Before.Kind == snapshot.File {
		var saved strings.Builder
		if err := r.store.Copy(&saved, c.Before); err != nil {
			return "", "", err
		}
		before = saved.String()
	}
	if c.Now.Kind == snapshot.File {
		data, err := state.ReadFile(c.Now.Path, maxDiffSize)
		return before, string(data), err
	}
	return before, now, nil
}

func label(side, name string, e snapshot.Entry) string {
	if !hasContent(e) {
		return "/dev/null"
	}
	return side + name
}

// mode spells an entry's kind and permissions as git does.
func mode(e snapshot.Entry) string {
	if e.Kind == snapshot.Link {
		return "120000"
	}
	return fmt.Sprintf("100%03o", e.Mode.Perm())
}
