package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"agentgate/internal/sys/seal"
)

// The files of a data folder.
const (
	keyFile    = "key"
	sqliteFile = "gate.db"
)

// Open opens the PostgreSQL database at url or, if url is empty, a SQLite file
// in dir. Either way the encryption key is a file in dir. It makes what is missing,
// but never a key for a database that has data.
func Open(ctx context.Context, dir, url string) (_ *Store, err error) {
	s := &Store{dir: dir, written: make(chan struct{}, 1), reporting: make(chan struct{}, 1), now: time.Now}
	s.look.Store(&look{done: make(chan struct{})})
	name := "the PostgreSQL database"
	if url == "" {
		name = filepath.Join(dir, sqliteFile)
	}
	if err := s.connect(url); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	if err := s.checkKeyIsThere(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	key, err := seal.Key(filepath.Join(dir, keyFile))
	if err != nil {
		return nil, err
	}
	if s.cipher, err = seal.New(key); err != nil {
		return nil, err
	}
	if url == "" {
		err = createPrivately(name)
	}
	if err == nil {
		err = s.prepare(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// connect makes the pools, which open no file or socket until they are used.
func (s *Store) connect(url string) (err error) {
	var open func() *sql.DB
	readers := sqliteReaders
	if url == "" {
		open, err = sqliteOpener(filepath.Join(s.dir, sqliteFile))
	} else if s.postgres, err = newPostgres(url, s.nudge); err == nil {
		open, readers = s.postgres.open, postgresReaders
	}
	if err != nil {
		return err
	}
	pool := func(size int) *sql.DB {
		db := open()
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		return db
	}
	s.reader, s.writer, s.follower = pool(readers), pool(1), pool(1)
	return nil
}

// Close releases the database.
func (s *Store) Close() error {
	return errors.Join(s.follower.Close(), s.reader.Close(), s.writer.Close())
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *Store) checkKeyIsThere(ctx context.Context) error {
	key := filepath.Join(s.dir, keyFile)
	if !isMissing(key) {
		return nil
	}
	info, err := os.Stat(filepath.Join(s.dir, sqliteFile))
	used := err == nil && info.Size() > 0
	if s.postgres != nil {
		if used, err = one(ctx, s.reader, column[bool], `SELECT to_regclass('migrations') IS NOT NULL`); err != nil {
			return err
		}
	}
	if used && isMissing(key) { // another process may have made both just now
		return fmt.Errorf("the key is missing: %s does not exist, and the data cannot be read without it; copy it from the first server or from a backup", key)
	}
	return nil
}

// Exists reports whether dir is a server's data folder. It has the SQLite file
// or, for a database at url, the key.
func Exists(dir, url string) bool {
	if url != "" {
		return !isMissing(filepath.Join(dir, keyFile))
	}
	return !isMissing(filepath.Join(dir, sqliteFile))
}
