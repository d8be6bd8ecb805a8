package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver
)

const (
	channel = "gate_events"

	// lockWriters makes writers take turns, as SQLite's do. The timeout frees
	// the others from a server that hangs in its turn.
	lockWriters = `SELECT set_config('idle_in_transaction_session_timeout', '10s', true), pg_advisory_xact_lock(1734440037)`
)

func openPostgres(url string) (reader, writer *sql.DB, err error) {
	_, err = pgx.ParseConfig(url)
	if err != nil || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		// The parser's own message could repeat a password.
		return nil, nil, errors.New("--database must be a URL such as postgres://user@host/name; leave it out to use SQLite")
	}
	return openPools("pgx", url, 8)
}

// listen passes on other servers' notifications until the connection fails.
func (s *Store) listen(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.postgres)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	for {
		s.nudge() // at first, for whatever happened while nobody listened
		if _, err := conn.WaitForNotification(ctx); err != nil {
			return err
		}
	}
}
