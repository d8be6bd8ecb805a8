package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"agentgate/internal/sys/git"
)

var errNoRoom = errors.New("its git objects are over what one snapshot may hold (half of snapshot.max_mb)")

// putPack stores a git pack of what input names, and takes its size from room.
func (w *Writer) putPack(repo *git.Repo, input string, room *int64, options ...string) (object string, err error) {
	cmd := repo.Command(append([]string{"pack-objects", "--stdout", "--quiet"}, options...)...)
	pack, packer := io.Pipe()
	defer pack.Close() // which ends git, if it is not done
	cmd.Stdin, cmd.Stdout = strings.NewReader(input), packer
	go func() { packer.CloseWithError(run(cmd, "pack-objects")) }()
	object, size, err := w.put(objects, io.LimitReader(pack, *room+1))
	if *room -= size; err == nil && *room < 0 {
		return "", errNoRoom
	}
	return object, err
}

// Unpack returns the git objects in a saved pack to a repository. No ref names them until one is made.
func (s *Store) Unpack(repo *git.Repo, object string) error {
	cmd := repo.Command("unpack-objects", "-q")
	pack, unsealer := io.Pipe()
	cmd.Stdin = pack
	read := make(chan error, 1)
	go func() {
		err := s.Copy(unsealer, Entry{Path: "git's objects", Object: object})
		unsealer.Close()
		read <- err
	}()
	err := run(cmd, "unpack-objects")
	pack.Close()
	if readErr := <-read; !errors.Is(readErr, io.ErrClosedPipe) {
		return cmp.Or(readErr, err)
	}
	return err
}

func run(cmd *exec.Cmd, name string) error {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil {
		line, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n")
		return fmt.Errorf("git %s: %s", name, cmp.Or(line, err.Error()))
	}
	return nil
}
