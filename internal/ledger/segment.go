package ledger

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// A segment is one file of records, named for the first of them.
type segment struct {
	first uint64
	size  int64
}

func (l *ledger) segmentPath(first uint64) string {
	number := strconv.FormatUint(first, 10)
	return l.path(strings.Repeat("0", max(0, 12-len(number))) + number + ".log")
}

// segments lists the files of records, oldest first.
func (l *ledger) segments() (found []segment, err error) {
	entries, err := os.ReadDir(l.dir)
	for _, entry := range entries {
		first := seqOf(strings.TrimSuffix(entry.Name(), ".log"))
		if info, err := entry.Info(); err == nil && first > 0 && l.path(entry.Name()) == l.segmentPath(first) {
			found = append(found, segment{first, info.Size()})
		}
	}
	return found, err
}

// openPlain opens a plain file, never through a link, and returns its size.
func openPlain(path string, flag int) (*os.File, int64, error) {
	file, err := openNoFollow(path, flag)
	if err != nil {
		if info, statErr := os.Lstat(path); statErr == nil && !info.Mode().IsRegular() {
			err = errNotPlain(path)
		}
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotPlain(path)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

func errNotPlain(path string) error {
	return fmt.Errorf("%s is a link or a special file; remove it", path)
}

// errStop ends a reading early.
var errStop = errors.New("enough")

// lines visits the whole lines of a segment from an offset on. What follows the
// last newline is a write that is under way, or that a kill cut short.
func (l *ledger) lines(first uint64, offset int64, visit func(line []byte) error) error {
	file, size, err := openPlain(l.segmentPath(first), os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // rotation took it, or the chain will show the gap
	}
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(io.NewSectionReader(file, offset, max(0, size-offset)), maxLine)
	for {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) { // an overlong line fails to unseal
			return err
		}
		if err := visit(line); err != nil {
			return err
		}
	}
}
