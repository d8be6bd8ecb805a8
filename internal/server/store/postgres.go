package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	channel = "gate_events"

	// lockWriters makes writers take turns, as SQLite's do. The timeout frees
	// the others from a server that hangs in its turn.
	lockWriters = `SELECT set_config('idle_in_transaction_session_timeout', '3s', true), pg_advisory_xact_lock(1734440037)`

	postgresReaders = 8
	connectTimeout  = 5 * time.Second
)

// postgres is the way to a PostgreSQL database. It keeps every open socket,
// because when one goes silent, as after a failover, the rest have most likely too.
type postgres struct {
	config *pgx.ConnConfig

	mu      sync.Mutex
	sockets map[*socket]struct{}
}

// newPostgres connects to nothing yet. It calls notified for each notification.
func newPostgres(address string, notified func()) (*postgres, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	p := &postgres{config: config, sockets: map[*socket]struct{}{}}
	// Behind PgBouncer each transaction may run on another connection, which has no statement prepared.
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) { notified() }
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return p.track(conn), nil
	}
	return p, nil
}

// parseAddress never passes on the parser's own message, which could repeat a password.
func parseAddress(address string) (*pgx.ConnConfig, error) {
	u, err := url.Parse(address)
	isURL := strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
	config, parseErr := pgx.ParseConfig(address)
	if isURL && parseErr == nil {
		return config, nil
	}
	if !isURL || err != nil {
		return nil, errors.New("--database must be a URL such as postgres://user@host/name; leave it out to use SQLite")
	}
	if file, ok := errors.AsType[*fs.PathError](parseErr); ok {
		return nil, fmt.Errorf("--database names a file that cannot be read: %w", file)
	}
	// With the secrets taken out, the parser may say what is wrong with the rest.
	query := u.Query()
	query.Del("password")
	query.Del("sslpassword")
	u.User, u.Path, u.Fragment, u.RawQuery = nil, "", "", query.Encode()
	if _, err := pgx.ParseConfig(u.String()); err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	return nil, errors.New("--database has a user, password or name that cannot be used; write special characters as %XX")
}

func (p *postgres) open() *sql.DB {
	return stdlib.OpenDB(*p.config, stdlib.OptionShouldPing(p.suspect))
}

// suspect pings a connection that has been idle, under a shorter deadline than the
// driver's own ping has. If it returns true, that ping fails too and the connection is replaced.
func (p *postgres) suspect(ctx context.Context, c stdlib.ShouldPingParams) bool {
	if c.IdleDuration < time.Second {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), silenceLimit)
	defer cancel()
	return c.Conn.Ping(ctx) != nil
}

type socket struct {
	net.Conn
	owner *postgres
}

func (p *postgres) track(conn net.Conn) net.Conn {
	s := &socket{conn, p}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sockets[s] = struct{}{}
	return s
}

func (s *socket) Close() error {
	s.owner.mu.Lock()
	delete(s.owner.sockets, s)
	s.owner.mu.Unlock()
	return s.Conn.Close()
}

// hangUp closes every socket. The calls that were waiting on them start again on new ones.
func (p *postgres) hangUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for s := range p.sockets {
		_ = s.Conn.Close()
	}
	clear(p.sockets)
}

// lostConnection reports whether a call failed because its connection ended, so that another may serve.
func lostConnection(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return errors.Is(err, net.ErrClosed) // by hangUp; otherwise the database is away
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cmp.Or(refusal.SeverityUnlocalized, refusal.Severity) == "FATAL"
	}
	_, broken := errors.AsType[*net.OpError](err)
	return broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}

// persist repeats a call that lost its connection. Every connection in the pool may be a dead one.
func persist(ctx context.Context, call func() error) error {
	err := call()
	for range postgresReaders + 1 {
		if !lostConnection(err) || ctx.Err() != nil {
			break
		}
		err = call()
	}
	return err
}

var errPooled = errors.New("a pooler stands before PostgreSQL, and may not pass notifications on")

// keepListening only makes events arrive sooner. Follow looks for them by itself as well.
func (p *postgres) keepListening(ctx context.Context, log *slog.Logger) {
	for {
		err := p.listen(ctx)
		if errors.Is(err, errPooled) {
			log.Info("looking for other servers' events twice a second", "cause", err)
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			log.Warn("reconnecting to PostgreSQL's notifications", "error", err)
		}
	}
}

// listen receives other servers' notifications until the connection fails.
func (p *postgres) listen(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.PgConn().Conn().Close() }()
	within := func(limit time.Duration, call func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return call(ctx)
	}
	err = within(readTimeout, func(ctx context.Context) error { return subscribe(ctx, conn) })
	for err == nil {
		p.config.OnNotification(nil, nil) // at first, for whatever happened while nobody listened
		if err = within(readTimeout, conn.PgConn().WaitForNotification); pgconn.Timeout(err) {
			err = within(silenceLimit, conn.Ping)
		}
	}
	return err
}

// subscribe knows a pooler by the process id that it makes up.
func subscribe(ctx context.Context, conn *pgx.Conn) error {
	var pid int64
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`).Scan(&pid); err != nil {
		return err
	}
	if pid != int64(conn.PgConn().PID()) {
		return errPooled
	}
	_, err := conn.Exec(ctx, "LISTEN "+channel)
	return err
}
