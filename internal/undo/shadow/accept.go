package shadow

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/sys/git"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/store"
)

// An Acceptance is a result, ready to be restored into the main tree. Call Finish once it is.
type Acceptance struct {
	store.Restoration
	// Clashes are ignored files that the main tree has with another content. They stay in the shadow.
	Clashes []string

	shadow  Shadow
	store   *store.Store
	scratch string            // where the merged files are checked out
	sources map[string]string // where the content for each path of the main tree lies
	listed  map[string]int    // the place of each path among the entries
}

// Accept prepares to stage a result in the main tree, merged with what was
// committed there meanwhile, and to bring its ignored work over. It refuses any conflict.
func (s Shadow) Accept(ctx context.Context, to *store.Store, r Result) (*Acceptance, error) {
	repo := git.Open(ctx, s.Main)
	merged, err := s.merge(repo, r)
	if err != nil {
		return nil, err
	}
	changes, err := changes(repo, merged)
	if err != nil {
		return nil, err
	}
	index, err := repo.Index()
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { // the main tree has it already, perhaps with edits on top
		return slices.Equal(store.StagedAt(index, string(c.Path)), []store.Staged{c.Staged})
	})
	if err := s.check(repo, merged, changes); err != nil {
		return nil, err
	}
	a := &Acceptance{shadow: s, store: to, scratch: filepath.Join(s.home, "merged"), sources: map[string]string{}, listed: map[string]int{}}
	a.Project, a.As = s.Main, "gate shadow --accept "+s.ID
	a.Source = func(w io.Writer, entry store.Entry) error { return store.CopyFile(w, a.sources[entry.Path]) }
	if err := a.addChanges(repo, merged, changes); err != nil {
		return nil, err
	}
	for _, name := range r.Ignored {
		if err := a.addIgnored(name); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *Acceptance) addChanges(repo *git.Repo, merged string, changes []change) error {
	checkout, files, index := store.Checkout{Root: repo.Root}, filepath.Join(a.scratch, "files"), filepath.Join(a.scratch, "index")
	var wanted []string
	for _, c := range changes {
		if checkout.Staged = append(checkout.Staged, c.Staged); c.Mode != 0 {
			wanted = append(wanted, string(c.Path))
		} else if c.was != git.ModeSubmodule {
			a.set(store.Entry{Path: filepath.Join(repo.Root, string(c.Path)), Kind: store.Absent})
		}
	}
	a.Checkouts = []store.Checkout{checkout}
	if err := state.RemoveAll(a.scratch); err != nil { // of an earlier attempt
		return err
	}
	if err := os.MkdirAll(files, 0o700); err != nil {
		return err
	}
	if _, err := repo.WithIndex(index, nil, "read-tree", merged); err != nil {
		return err
	}
	list := strings.NewReader(strings.Join(wanted, "\x00"))
	if _, err := repo.WithIndex(index, list, "checkout-index", "--prefix="+filepath.ToSlash(files)+"/", "-z", "--stdin"); err != nil {
		return err
	}
	for _, name := range wanted {
		if err := a.add(files, filepath.FromSlash(name)); err != nil {
			return err
		}
	}
	return nil
}

// addIgnored brings over the files at or below an ignored path, where the main tree has nothing in their place.
func (a *Acceptance) addIgnored(top string) error {
	from := a.shadow.Dir()
	return filepath.WalkDir(filepath.Join(from, top), func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file.IsDir() && store.IsInstalled(file.Name()):
			return fs.SkipDir
		case !file.Type().IsRegular() && file.Type() != fs.ModeSymlink:
			return nil
		}
		name, _ := filepath.Rel(from, path)
		entry, err := a.describe(from, name)
		if err != nil {
			return err
		}
		now, err := store.Stat(entry.Path)
		_, inChanges := a.listed[entry.Path]
		switch {
		case err == nil && now.Kind == store.Absent && !inChanges && hasRoom(a.Project, name):
			return a.add(from, name)
		case !a.store.Matches(entry, now):
			a.Clashes = append(a.Clashes, filepath.ToSlash(name))
		}
		return nil
	})
}

// hasRoom reports whether only folders lie on the way to a name below root.
func hasRoom(root, name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if now, err := store.Stat(filepath.Join(root, dir)); err != nil || now.HasContent() {
			return false
		}
	}
	return true
}

// add lists the file with a name below from, and the folders that lead to it, for the same name in the main tree.
func (a *Acceptance) add(from, name string) error {
	for ; name != "."; name = filepath.Dir(name) {
		entry, err := a.describe(from, name)
		if err != nil {
			return err
		}
		a.set(entry)
		a.sources[entry.Path] = filepath.Join(from, name)
	}
	return nil
}

func (a *Acceptance) describe(from, name string) (store.Entry, error) {
	entry, err := store.Stat(filepath.Join(from, name))
	if err == nil && entry.Kind == store.File {
		var namer store.Namer
		if namer, err = a.store.Namer(); err != nil {
			return entry, err
		}
		err = store.CopyFile(namer, entry.Path)
		entry.Object, entry.Outside = namer.Name(), true
	}
	entry.Path = filepath.Join(a.Project, name)
	return entry, err
}

func (a *Acceptance) set(entry store.Entry) {
	if i, ok := a.listed[entry.Path]; ok {
		a.Entries[i] = entry
	} else {
		a.listed[entry.Path], a.Entries = len(a.Entries), append(a.Entries, entry)
	}
}

// Finish deletes, as git does, the folders that the changes have emptied.
func (a *Acceptance) Finish() {
	for _, entry := range a.Entries {
		for dir := filepath.Dir(entry.Path); entry.Kind == store.Absent && len(dir) > len(a.Project); dir = filepath.Dir(dir) {
			if now, _ := store.Stat(dir); now.Kind != store.Folder || os.Remove(dir) != nil {
				break
			}
		}
	}
	_, _ = git.Open(context.Background(), a.Project).Output("update-index", "-q", "--refresh") // spares the next git status from reading the files
}
