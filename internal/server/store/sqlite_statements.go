package store

import (
	"context"
	"database/sql/driver"
	"errors"

	"modernc.org/sqlite"
)

// maxStatements is more than the store has, apart from the many forms of a search.
const maxStatements = 200

// A sqliteSource opens connections that keep their statements prepared. Parsing
// a query costs more than running it, and grows the stack of each waiting hook's goroutine.
type sqliteSource string

func (sqliteSource) Driver() driver.Driver { return &sqlite.Driver{} }

func (source sqliteSource) Connect(context.Context) (driver.Conn, error) {
	conn, err := source.Driver().Open(string(source))
	if err != nil {
		return nil, err
	}
	return &preparedConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A preparedConn relies on each query's rows being closed before it runs again, as scanAll does.
type preparedConn struct {
	sqliteConn
	statements map[string]sqliteStatement
}

func (c *preparedConn) statement(ctx context.Context, query string) (sqliteStatement, error) {
	if kept, ok := c.statements[query]; ok {
		return kept, nil
	}
	if len(c.statements) == maxStatements {
		return nil, driver.ErrSkip // database/sql then prepares it for this one call
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = prepared.(sqliteStatement)
	return c.statements[query], nil
}

func (c *preparedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args)
}

func (c *preparedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args)
}

func (c *preparedConn) Close() (err error) {
	for _, statement := range c.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}
