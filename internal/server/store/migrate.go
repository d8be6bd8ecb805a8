package store

import (
	"context"
	"embed"
	"fmt"
)

// Files are applied in the order of their names. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

// prepare brings the schema up to date. With the wrong key it changes nothing.
func (s *Store) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, migrateTimeout)
	defer cancel()
	return s.transact(ctx, func(c *change) error {
		if err := c.migrate(); err != nil {
			return err
		}
		return s.checkKey(c)
	})
}

func (c *change) migrate() error {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	if err := c.exec(`CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY, applied_at BIGINT NOT NULL)`); err != nil {
		return err
	}
	version, err := c.count(`SELECT COALESCE(MAX(version), 0) FROM migrations`)
	if err != nil {
		return err
	}
	if version > int64(len(files)) {
		return fmt.Errorf("its schema is version %d, and this gate-server knows only up to %d; upgrade gate-server", version, len(files))
	}
	for _, file := range files[version:] {
		version++
		script, err := migrations.ReadFile("migrations/" + file.Name())
		if err != nil {
			return err
		}
		if err := c.exec(string(script)); err != nil {
			return fmt.Errorf("migration %s: %w", file.Name(), err)
		}
		if err := c.exec(`INSERT INTO migrations VALUES ($1, $2)`, version, c.now); err != nil {
			return err
		}
	}
	return nil
}
