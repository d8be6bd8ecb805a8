package install

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentgate/internal/sys/jsonedit"
	"agentgate/internal/sys/state"
)

// maxSettings bounds a settings file, and with it the depth that the parser recurses to.
const maxSettings = 1 << 20

// A Change is an edit to one file that has been worked out and not yet made.
type Change struct {
	Path          string
	Before, After []byte // nil stands for no file

	undoable bool
	original []byte // what Uninstall is to give back
}

// Apply makes the change. It returns the backup's path, if there was anything to back up.
func (c Change) Apply() (backup string, err error) {
	if now, err := read(c.Path); err != nil || !bytes.Equal(now, c.Before) {
		return "", errors.Join(err, fmt.Errorf("%s has just changed; try again", c.Path))
	}
	if c.undoable {
		forget(c.Path, c.After)
		backup = backupPath(c.Path, c.After, c.original == nil)
		if err := state.WriteFile(backup, c.original); err != nil {
			return "", fmt.Errorf("no backup of %s could be made: %w", c.Path, err)
		}
	}
	if err := write(c.Path, c.After); err != nil {
		_ = write(c.Path, c.Before) // a full disk can leave half of the new text
		return "", err
	}
	forget(c.Path, c.Before)
	return when(c.original != nil, backup), nil
}

// backupPath names a backup after the text that replaced it. So it is found only while
// nobody else has edited the file, which is when it can be put back whole.
func backupPath(path string, replacement []byte, absent bool) string {
	sum := sha256.Sum256(append([]byte(path+"\x00"), replacement...))
	return state.Path("backups", fmt.Sprintf("%x-%s%s", sum[:8], filepath.Base(path), when(absent, ".absent")))
}

// original returns what the file held before Gate wrote text into it.
func original(path string, text []byte) (data []byte, known bool) {
	if data, _ = read(backupPath(path, text, false)); data != nil {
		return data, true
	}
	marker, _ := read(backupPath(path, text, true))
	return nil, marker != nil
}

// forget drops the backup that goes with a text, once it is restored or superseded.
func forget(path string, text []byte) {
	_ = os.Remove(backupPath(path, text, false))
	_ = os.Remove(backupPath(path, text, true))
}

// read returns nil for a file that is not there.
func read(path string) ([]byte, error) {
	data, err := state.ReadFile(path, maxSettings)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func load(path string) (text []byte, doc *jsonedit.Document, err error) {
	if text, err = read(path); err != nil {
		return nil, nil, err
	}
	if doc, err = jsonedit.Parse(text); err != nil {
		return nil, nil, fmt.Errorf("%s cannot be read as JSON, and is left alone: %w", path, err)
	}
	return text, doc, nil
}

// write changes the file in place, where a rename would lose its links, mode and owner.
func write(path string, data []byte) error {
	if data == nil {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		return os.Remove(target)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return errors.Join(err, file.Close())
}
