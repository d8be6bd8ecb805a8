package store

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"agentgate/internal/sys/state"
)

// A backup is a zip file that holds the key and the database. Its comment names the format.
const backupFormat = "gate-server backup 1"

// backupFiles are what a backup holds.
var backupFiles = []string{keyFile, sqliteFile}

// Backup writes the SQLite database in dir, as it is at one moment, and its key to a new file.
// It changes nothing in the database, whose server may be running, and may be an older release.
func Backup(ctx context.Context, dir, file string) error {
	if !isMissing(file) {
		return fmt.Errorf("%s already exists; name a new file", file)
	}
	if isMissing(filepath.Join(dir, keyFile)) {
		return fmt.Errorf("the key is missing from %s, and a copy of the database is of no use without it", dir)
	}
	work, err := os.MkdirTemp(filepath.Dir(file), ".gate-backup-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", file, errors.Unwrap(err))
	}
	defer os.RemoveAll(work)
	sources := map[string]string{keyFile: filepath.Join(dir, keyFile), sqliteFile: filepath.Join(work, sqliteFile)}
	if err := copyDatabase(ctx, filepath.Join(dir, sqliteFile), sources[sqliteFile]); err != nil {
		return err
	}
	archive := filepath.Join(work, "backup")
	if err := writeNew(archive, func(w io.Writer) error { return pack(w, sources) }); err != nil {
		return err
	}
	defer state.SyncDir(filepath.Dir(file))
	return os.Rename(archive, file)
}

func copyDatabase(ctx context.Context, from, to string) error {
	open, err := sqliteOpener(from)
	if err != nil {
		return err
	}
	db := open()
	defer db.Close()
	if to, err = filepath.Abs(to); err != nil { // or a name that begins with file: would be read as a URL
		return err
	}
	if _, err := db.ExecContext(ctx, `VACUUM INTO $1`, to); err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	return nil
}

func pack(w io.Writer, sources map[string]string) error {
	archive := zip.NewWriter(w)
	for _, name := range backupFiles {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()}
		header.SetMode(0o600)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			err = copyFile(entry, os.DirFS(filepath.Dir(sources[name])), name)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.SetComment(backupFormat), archive.Close())
}

func copyFile(w io.Writer, from fs.FS, name string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// writeNew makes a private file, and returns once it is on disk.
func writeNew(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

// Restore unpacks a backup into a data folder that holds no key and no database.
// It puts nothing there unless the backup is whole and opens with its key.
func Restore(ctx context.Context, file, dir string) error {
	for _, name := range []string{keyFile, sqliteFile, sqliteFile + "-wal"} {
		if !isMissing(filepath.Join(dir, name)) {
			return fmt.Errorf("%s already holds %s; restore into an empty folder with --data, or stop the server and move that one aside", dir, name)
		}
	}
	archive, err := zip.OpenReader(file)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return err
	}
	if err != nil {
		return fmt.Errorf("%s is not a whole backup from gate-server backup: %w", file, err)
	}
	defer archive.Close()
	if archive.Comment != backupFormat {
		return fmt.Errorf("%s is not a backup that this gate-server reads; if a newer one wrote it, upgrade gate-server", file)
	}
	if err := state.MakeDir(dir); err != nil {
		return err
	}
	work, err := os.MkdirTemp(dir, ".restore-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := unpack(ctx, archive, work); err != nil {
		return fmt.Errorf("%s cannot be restored: %w", file, err)
	}
	for _, name := range backupFiles {
		if err := os.Rename(filepath.Join(work, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	state.SyncDir(dir)
	return nil
}

func unpack(ctx context.Context, archive fs.FS, dir string) error {
	for _, name := range backupFiles {
		if err := writeNew(filepath.Join(dir, name), func(w io.Writer) error { return copyFile(w, archive, name) }); err != nil {
			return err
		}
	}
	s, err := Open(ctx, dir, "")
	if err != nil {
		return err
	}
	return errors.Join(s.noteRestore(ctx), s.Close())
}
