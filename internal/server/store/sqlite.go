package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const sqliteReaders = 4

// sqliteOpener returns a function that makes a pool of connections to a file.
func sqliteOpener(path string) (func() *sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{path, path + "-wal", path + "-shm"} {
		if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file; put the database itself there, or choose another folder with --data", name)
		}
	}
	source := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)",
	}
	return func() *sql.DB { return sql.OpenDB(sqliteSource(source.String())) }, nil
}

// createPrivately makes a file unless it is there. SQLite would make it readable by all, and its journals copy this mode.
func createPrivately(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if os.IsExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// Checkpoint moves SQLite's journal into the database file, and holds up no writer. By itself
// SQLite does so only every few megabytes, and until then a copy of that one file lacks all that is new.
func (s *Store) Checkpoint(ctx context.Context) error {
	if s.postgres != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	_, err := s.reader.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`)
	return err
}
