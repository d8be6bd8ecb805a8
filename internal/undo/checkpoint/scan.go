package checkpoint

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"agentgate/internal/sys/deadline"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/stamp"
	"agentgate/internal/undo/store"
)

// A scan lists how a folder differs from git's index. It does the work of git
// status itself, because that shows neither modes, nor empty folders, nor the
// edits to a file that git was told to assume unchanged.
type scan struct {
	ctx     context.Context
	record  *store.Record // whose Entries and modes it sets
	earlier *Tree
	repo    *git.Repo // nil for a folder that is no work tree
	index   *git.Index
	room    int64 // an untracked folder of more bytes is left out
	most    int   // and so is one of more paths

	helpers chan struct{}
	working sync.WaitGroup
	mu      sync.Mutex
	found   []*folderScan
	err     error
}

// A folderScan is what one tracked folder holds.
type folderScan struct {
	entries   []store.Entry // what differs from the index
	untracked []store.Entry
	folders   []store.Entry // tracked ones
	clean     []cleanFile
}

// A cleanFile has the content that the index says.
type cleanFile struct {
	*git.IndexEntry
	style
}

// A style is the mode of a tracked path, with the class whose usual mode it may be.
type style struct {
	class class
	mode  fs.FileMode
}

func newScan(ctx context.Context, record *store.Record, earlier *Tree) *scan {
	s := &scan{ctx: ctx, record: record, earlier: earlier, room: 1 << 62, most: 1 << 30, helpers: make(chan struct{}, min(runtime.GOMAXPROCS(0), 16))}
	if repo, isRepo := (store.Checkout{Root: record.Project}).Repo(ctx); isRepo {
		s.repo = repo
	}
	return s
}

func (s *scan) readIndex() (*git.Index, error) {
	if s.repo == nil {
		return &git.Index{}, nil
	}
	return s.repo.Index()
}

func (s *scan) run(index *git.Index) error {
	s.index = index
	s.fail(s.scanFolder("", index.Entries))
	if s.working.Wait(); s.err != nil {
		return s.err
	}
	var entries, untracked []store.Entry
	for _, folder := range s.found {
		entries, untracked = append(entries, folder.entries...), append(untracked, folder.untracked...)
	}
	entries = append(entries, s.unusualModes()...)
	entries = append(entries, s.listUntracked(untracked)...)
	operation, err := s.listOperation()
	s.record.Entries = slices.Concat(entries, operation)
	for i, entry := range s.record.Entries {
		if entry.Kind == store.File && entry.Blob == "" && entry.Omitted == "" {
			s.record.Entries[i].Object = s.earlier.objectOf(entry)
		}
	}
	return cmp.Or(err, s.ctx.Err())
}

func (s *scan) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = cmp.Or(s.err, err)
}

// A child is the index's entries for one name in a folder: a file, or all that is below a folder. In a conflict it can be both.
type child struct {
	name        string
	file, below span
}

// A span is a part of a list of entries. It takes a third of a slice's memory, and there are two for every file.
type span struct{ from, to int32 }

func (s span) of(entries []git.IndexEntry) []git.IndexEntry { return entries[s.from:s.to] }

// children groups the entries that start with prefix by the name that comes next, and sorts them by it.
func children(prefix string, entries []git.IndexEntry) []child {
	all := make([]child, 0, min(len(entries), 128))
	for from, to := 0, 0; from < len(entries); from = to {
		name, _, isFolder := strings.Cut(strings.TrimPrefix(entries[from].Path, prefix), "/")
		next := child{name: name}
		if to = from + 1; isFolder {
			to = from + max(1, len(git.Below(entries[from:], prefix+name)))
			next.below = span{int32(from), int32(to)}
		} else {
			for to < len(entries) && entries[to].Path == entries[from].Path {
				to++
			}
			next.file = span{int32(from), int32(to)}
		}
		at := len(all)
		for at > 0 && all[at-1].name >= name { // git puts the folder "a" after the file "a.b"
			at--
		}
		switch {
		case name == "" || name == "." || name == "..":
		case at < len(all) && all[at].name == name:
			all[at].below = next.below
		default:
			all = slices.Insert(all, at, next)
		}
	}
	return all
}

// scanFolder compares the folder at prefix, which is "" or ends in a slash, with the index's entries below it.
func (s *scan) scanFolder(prefix string, entries []git.IndexEntry) error {
	dir := filepath.Join(s.record.Project, prefix)
	infos, err := stamp.List(dir)
	if err = cmp.Or(err, s.ctx.Err()); err != nil {
		return err
	}
	found, expected := &folderScan{clean: make([]cleanFile, 0, len(infos))}, children(prefix, entries)
	missing := func(name string) {
		found.entries = append(found.entries, store.Entry{Path: filepath.Join(dir, name), Kind: store.Absent})
	}
	for _, info := range infos { // both lists are sorted
		if info.Name == ".git" || strings.HasPrefix(info.Name, store.SparePrefix) {
			continue
		}
		for ; len(expected) > 0 && expected[0].name < info.Name; expected = expected[1:] {
			missing(expected[0].name)
		}
		var staged, below []git.IndexEntry
		isTracked := len(expected) > 0 && expected[0].name == info.Name
		if isTracked {
			staged, below, expected = expected[0].file.of(entries), expected[0].below.of(entries), expected[1:]
		}
		if s.isClean(dir, info, staged) {
			found.clean = append(found.clean, cleanFile{&staged[0], style{classOf(staged[0]), info.Mode}})
			continue
		}
		entry, err := store.Describe(filepath.Join(dir, info.Name), info)
		switch {
		case err != nil || entry.Kind == store.Special:
			if isTracked {
				missing(info.Name)
			}
		case entry.Kind == store.Folder && len(below) > 0:
			s.descend(entry, prefix+info.Name+"/", below)
		case entry.Kind == store.Folder || !isTracked:
			found.untracked = append(found.untracked, entry)
		default:
			found.entries = append(found.entries, entry)
		}
	}
	for _, rest := range expected {
		missing(rest.name)
	}
	s.add(found)
	return nil
}

func (s *scan) add(found *folderScan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, found)
}

// descend scans a tracked folder, beside this one if a helper is free.
func (s *scan) descend(folder store.Entry, prefix string, entries []git.IndexEntry) {
	step := func() {
		if err := s.scanFolder(prefix, entries); err != nil {
			folder.Omitted = store.Unreadable
		}
		s.add(&folderScan{folders: []store.Entry{folder}})
	}
	select {
	case s.helpers <- struct{}{}:
		s.working.Go(func() {
			defer func() {
				if cause := recover(); cause != nil { // the hook must still answer
					s.fail(deadline.Crash(cause))
				}
				<-s.helpers
			}()
			step()
		})
	default:
		step()
	}
}

// isClean reports whether git can give a file back as it is.
func (s *scan) isClean(dir string, file stamp.Info, staged []git.IndexEntry) bool {
	if len(staged) != 1 || !file.Mode.IsRegular() {
		return false
	}
	entry := staged[0]
	if !isFileMode(entry.Mode()) || entry.Stage() != 0 || entry.Intended() || entry.Size() != file.Size {
		return false
	}
	if s.index.Vouches(entry, file) {
		return true
	}
	path := filepath.Join(dir, file.Name)
	knownToDiffer := s.earlier.objectOf(store.Entry{Path: path, Size: file.Size, Stamp: file.Stamp}) != ""
	return !knownToDiffer && s.ctx.Err() == nil && HoldsBlob(path, file.Size, entry.ID())
}

func isFileMode(gitMode uint32) bool { return gitMode&^0o777 == 0o100000 }

// A class is one of the three kinds of tracked path, each of which has a usual mode.
type class uint8

const (
	plainFiles class = iota
	programs
	folders
)

func classOf(entry git.IndexEntry) class {
	if entry.Mode()&0o100 != 0 {
		return programs
	}
	return plainFiles
}

// unusualModes notes the commonest mode of each class, and returns entries for the tracked paths that have another.
func (s *scan) unusualModes() (entries []store.Entry) {
	counts := [3]map[fs.FileMode]int{{}, {}, {}}
	for _, found := range s.found {
		for files := found.clean; len(files) > 0; { // most folders are one stretch of the same style
			first := files[0].style
			count := 1
			for count < len(files) && files[count].style == first {
				count++
			}
			counts[first.class][first.mode] += count
			files = files[count:]
		}
		for _, folder := range found.folders {
			counts[folders][folder.Mode]++
		}
	}
	usual := [3]fs.FileMode{commonest(counts[plainFiles]), commonest(counts[programs]), commonest(counts[folders])}
	s.record.Checkpoint.FileMode, s.record.Checkpoint.ProgramMode, s.record.Checkpoint.FolderMode = usual[plainFiles], usual[programs], usual[folders]
	for _, found := range s.found {
		for _, file := range found.clean {
			if file.mode != usual[file.class] {
				entries = append(entries, blobEntry(filepath.Join(s.record.Project, file.Path), *file.IndexEntry, file.mode))
			}
		}
		for _, folder := range found.folders {
			if folder.Mode != usual[folders] || folder.Omitted != "" {
				entries = append(entries, folder)
			}
		}
	}
	return entries
}

func commonest(counts map[fs.FileMode]int) (best fs.FileMode) {
	for mode, count := range counts {
		if cmp.Or(cmp.Compare(count, counts[best]), cmp.Compare(mode, best)) > 0 {
			best = mode
		}
	}
	return best
}

// listOperation lists git's notes on a merge or a rebase that is under way.
func (s *scan) listOperation() ([]store.Entry, error) {
	if s.repo == nil {
		return nil, nil
	}
	listing := store.Unbounded()
	for _, path := range store.OperationFiles(s.repo) {
		if !store.Exists(path) {
			continue
		}
		if err := listing.AddTree(s.ctx, path); err != nil {
			return nil, err
		}
	}
	return listing.Entries, nil
}
