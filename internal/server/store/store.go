// Package store keeps the server's state in SQLite or PostgreSQL, with one
// schema and one set of queries for both.
//
// Every change is a transaction that also appends to a log of events, and
// returns only once it is durable. Nothing that matters lives in memory, so any
// server on the database can finish what another began.
package store

import (
	"context"
	"crypto/cipher"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// ErrNotFound is returned for a thing that does not exist, or no longer does.
var ErrNotFound = errors.New("not found")

// An InputError is a refusal of the caller's input, in words fit to show them.
type InputError string

func (e InputError) Error() string { return string(e) }

func invalid(format string, args ...any) error { return InputError(fmt.Sprintf(format, args...)) }

// No call on the database outlasts these, with its wait for a connection and its retries.
const (
	readTimeout    = 10 * time.Second
	writeTimeout   = 15 * time.Second
	migrateTimeout = 10 * time.Minute
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	dir            string
	reader, writer *sql.DB
	follower       *sql.DB   // Follow's own connection, so that a busy pool is not taken for a dead one
	postgres       *postgres // nil for SQLite
	cipher         cipher.AEAD
	written        chan struct{}
	reporting      chan struct{}        // held by the one report that may write
	look           atomic.Pointer[look] // Follow's next
	now            func() time.Time
}

// A change is one transaction. No other runs beside it, on any server, so
// events become visible in the order of their cursors.
type change struct {
	store  *Store
	ctx    context.Context
	tx     *sql.Tx
	now    int64
	logged bool
}

// write may call apply again, if the connection is lost before the commit is sent.
func (s *Store) write(ctx context.Context, apply func(*change) error) error {
	// A client that hangs up must not abort a change that it has asked for.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return s.transact(ctx, apply)
}

func (s *Store) transact(ctx context.Context, apply func(*change) error) error {
	var c *change
	err := persist(ctx, func() error {
		tx, err := s.writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		c = &change{store: s, ctx: ctx, tx: tx}
		if err = s.inTurn(c, apply); err != nil {
			_ = tx.Rollback()
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := c.tx.Commit(); err != nil {
		return err
	}
	if c.logged {
		s.nudge()
	}
	return nil
}

func (s *Store) inTurn(c *change, apply func(*change) error) error {
	if s.postgres != nil {
		if err := c.exec(lockWriters); err != nil {
			return err
		}
	}
	c.now = s.now().UnixMilli()
	if err := apply(c); err != nil {
		return err
	}
	if c.logged && s.postgres != nil {
		return c.exec("NOTIFY " + channel)
	}
	return nil
}

func (c *change) exec(query string, args ...any) error {
	_, err := c.tx.ExecContext(c.ctx, query, args...)
	return err
}

// affect is like exec, and returns how many rows were affected.
func (c *change) affect(query string, args ...any) (int64, error) {
	result, err := c.tx.ExecContext(c.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// execOne is like exec, but returns ErrNotFound if no row was affected.
func (c *change) execOne(query string, args ...any) error {
	n, err := c.affect(query, args...)
	if err == nil && n == 0 {
		return ErrNotFound
	}
	return err
}

func (c *change) count(query string, args ...any) (n int64, err error) {
	err = c.tx.QueryRowContext(c.ctx, query, args...).Scan(&n)
	return n, err
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// all runs a query and scans each row. It never returns a nil list without an error.
func all[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) (list []T, err error) {
	if _, inChange := db.(*sql.Tx); inChange { // which has its own deadline, and is repeated whole
		return scanAll(ctx, db, scan, query, args)
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err = persist(ctx, func() error {
		list, err = scanAll(ctx, db, scan, query, args)
		return err
	})
	return list, err
}

func scanAll[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args []any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	list := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, rows.Err()
}

func one[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) (item T, err error) {
	list, err := all(ctx, db, scan, query, args...)
	if err != nil {
		return item, err
	}
	if len(list) == 0 {
		return item, ErrNotFound
	}
	return list[0], nil
}

func column[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// seal encrypts a value for one place in the database. Moved elsewhere, it will not open.
func (s *Store) seal(place string, value any) []byte {
	plain, err := json.Marshal(value)
	if err != nil {
		panic(err) // only plain data is sealed
	}
	return s.cipher.Seal(nil, nil, plain, []byte(place))
}

var errSeal = errors.New("cannot be decrypted")

func (s *Store) unseal(place string, sealed []byte, value any) error {
	plain, err := s.decrypt(place, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, value)
}

func (s *Store) decrypt(place string, sealed []byte) ([]byte, error) {
	plain, err := s.cipher.Open(nil, nil, sealed, []byte(place))
	if err != nil {
		return nil, fmt.Errorf("%s %w", place, errSeal)
	}
	return plain, nil
}
