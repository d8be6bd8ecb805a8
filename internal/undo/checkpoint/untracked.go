package checkpoint

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/stamp"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/store"
)

// A subtree is an untracked path of a tracked folder, with all that is below it.
type subtree struct {
	top      store.Entry
	entries  []store.Entry
	doubtful []store.Entry // named like output, and left out if git ignores them
	size     int64
	givenUp  store.Omission
}

// listUntracked lists untracked paths and what is below them. It asks git about
// the doubtful names of all of them at once, and again if that opens folders with more.
func (s *scan) listUntracked(tops []store.Entry) (entries []store.Entry) {
	ctx := s.ctx
	if end, ok := ctx.Deadline(); ok { // a vast folder must leave time for the others
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(end)/2)
		defer cancel()
	}
	trees := make([]*subtree, len(tops))
	for i, top := range store.Sorted(tops) {
		if trees[i] = (&subtree{top: top}); s.isDoubtful(top) {
			trees[i].doubtful = []store.Entry{top}
		} else {
			s.walk(ctx, trees[i], top)
		}
	}
	for s.settleDoubts(ctx, trees) {
	}
	slices.SortStableFunc(trees, func(a, b *subtree) int { return cmp.Compare(len(a.entries), len(b.entries)) })
	for _, tree := range trees {
		if len(entries)+len(tree.entries) > s.most && tree.top.Kind == store.Folder {
			tree.givenUp = cmp.Or(tree.givenUp, store.TooMany)
		}
		if tree.top.Omitted = tree.givenUp; tree.givenUp != "" {
			tree.entries = []store.Entry{tree.top}
		}
		entries = append(entries, tree.entries...)
	}
	return entries
}

// settleDoubts leaves out the doubtful paths that git ignores and walks the others. It reports whether there were any.
func (s *scan) settleDoubts(ctx context.Context, trees []*subtree) bool {
	var doubtful []store.Entry
	for _, tree := range trees {
		doubtful = append(doubtful, tree.doubtful...)
	}
	if len(doubtful) == 0 {
		return false
	}
	ignored := s.ignored(doubtful)
	for _, tree := range trees {
		waiting := tree.doubtful
		tree.doubtful = nil
		for _, entry := range waiting {
			if ignored[entry.Path] {
				entry.Omitted = store.Rebuildable
			}
			s.walk(ctx, tree, entry)
		}
	}
	return true
}

func (s *scan) isDoubtful(entry store.Entry) bool {
	name := filepath.Base(entry.Path)
	if entry.Kind == store.Folder {
		return !store.IsInstalled(name) && (wellknown.AlwaysRebuilt(name) || wellknown.RebuiltIfIgnored(name))
	}
	isPrecious := wellknown.IsData(name) || wellknown.Secrecy(filepath.ToSlash(entry.Path)) == wellknown.Secret
	isCompiled := entry.Mode&0o100 != 0 && entry.Size > 1<<20
	looksBuilt := isCompiled || wellknown.AlwaysRebuilt(name) || wellknown.UsuallyRebuilt(name)
	return entry.Kind == store.File && s.repo != nil && looksBuilt && !isPrecious
}

// ignored returns the paths among entries that git ignores. Outside a repository, only the surest names count.
func (s *scan) ignored(entries []store.Entry) map[string]bool {
	ignored := map[string]bool{}
	var names strings.Builder
	for _, entry := range entries {
		name, _ := filepath.Rel(s.record.Project, entry.Path)
		names.WriteString("./" + filepath.ToSlash(name) + "\x00") // so that no name is read as an option of git's
		ignored[entry.Path] = s.repo == nil && wellknown.AlwaysRebuilt(filepath.Base(name))
	}
	if s.repo == nil {
		return ignored
	}
	cmd := s.repo.Command("check-ignore", "--no-index", "--stdin", "-z")
	cmd.Args = slices.DeleteFunc(cmd.Args, func(arg string) bool { return arg == "--literal-pathspecs" }) // which this command refuses
	cmd.Stdin = strings.NewReader(names.String())
	out, _ := cmd.Output() // it fails if none is ignored; what it does not name is saved
	for name := range strings.SplitSeq(string(out), "\x00") {
		ignored[filepath.Join(s.record.Project, name)] = true
	}
	return ignored
}

// walk adds an entry, and what is below it, to a subtree.
func (s *scan) walk(ctx context.Context, tree *subtree, entry store.Entry) {
	var infos []stamp.Info
	if entry.Kind == store.Folder && entry.Omitted == "" && tree.givenUp == "" {
		infos, entry.Omitted = open(entry.Path)
	}
	if size := store.OnDisk(entry.Size); entry.Kind == store.File && size <= s.room { // a larger file is left out by itself
		tree.size += size
	}
	switch tree.entries = append(tree.entries, entry); {
	case tree.top.Kind != store.Folder:
	case tree.size > s.room:
		tree.givenUp = store.TooLarge
	case len(tree.entries) > s.most:
		tree.givenUp = store.TooMany
	case len(infos) > 0 && len(tree.entries) > 1000 && ctx.Err() != nil:
		tree.givenUp = store.TooSlow
	}
	for _, info := range infos {
		child, err := store.Describe(filepath.Join(entry.Path, info.Name), info)
		switch {
		case tree.givenUp != "":
			return
		case err != nil || child.Kind == store.Special || strings.HasPrefix(info.Name, store.SparePrefix):
		case child.Kind == store.Folder && s.isDoubtful(child):
			tree.doubtful = append(tree.doubtful, child)
		default:
			s.walk(ctx, tree, child)
		}
	}
}

// open lists an untracked folder, or says why it is left out.
func open(dir string) ([]stamp.Info, store.Omission) {
	switch name := filepath.Base(dir); {
	case store.IsInstalled(name):
		return nil, store.Rebuildable
	case strings.HasPrefix(name, "gate") && slices.Contains([]string{state.Path(), state.ConfigPath(), state.ServerDir()}, dir):
		return nil, store.GateFiles
	}
	infos, err := stamp.List(dir)
	if err != nil {
		return nil, store.Unreadable
	}
	for _, info := range infos {
		switch info.Name {
		case ".git":
			return nil, store.Nested
		case "pyvenv.cfg", "CACHEDIR.TAG": // a tool has marked the folder as its own
			return nil, store.Rebuildable
		}
	}
	return infos, ""
}
