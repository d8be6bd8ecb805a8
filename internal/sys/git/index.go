package git

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentgate/internal/sys/stamp"
	"agentgate/internal/sys/state"
)

// An Index is git's index file, read without starting git. See gitformat-index(5).
type Index struct {
	Data    string    // the whole file; empty if there is none
	Written time.Time // git trusts no entry that is as new as this
	Entries []IndexEntry
	// Tree is the id of the tree that the entries make, or "" if git has not worked that out since they changed.
	Tree string

	split bool // most entries are in another file
}

// An IndexEntry is one path at one stage of a merge. Entries are sorted by path, and then by stage.
type IndexEntry struct {
	Path string // slash-separated, below the work tree
	End  int    // where in Data the entry ends
	head string // the fields before the path
	more uint16 // the extended flags
}

// The modes of index entries, besides those of files.
const (
	ModeLink      = 0o120000
	ModeSubmodule = 0o160000
)

const (
	statSize     = 40 // the bytes before an entry's id
	maxIndexSize = 1 << 30
)

var errIndex = errors.New("git's index is damaged, or in a format that Gate does not know")

func word(text string, at int) uint32 { return binary.BigEndian.Uint32([]byte(text[at : at+4])) }
func half(text string, at int) uint16 { return binary.BigEndian.Uint16([]byte(text[at : at+2])) }

func (e IndexEntry) flags() uint16 { return half(e.head, len(e.head)-2) }

// Mode returns git's mode, such as 0o100644.
func (e IndexEntry) Mode() uint32 { return word(e.head, 24) }

// Size returns the size that the work file had, which a filter can make differ from the blob's.
func (e IndexEntry) Size() int64 { return int64(word(e.head, 36)) }

// ID returns the id of the entry's blob.
func (e IndexEntry) ID() string { return hex.EncodeToString([]byte(e.head[statSize : len(e.head)-2])) }

// Stage is 0, or 1 to 3 for a side of a conflict.
func (e IndexEntry) Stage() int { return int(e.flags() >> 12 & 3) }

// Intended reports whether the entry is only the note that git add --intent-to-add makes.
func (e IndexEntry) Intended() bool { return e.more&0x2000 != 0 }

// Same reports whether two entries for a path stage the same thing in the same way.
func (e IndexEntry) Same(other IndexEntry) bool {
	return e.head[statSize:] == other.head[statSize:] && e.Mode() == other.Mode() && e.more == other.more
}

// Vouches reports whether a work file is as it was when git last found that it matched the entry.
func (x *Index) Vouches(e IndexEntry, file stamp.Info) bool {
	nanoseconds := func(at int) int64 { return int64(word(e.head, at))*1e9 + int64(word(e.head, at+4)) }
	sameFile := file.Changed == 0 || file.Changed == nanoseconds(0) && uint32(file.Inode) == word(e.head, 20)
	return sameFile && file.Modified == nanoseconds(8) && file.Size == e.Size() && file.Time().Before(x.Written)
}

// At returns the entries for a path: one, none, or the sides of a conflict.
func (x *Index) At(path string) []IndexEntry { return between(x.Entries, path, path+"\x00") }

// Below returns those among sorted entries that lie in a folder.
func Below(entries []IndexEntry, dir string) []IndexEntry {
	return between(entries, dir+"/", dir+string(rune('/'+1)))
}

func between(entries []IndexEntry, from, before string) []IndexEntry {
	byPath := func(e IndexEntry, path string) int { return strings.Compare(e.Path, path) }
	start, _ := slices.BinarySearchFunc(entries, from, byPath)
	count, _ := slices.BinarySearchFunc(entries[start:], before, byPath)
	return entries[start : start+count]
}

// IndexPath returns the path of the work tree's index.
func (r *Repo) IndexPath() string {
	own, _ := r.Dirs()
	return filepath.Join(own, "index")
}

// Index reads the work tree's index. A repository without one has an empty one.
func (r *Repo) Index() (*Index, error) {
	index, err := readIndex(r.IndexPath())
	if err != nil || !index.split {
		return index, err
	}
	// Git joins the parts of a split index, in a copy.
	dir, err := os.MkdirTemp("", "gate-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	joined := filepath.Join(dir, "index")
	if err := errors.Join(state.WriteFile(joined, []byte(index.Data)), os.Chtimes(joined, index.Written, index.Written)); err != nil {
		return nil, err
	}
	if _, err := r.WithIndex(joined, nil, "update-index", "--no-split-index"); err != nil {
		return nil, err
	}
	return readIndex(joined)
}

// WithIndex runs git on another index file than the work tree's own.
func (r *Repo) WithIndex(path string, input io.Reader, args ...string) (string, error) {
	cmd := r.Command(args...)
	cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_INDEX_FILE="+path), input
	return output(cmd, args[0])
}

func readIndex(path string) (*Index, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Index{}, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > maxIndexSize {
		return nil, errors.Join(errIndex, err)
	}
	var data strings.Builder
	data.Grow(int(info.Size()))
	if _, err := io.CopyN(&data, file, info.Size()); err != nil {
		return nil, err
	}
	return ParseIndex(data.String(), info.ModTime())
}

// ParseIndex reads the content of an index file, which may be empty.
func ParseIndex(data string, written time.Time) (*Index, error) {
	if data == "" {
		return &Index{}, nil
	}
	for _, idSize := range []int{20, 32} { // the file does not say whether its ids are SHA-1 or SHA-256
		if x := (&Index{Data: data, Written: written}); x.parse(idSize) {
			return x, nil
		}
	}
	return nil, errIndex
}

func (x *Index) parse(idSize int) bool {
	const headerSize = 12
	if len(x.Data) < headerSize+idSize || !strings.HasPrefix(x.Data, "DIRC") {
		return false
	}
	body, version, count := x.Data[:len(x.Data)-idSize], word(x.Data, 4), int(word(x.Data, 8))
	if version < 2 || version > 4 || count < 0 || count > len(body)/statSize {
		return false
	}
	x.Entries = make([]IndexEntry, count)
	last := IndexEntry{End: headerSize}
	for i := range x.Entries {
		var ok bool
		if last, ok = nextEntry(body, last, idSize, version); !ok {
			return false
		}
		x.Entries[i] = last
	}
	return x.parseExtensions(body[last.End:], idSize)
}

func nextEntry(body string, last IndexEntry, idSize int, version uint32) (e IndexEntry, ok bool) {
	const extended, longestName = 0x4000, 0xfff
	at := last.End + statSize + idSize + 2
	if at+2 > len(body) {
		return e, false
	}
	if e.head = body[last.End:at]; e.flags()&extended != 0 {
		e.more, at = half(body, at), at+2
	}
	shared := ""
	if version == 4 { // a path starts with all but some bytes of the one before
		drop, more := -1, true
		for ; more && at < len(body) && drop <= len(last.Path); at++ {
			drop, more = (drop+1)<<7|int(body[at]&0x7f), body[at]&0x80 != 0
		}
		if more || drop > len(last.Path) {
			return e, false
		}
		shared = last.Path[:len(last.Path)-drop]
	}
	name, _, ended := strings.Cut(body[at:], "\x00")
	if e.Path, e.End = shared+name, at+len(name)+1; version < 4 {
		e.End = last.End + (e.End-last.End+7)&^7
	}
	return e, ended && e.End <= len(body) && min(len(e.Path), longestName) == int(e.flags()&longestName)
}

func (x *Index) parseExtensions(rest string, idSize int) bool {
	for rest != "" {
		if len(rest) < 8 || int64(word(rest, 4)) > int64(len(rest)-8) {
			return false
		}
		name, content := rest[:4], rest[8:8+word(rest, 4)]
		switch rest = rest[8+len(content):]; name {
		case "link":
			x.split = true
		case "TREE": // it starts with the top tree: "\0ENTRIES SUBTREES\n" and, unless ENTRIES is -1, its id
			if counts, id, _ := strings.Cut(content, "\n"); !strings.HasPrefix(counts, "\x00-") && len(id) >= idSize {
				x.Tree = hex.EncodeToString([]byte(id[:idSize]))
			}
		}
	}
	return true
}
