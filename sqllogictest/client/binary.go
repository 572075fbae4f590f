package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// textOnly lists the types that have no binary output, or that cannot be sent back as a parameter.
var textOnly = []uint32{
	pgtype.RecordOID, pgtype.RecordArrayOID, pgtype.ACLItemOID, pgtype.ACLItemArrayOID, pgtype.UnknownOID,
	194,  // pg_node_tree
	2275, // cstring
	2277, // anyarray
	2278, // void
}

// maxEchoed keeps a select list below PostgreSQL's limit of 1,664 entries.
const maxEchoed = 1000

// QueryBinary gives the same result as Query by way of the extended protocol and binary values. It has the server turn
// them into text, by handing them back as binary parameters, so every value passes through both directions of its codec.
//
// Text that may hold several statements cannot be prepared, and goes by the simple protocol.
func (c *Conn) QueryBinary(ctx context.Context, sql string) (Result, error) {
	if strings.Contains(strings.TrimRight(sql, "; \n"), ";") {
		return c.Query(ctx, sql)
	}
	prepared, err := c.pg.Prepare(ctx, "", sql, nil)
	if err != nil {
		return answer(Result{}, err)
	}
	formats := make([]int16, len(prepared.Fields))
	for i, field := range prepared.Fields {
		if !slices.Contains(textOnly, field.DataTypeOID) {
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	// Parsed again, because a literal such as 'now' must be read in the transaction that runs it.
	result, err := read(c.pg.ExecParams(ctx, sql, nil, nil, nil, formats))
	if err != nil {
		return answer(result, err)
	}

	var cells []cell
	for _, row := range result.Rows {
		for i, column := range result.Columns {
			// The two forms of text are the same, and echoing the answer to SHOW would take the transaction's snapshot.
			if row[i] != nil && formats[i] == pgtype.BinaryFormatCode && column.Type != pgtype.TextOID {
				cells = append(cells, cell{&row[i], column.Type})
			}
		}
	}
	for chunk := range slices.Chunk(cells, maxEchoed) {
		if err := c.echo(ctx, chunk); err != nil {
			return answer(result, err)
		}
	}
	return result, nil
}

// A cell is a place in a Result that still holds a binary value.
type cell struct {
	value *[]byte
	oid   uint32
}

// echo replaces binary values with their text. It uses the session that produced them, whose settings and uncommitted
// types decide that text.
func (c *Conn) echo(ctx context.Context, cells []cell) error {
	params := make([]string, len(cells))
	values := make([][]byte, len(cells))
	oids := make([]uint32, len(cells))
	for i, cell := range cells {
		params[i], values[i], oids[i] = fmt.Sprintf("$%d", i+1), *cell.value, cell.oid
	}
	sql := "SELECT " + strings.Join(params, ", ")
	echoed, err := read(c.pg.ExecParams(ctx, sql, values, oids, []int16{pgtype.BinaryFormatCode}, nil))
	if err != nil {
		return err
	}
	if len(echoed.Rows) != 1 || len(echoed.Rows[0]) != len(cells) {
		return fmt.Errorf("selecting %d parameters gave %q", len(cells), echoed.Rows)
	}
	for i, cell := range cells {
		*cell.value = echoed.Rows[0][i]
	}
	return nil
}
