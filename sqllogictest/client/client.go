// Package client is the test tools' connection to a server that speaks PostgreSQL's protocol.
//
// It keeps two kinds of failure apart. An error that the server reports is an answer like any other, and is part of the
// Result. A Go error means that there was no answer: the connection broke, or the context ended.
package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Database says where to connect.
type Database struct {
	config *pgconn.Config
}

// Locate reads an address: HOST:PORT, for the user and database "postgres" without TLS, or any libpq connection string.
func Locate(address string) (Database, error) {
	if !strings.ContainsAny(address, "=/") {
		address = "postgres://postgres@" + address + "/postgres?sslmode=disable"
	}
	config, err := pgconn.ParseConfig(address)
	return Database{config}, err
}

// Connect opens a session.
func (d Database) Connect(ctx context.Context) (*Conn, error) {
	conn, err := pgconn.ConnectConfig(ctx, d.config)
	if err != nil {
		return nil, err
	}
	return &Conn{conn}, nil
}

// WithScratch creates an empty database on the same server, hands it to use, and drops it.
func (d Database) WithScratch(ctx context.Context, use func(Database) error) error {
	admin, err := d.Connect(ctx)
	if err != nil {
		return err
	}
	defer admin.Close()

	scratch := Database{d.config.Copy()}
	scratch.config.Database = "scratch_" + strings.ToLower(rand.Text()[:12])
	if err := admin.Exec(ctx, "CREATE DATABASE "+scratch.config.Database); err != nil {
		return err
	}
	err = use(scratch)
	// FORCE, because the server may not yet have noticed that the last session closed.
	return errors.Join(err, admin.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+scratch.config.Database+" WITH (FORCE)"))
}

// A Conn is one session. It runs one statement at a time.
type Conn struct {
	pg *pgconn.PgConn
}

// A Column describes one column of a Result.
type Column struct {
	Name string
	Type uint32 // An OID.
}

// A Row holds values in their text form. NULL is nil.
type Row = [][]byte

// A Result is the server's answer to a statement.
type Result struct {
	Columns []Column
	Rows    []Row
	Tag     pgconn.CommandTag
	Err     *pgconn.PgError // When set, the other fields are empty.
}

// Close ends the session, and so rolls back its transaction.
func (c *Conn) Close() {
	_ = c.pg.Close(context.Background()) // The socket is closed whether or not the goodbye arrives.
}

// PID is the session's number as the server gave it at startup, the same as pg_backend_pid(). Asking by a query would
// take the transaction's snapshot. It may be called while a statement runs.
func (c *Conn) PID() uint32 { return c.pg.PID() }

// InTransaction reports whether a transaction block is open, failed or not.
func (c *Conn) InTransaction() bool { return c.pg.TxStatus() != 'I' }

// Query runs sql by the simple protocol. Of several statements, the last one gives the result.
func (c *Conn) Query(ctx context.Context, sql string) (Result, error) {
	var last Result
	results := c.pg.Exec(ctx, sql)
	for results.NextResult() {
		last, _ = read(results.ResultReader()) // Close repeats any error.
	}
	return answer(last, results.Close())
}

// Rows runs a query that has to succeed: the server's error, too, is returned as an error.
func (c *Conn) Rows(ctx context.Context, sql string) ([]Row, error) {
	result, err := c.Query(ctx, sql)
	if result.Err != nil {
		err = result.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sql, err)
	}
	return result.Rows, nil
}

// Value runs a query that has to return exactly one value.
func (c *Conn) Value(ctx context.Context, sql string) (string, error) {
	rows, err := c.Rows(ctx, sql)
	if err != nil {
		return "", err
	}
	if len(rows) != 1 || len(rows[0]) != 1 {
		return "", fmt.Errorf("%s: want one value, got %q", sql, rows)
	}
	return string(rows[0][0]), nil
}

// Exec runs, one by one, statements that have to succeed.
func (c *Conn) Exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, err := c.Rows(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// read differs from ResultReader.Read in keeping the columns of a result that has no rows.
func read(reader *pgconn.ResultReader) (Result, error) {
	var result Result
	for _, field := range reader.FieldDescriptions() {
		result.Columns = append(result.Columns, Column{field.Name, field.DataTypeOID})
	}
	all := reader.Read()
	result.Rows, result.Tag = all.Rows, all.CommandTag
	return result, all.Err
}

// answer moves an error that the server reported into the result.
func answer(result Result, err error) (Result, error) {
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		return Result{Err: reported}, nil
	}
	return result, err
}
