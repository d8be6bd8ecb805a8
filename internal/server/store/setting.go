package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// keyCheck is a setting that exists only to be decrypted.
const keyCheck = "key-check"

// Setting decodes the named setting into value, or returns ErrNotFound.
func (s *Store) Setting(ctx context.Context, name string, value any) error {
	return s.setting(ctx, s.reader, name, value)
}

func (s *Store) setting(ctx context.Context, db querier, name string, value any) error {
	sealed, err := one(ctx, db, column[[]byte], `SELECT value FROM settings WHERE name = $1`, name)
	if err != nil {
		return err
	}
	return s.unseal("setting "+name, sealed, value)
}

// SetSetting stores value under name.
func (s *Store) SetSetting(ctx context.Context, name string, value any) error {
	return s.write(ctx, func(c *change) error { return s.setSetting(c, name, value) })
}

func (s *Store) setSetting(c *change, name string, value any) error {
	return c.exec(`INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`,
		name, s.seal("setting "+name, value))
}

// InitSetting stores what value points to, unless the setting exists: then it
// decodes that into value. Servers that start together thus agree.
func (s *Store) InitSetting(ctx context.Context, name string, value any) error {
	return s.write(ctx, func(c *change) error { return s.initSetting(c, name, value) })
}

func (s *Store) initSetting(c *change, name string, value any) error {
	if err := s.setting(c.ctx, c.tx, name, value); !errors.Is(err, ErrNotFound) {
		return err
	}
	return s.setSetting(c, name, value)
}

// checkKey stops a server with the wrong key before it writes what no other could read.
func (s *Store) checkKey(c *change) error {
	err := s.initSetting(c, keyCheck, new(bool))
	if errors.Is(err, errSeal) {
		return fmt.Errorf("it was encrypted with another key than %s; copy the first server's key there, or restore it from a backup", filepath.Join(s.dir, keyFile))
	}
	return err
}
