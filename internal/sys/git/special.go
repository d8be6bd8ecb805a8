package git

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

// A Special is an entry of the index that Gate's git status does not look into.
type Special struct {
	Name, Object string
	Submodule    bool
	Skipped      bool // marked --skip-worktree; any other file is marked --assume-unchanged
}

// Specials returns the submodules, and the files that git has been told not to look at.
// In most repositories there are none, and then it does not start git.
func (r *Repo) Specials() (specials []Special, err error) {
	switch index, err := os.Open(r.IndexPath()); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil:
		defer index.Close()
		if isPlainIndex(index) {
			return nil, nil
		}
	}
	listed, err := r.Output("ls-files", "--stage", "-v", "-z")
	for line := range strings.SplitSeq(listed, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // a tag, the mode, the object and the stage
		if len(fields) < 3 {
			continue
		}
		s := Special{Name: name, Object: fields[2], Submodule: fields[1] == "160000", Skipped: strings.EqualFold(fields[0], "S")}
		if s.Submodule || s.Skipped || fields[0] == "h" {
			specials = append(specials, s)
		}
	}
	return specials, err
}

// isPlainIndex reports whether an index is sure to have no Special. It reads only
// the usual format, version 2 with SHA-1 in one file, as gitformat-index describes it.
func isPlainIndex(file io.Reader) bool {
	const (
		header, modeAt, flagsAt, nameAt = 12, 24, 60, 62
		gitlink, assumed, nameLength    = 0o160000, 0x8000, 0xfff
	)
	index := bufio.NewReaderSize(file, 64<<10) // holding all of a large index would cost more than reading it
	start, err := index.Peek(header)
	if err != nil || string(start[:8]) != "DIRC\x00\x00\x00\x02" {
		return false
	}
	entries := binary.BigEndian.Uint32(start[8:])
	_, _ = index.Discard(header) // what was peeked at is there
	for range entries {
		entry, err := index.Peek(nameAt)
		if err != nil {
			return false
		}
		flags := binary.BigEndian.Uint16(entry[flagsAt:])
		if binary.BigEndian.Uint32(entry[modeAt:]) == gitlink || flags&assumed != 0 {
			return false
		}
		length := int(flags & nameLength)
		if entry, err = index.Peek((nameAt + length + 8) &^ 7); err != nil || bytes.IndexByte(entry[nameAt:], 0) != length {
			return false
		}
		_, _ = index.Discard(len(entry))
	}
	extensions, err := io.ReadAll(index)
	return err == nil && !bytes.Contains(extensions, []byte("link")) // that of a split index
}
