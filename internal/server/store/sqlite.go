package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// openSQLite returns a pool for reading, and the one connection that writes.
func openSQLite(path string) (reader, writer *sql.DB, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, nil, err
	}
	for _, name := range []string{path, path + "-wal", path + "-shm"} {
		if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return nil, nil, fmt.Errorf("%s is not a plain file; put the database itself there, or choose another folder with --data", name)
		}
	}
	// SQLite would make the file readable by all. Its journals copy this mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !os.IsExist(err) {
		return nil, nil, err
	}
	source := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)",
	}
	return openPools("sqlite", source.String(), 4)
}

func openPools(driver, source string, readers int) (reader, writer *sql.DB, err error) {
	if reader, err = sql.Open(driver, source); err != nil {
		return nil, nil, err
	}
	if writer, err = sql.Open(driver, source); err != nil {
		return nil, nil, err
	}
	reader.SetMaxOpenConns(readers)
	reader.SetMaxIdleConns(readers)
	writer.SetMaxOpenConns(1)
	return reader, writer, nil
}
