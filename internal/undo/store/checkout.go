package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/internal/sys/git"
)

// A Checkout is git's own state in one work tree, or a part of it.
type Checkout struct {
	Root  string `json:"root"`
	Heads []Head `json:"heads,omitempty"`

	// With Whole, Index is all of the index file, in parts, or none if there was no such file.
	Whole   bool      `json:"whole,omitempty"`
	Index   []string  `json:"index,omitempty"`
	Written time.Time `json:"written,omitzero"`
	// Staged replaces what the index, the saved one or else the present one, has for some paths.
	Staged []Staged `json:"staged,omitempty"`
	Pack   string   `json:"pack,omitempty"` // the staged blobs that no commit kept

	// At is the commit that was checked out. Committed, which is like Staged for the paths that
	// were staged as At has them, applies only there. So do the record's OperationFiles.
	At        string   `json:"at,omitempty"`
	Committed []Staged `json:"committed,omitempty"`
}

// A Staged is an index entry, or with no Mode the absence of any for its path.
type Staged struct {
	Path  Name   `json:"path"` // as the index has it
	Mode  uint32 `json:"mode,omitempty"`
	Blob  string `json:"blob,omitempty"`
	Stage int    `json:"stage,omitempty"`
}

func (c Checkout) sound() bool {
	return filepath.IsAbs(c.Root) && all(c.Heads, Head.sound) && all(c.Index, isObject) && (c.Pack == "" || isObject(c.Pack)) &&
		all(slices.Concat(c.Staged, c.Committed), func(s Staged) bool { return s.Mode == 0 || isHash(s.Blob) })
}

// Repo returns the checkout's work tree, if it still is one.
func (c Checkout) Repo(ctx context.Context) (*git.Repo, bool) {
	repo := git.Open(ctx, c.Root)
	own, _ := repo.Dirs()
	return repo, Exists(filepath.Join(own, "HEAD"))
}

// OperationFiles lists where git notes a merge, a rebase or their like that is under way in a work tree.
func OperationFiles(repo *git.Repo) (paths []string) {
	own, _ := repo.Dirs()
	own = filepath.Dir(RealPath(filepath.Join(own, "HEAD")))
	for _, name := range []string{"MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "rebase-merge", "rebase-apply", "sequencer"} {
		paths = append(paths, filepath.Join(own, name))
	}
	return paths
}

// InGitFolder reports whether a path lies in a folder named .git.
func InGitFolder(path string) bool { return strings.Contains(filepath.ToSlash(path), "/.git/") }

// StagedAt returns what an index has for a path.
func StagedAt(index *git.Index, path string) (staged []Staged) {
	for _, entry := range index.At(path) {
		if !entry.Intended() {
			staged = append(staged, Staged{Name(path), entry.Mode(), entry.ID(), entry.Stage()})
		}
	}
	if staged == nil {
		return []Staged{{Path: Name(path)}}
	}
	return staged
}

// PutStaged saves what a work tree's index has for some paths, in at most room bytes.
func (w *Writer) PutStaged(repo *git.Repo, index *git.Index, paths []string, room int64) (Checkout, error) {
	heads, _, err := ReadHeads(repo, nil)
	if err != nil {
		return Checkout{}, err
	}
	c, changed := Checkout{Root: repo.Root, At: Commit(heads)}, Uncommitted(repo, index)
	var own []string
	for _, path := range paths {
		if _, found := slices.BinarySearch(changed, path); found || c.At == "" {
			c.Staged, own = append(c.Staged, StagedAt(index, path)...), append(own, path)
		} else {
			c.Committed = append(c.Committed, StagedAt(index, path)...)
		}
	}
	c.Pack, err = w.PackStaged(repo, index, own, room)
	return c, err
}

// Uncommitted returns, sorted, the paths that the index has otherwise than HEAD.
// Where git cannot tell, as before the first commit, that is all of them.
func Uncommitted(repo *git.Repo, index *git.Index) []string {
	changed, err := repo.Output("diff-index", "--cached", "--name-only", "--no-renames", "-z", "HEAD", "--")
	if err != nil {
		return IndexDiff(index, &git.Index{})
	}
	return slices.Sorted(strings.FieldsFuncSeq(changed, func(r rune) bool { return r == 0 }))
}

// PutIndex saves an index whole, in parts that stay the same where it does.
func (w *Writer) PutIndex(root string, index *git.Index) (Checkout, error) {
	c, start := Checkout{Root: root, Whole: true, Written: index.Written}, 0
	var ends []int
	for _, entry := range index.Entries {
		if EndsPart(entry.Path, 2048) {
			ends = append(ends, entry.End)
		}
	}
	for _, end := range append(ends, len(index.Data)) {
		if end == start {
			break
		}
		object, _, err := w.put(objects, strings.NewReader(index.Data[start:end]))
		if err != nil {
			return c, err
		}
		c.Index, start = append(c.Index, object), end
	}
	return c, nil
}

// PackStaged saves the blobs that the index has for some paths, which git would
// delete some time after they are unstaged. It returns "" if there is none.
func (w *Writer) PackStaged(repo *git.Repo, index *git.Index, paths []string, room int64) (pack string, err error) {
	var blobs strings.Builder
	for _, path := range paths {
		for _, entry := range index.At(path) {
			if entry.Mode() != git.ModeSubmodule && !entry.Intended() {
				blobs.WriteString(entry.ID() + "\n")
			}
		}
	}
	if blobs.Len() == 0 {
		return "", w.ctx.Err()
	}
	return w.putPack(repo, blobs.String(), &room, "--window=0", "--compression=1")
}

// ReadIndex returns the index that a checkout holds whole.
func (s *Store) ReadIndex(c Checkout) (*git.Index, error) {
	var data strings.Builder
	for _, object := range c.Index {
		if err := s.Copy(&data, Entry{Path: "git's index", Object: object}); err != nil {
			return nil, err
		}
	}
	return git.ParseIndex(data.String(), c.Written)
}

// IndexDiff returns, sorted, the paths that two indexes stage differently.
func IndexDiff(a, b *git.Index) (paths []string) {
	x, y := a.Entries, b.Entries
	for len(x)+len(y) > 0 {
		switch {
		case len(y) == 0 || len(x) > 0 && x[0].Path < y[0].Path:
			paths, x = append(paths, x[0].Path), x[1:]
		case len(x) == 0 || y[0].Path < x[0].Path:
			paths, y = append(paths, y[0].Path), y[1:]
		default:
			if !x[0].Same(y[0]) {
				paths = append(paths, x[0].Path)
			}
			x, y = x[1:], y[1:]
		}
	}
	return slices.Compact(paths)
}

// An IndexChange is a work tree's index that restoring would alter.
type IndexChange struct {
	Checkout
	Paths []string // those that would be staged differently
}

func (s *Store) planIndex(repo *git.Repo, c Checkout) (IndexChange, error) {
	if !c.Whole && len(c.Staged) == 0 {
		return IndexChange{}, nil
	}
	present, err := repo.Index()
	if err != nil && c.Whole { // a damaged index is replaced like any other
		present, err = &git.Index{}, nil
	}
	base := present
	if c.Whole {
		base, err = s.ReadIndex(c)
	}
	if err != nil {
		return IndexChange{}, err
	}
	wanted := map[string][]Staged{}
	for _, staged := range c.Staged {
		wanted[string(staged.Path)] = append(wanted[string(staged.Path)], staged)
	}
	change := IndexChange{c, slices.DeleteFunc(IndexDiff(base, present), func(path string) bool { return wanted[path] != nil })}
	change.Staged = nil
	for path, staged := range wanted {
		if !slices.Equal(staged, StagedAt(present, path)) {
			change.Paths = append(change.Paths, path)
		}
		if !slices.Equal(staged, StagedAt(base, path)) {
			change.Staged = append(change.Staged, staged...)
		}
	}
	slices.Sort(change.Paths)
	return change, nil
}

// buildIndex makes, at spare, the index that is to replace a work tree's.
func (s *Store) buildIndex(spare string, c Checkout) error {
	repo := git.Open(context.Background(), c.Root)
	if c.Pack != "" {
		if err := s.Unpack(repo, c.Pack); err != nil {
			return err
		}
	}
	base, err := repo.Index()
	if c.Whole {
		base, err = s.ReadIndex(c)
	}
	if err != nil {
		return err
	}
	if base.Data == "" {
		_, err = repo.WithIndex(spare, nil, "read-tree", "--empty")
	} else { // with a later time, git would trust entries that it had reason to doubt
		err = errors.Join(os.WriteFile(spare, []byte(base.Data), 0o666), os.Chtimes(spare, base.Written, base.Written))
	}
	if err != nil || len(c.Staged) == 0 {
		return err
	}
	format, err := repo.Output("rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	none := strings.Repeat("0", 40)
	if strings.TrimSpace(format) == "sha256" {
		none = strings.Repeat("0", 64)
	}
	var removals, additions strings.Builder
	for _, staged := range c.Staged {
		if fmt.Fprintf(&removals, "0 %s\t%s\x00", none, staged.Path); staged.Mode != 0 {
			fmt.Fprintf(&additions, "%o %s %d\t%s\x00", staged.Mode, staged.Blob, staged.Stage, staged.Path)
		}
	}
	_, err = repo.WithIndex(spare, strings.NewReader(removals.String()+additions.String()), "update-index", "-z", "--index-info")
	return err
}
