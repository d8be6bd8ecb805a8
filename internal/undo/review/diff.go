package review

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"agentgate/internal/sys/state"
	"agentgate/internal/undo/store"
)

// maxDiffSize is the largest file whose lines are compared.
const maxDiffSize = 2 << 20

// Diff returns a change as a unified diff.
func (r *Review) Diff(c Change) (string, error) {
	from, to := label("a/", c.Name, c.Before), label("b/", c.Name, c.Now)
	header := fmt.Sprintf("diff a/%s b/%s\n", c.Name, c.Name)
	if c.Before.HasContent() && c.Now.HasContent() && mode(c.Before) != mode(c.Now) {
		header += fmt.Sprintf("old mode %s\nnew mode %s\n", mode(c.Before), mode(c.Now))
	}
	sizes := fmt.Sprintf("(%s, then %s)\n", store.Size(c.Before.Size), store.Size(c.Now.Size))
	if c.Obstacle != "" {
		return header + "Cannot compare: " + c.Obstacle + "\n", nil
	}
	if max(c.Before.Size, c.Now.Size) > maxDiffSize {
		return header + "Too large to compare " + sizes, nil
	}
	before, now, err := r.contents(c)
	if errors.Is(err, fs.ErrPermission) {
		return header + "Cannot compare: it cannot be read\n", nil
	} else if err != nil {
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
	if c.Before.Kind == store.File {
		var saved strings.Builder
		if err := r.origin.CopyBefore(&saved, c.Difference); err != nil {
			return "", "", err
		}
		before = saved.String()
	}
	if c.Now.Kind == store.File {
		data, err := state.ReadFile(c.Now.Path, maxDiffSize)
		return before, string(data), err
	}
	return before, now, nil
}

func label(side, name string, e store.Entry) string {
	if !e.HasContent() {
		return "/dev/null"
	}
	return side + name
}

// mode spells an entry's kind and permissions as git does.
func mode(e store.Entry) string {
	if e.Kind == store.Link {
		return "120000"
	}
	return fmt.Sprintf("100%03o", e.Mode.Perm())
}
