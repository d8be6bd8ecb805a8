package scan

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"

	"agentgate/internal/sys/git"
)

// A blobReader reads any number of blobs through one git process, started on first use.
type blobReader struct {
	repo *git.Repo
	cmd  *exec.Cmd
	ids  io.WriteCloser
	out  *bufio.Reader
}

func (b *blobReader) start() (err error) {
	cmd := b.repo.Command("cat-file", "--batch")
	if b.ids, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		b.cmd, b.out = cmd, bufio.NewReader(out)
	}
	return err
}

// read returns a blob, cut one byte past MaxFile.
func (b *blobReader) read(id string) ([]byte, error) {
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
	}
	var size int
	fmt.Fprintln(b.ids, id) // if git has gone, the reply is missing too
	if _, err := fmt.Fscanf(b.out, id+" blob %d\n", &size); err != nil {
		return nil, fmt.Errorf("git cat-file: cannot read blob %s: %w", id, err)
	}
	data := make([]byte, min(size, MaxFile+1))
	if _, err := io.ReadFull(b.out, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	_, err := b.out.Discard(size - len(data) + len("\n"))
	return data, err
}

func (b *blobReader) close() {
	if b.cmd != nil {
		b.ids.Close()
		_ = b.cmd.Wait() // every reply has been checked
	}
}
