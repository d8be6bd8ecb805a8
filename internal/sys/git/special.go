package git

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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
	own, _ := r.Dirs()
	index, err := os.ReadFile(filepath.Join(own, "index"))
	if errors.Is(err, fs.ErrNotExist) || isPlainIndex(index) {
		return nil, nil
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
func isPlainIndex(index []byte) bool {
	const (
		header, modeAt, flagsAt, nameAt = 12, 24, 60, 62
		gitlink, assumed, nameLength    = 0o160000, 0x8000, 0xfff
	)
	if len(index) < header || string(index[:8]) != "DIRC\x00\x00\x00\x02" {
		return false
	}
	rest := index[header:]
	for range binary.BigEndian.Uint32(index[8:]) {
		if len(rest) <= nameAt {
			return false
		}
		flags, length := binary.BigEndian.Uint16(rest[flagsAt:]), bytes.IndexByte(rest[nameAt:], 0)
		if binary.BigEndian.Uint32(rest[modeAt:]) == gitlink || flags&assumed != 0 || int(flags&nameLength) != length {
			return false
		}
		rest = rest[min((nameAt+length+8)&^7, len(rest)):]
	}
	return !bytes.Contains(rest, []byte("link")) // the extension of a split index
}
