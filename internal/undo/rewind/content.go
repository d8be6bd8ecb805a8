package rewind

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"agentgate/internal/sys/git"
	"agentgate/internal/undo/checkpoint"
	"agentgate/internal/undo/store"
)

var (
	errGone     = errors.New("git no longer has its content")
	errFiltered = errors.New("git stores it through a filter, which Gate does not run; use git checkout")
)

// maxConverted is the largest file whose line endings are converted, which is done in memory.
const maxConverted = 32 << 20

// contents reads and compares files, whether the store, git or only the disk has them.
type contents struct {
	store *store.Store
	repo  *git.Repo
	packs []string // of staged blobs, to try if git lacks one
	names map[store.Entry]named

	cat     *exec.Cmd // git cat-file, once it is needed
	request io.WriteCloser
	answer  *bufio.Reader
}

type named struct {
	object string
	err    error
}

func newContents(ctx context.Context, s *store.Store, root string) *contents {
	return &contents{store: s, repo: git.Open(ctx, root), names: map[store.Entry]named{}}
}

func (c *contents) close() {
	if c.cat != nil {
		_, _, _ = c.request.Close(), c.cat.Process.Kill(), c.cat.Wait()
		c.cat = nil
	}
}

// same reports whether two entries for one path are known to be alike.
func (c *contents) same(a, b store.Entry) bool {
	switch {
	case a.Kind != b.Kind || a.Mode != b.Mode || a.Size != b.Size || a.Target != b.Target:
		return false
	case a.Kind != store.File:
		return true
	case a.Omitted != "" || b.Omitted != "":
		return a.Stamp == b.Stamp
	case a.Blob != "" && b.Blob != "":
		return a.Blob == b.Blob
	}
	x, errX := c.name(a)
	y, errY := c.name(b)
	if blob := cmp.Or(a.Blob, b.Blob); errors.Is(cmp.Or(errX, errY), errGone) { // the file on the disk may still show it
		onDisk, _ := store.Stat(a.Path)
		return (onDisk.Stamp == a.Stamp || onDisk.Stamp == b.Stamp) && checkpoint.HoldsBlob(a.Path, a.Size, blob)
	}
	return errX == nil && errY == nil && x == y
}

// name returns the name of the object that holds a file's content, or that would.
func (c *contents) name(file store.Entry) (string, error) {
	if file.Object != "" {
		return file.Object, nil
	}
	key := store.Entry{Path: file.Path}
	if file.Blob != "" {
		key = store.Entry{Blob: file.Blob, Size: file.Size}
	}
	if _, known := c.names[key]; !known {
		namer, err := c.store.Namer()
		if err != nil {
			return "", err
		}
		err = c.copy(namer, file)
		c.names[key] = named{namer.Name(), err}
	}
	return c.names[key].object, c.names[key].err
}

func (c *contents) copy(w io.Writer, file store.Entry) error {
	switch {
	case file.Blob != "":
		err := c.copyBlob(w, file)
		for ; errors.Is(err, errGone) && len(c.packs) > 0; c.packs = c.packs[1:] {
			if c.store.Unpack(c.repo, c.packs[0]) == nil {
				err = c.copyBlob(w, file)
			}
		}
		return err
	case file.Object != "":
		return c.store.Copy(w, file)
	}
	return store.CopyFile(w, file.Path)
}

// copyBlob writes a blob as the work tree had it. The file's size shows whether git had converted it.
func (c *contents) copyBlob(w io.Writer, file store.Entry) error {
	size, err := c.ask(file.Blob)
	if err != nil {
		return err
	}
	var blob bytes.Buffer
	switch {
	case size == file.Size:
		_, err = io.CopyN(w, c.answer, size)
	case size < file.Size && file.Size <= maxConverted:
		_, err = io.CopyN(&blob, c.answer, size)
	default:
		_, err = io.CopyN(io.Discard, c.answer, size)
	}
	if err == nil {
		_, err = c.answer.Discard(len("\n"))
	}
	if err != nil {
		c.close() // the rest of the blob is still in the pipe
		return err
	} else if size == file.Size {
		return nil
	}
	converted := bytes.ReplaceAll(blob.Bytes(), []byte("\n"), []byte("\r\n"))
	isPointer := bytes.HasPrefix(converted, []byte("version https://git-lfs"))
	if int64(len(converted)) != file.Size || blob.Len() == 0 || isPointer {
		return errFiltered
	}
	_, err = w.Write(converted)
	return err
}

// ask requests a blob and returns its size. Its content comes next.
func (c *contents) ask(id string) (size int64, err error) {
	if c.cat == nil {
		if err := c.start(); err != nil {
			return 0, err
		}
	}
	fmt.Fprintln(c.request, id)
	header, _ := c.answer.ReadString('\n') // "ID blob SIZE", unless git lacks the blob or has ended
	if _, count, found := strings.Cut(strings.TrimSpace(header), " blob "); found {
		return strconv.ParseInt(count, 10, 64)
	}
	return 0, errGone
}

func (c *contents) start() (err error) {
	if !store.Exists(c.repo.Root + "/.git") {
		return errGone
	}
	cat := c.repo.Command("cat-file", "--batch")
	if c.request, err = cat.StdinPipe(); err != nil {
		return err
	}
	answer, err := cat.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cat.Start(); err != nil {
		return fmt.Errorf("%w (%w)", errGone, err)
	}
	c.cat, c.answer = cat, bufio.NewReaderSize(answer, 64<<10)
	return nil
}
