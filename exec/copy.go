package exec

import (
	"errors"
	"io"

	"github.com/tarn/tarn/exec/copyfmt"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

func (s *Session) copy(portal *Portal, c parse.Copy) error {
	list := make([]copyfmt.Option, len(c.Options))
	for i, option := range c.Options {
		list[i] = copyfmt.Option{Name: option.Name, Value: option.Value, Columns: copyfmt.ColumnSet{Names: option.List, All: option.Star}}
	}
	direction, run := copyfmt.To, s.copyTo
	if c.From {
		direction, run = copyfmt.From, s.copyFrom
	}
	options, err := copyfmt.NewOptions(direction, list)
	if portal.tag = (Tag{Command: "COPY", Counts: true}); err == nil {
		portal.tag.Rows, err = run(portal.Statement.parsed, options)
	}
	return err
}

func (s *Session) copyFrom(parsed *parse.Statement, options *copyfmt.Options) (rows int64, err error) {
	var load *bind.Load
	query, err := s.lockAndBind(func(env *bind.Env) (*plan.Query, error) {
		if load, err = bind.CopyFrom(env, parsed, options.Default != nil); err != nil {
			return nil, err
		}
		return load.Query, nil
	})
	if err == nil {
		err = s.authorize(query)
	}
	if err != nil {
		return 0, err
	}
	// The client is asked for its data only once the options have been found to fit the table.
	var data struct{ io.Reader }
	reader, err := copyfmt.NewReader(&data, options, &s.env, load.Table, load.Fields)
	if err != nil {
		return 0, err
	}
	if data.Reader, err = s.client.CopyIn(options.Format == copyfmt.Binary, len(load.Fields)); err != nil {
		return 0, err
	}
	if options.LogVerbosity == "verbose" {
		reader.OnSkip = s.notice
	}
	load.Data.Open = func(any) (builtin.RowSource, error) {
		return func(out *vector.Batch, limit int) error {
			if err := reader.Read(out, limit); err == nil {
				describeRows(reader, out.Rows, out.Cols[len(load.Fields):])
				return nil
			} else if !errors.Is(err, io.EOF) {
				return err
			}
			out.Reset(0)
			return nil
		}, nil
	}
	_, rows, err = s.runOnce(query, nil)
	if skipped := reader.Skipped(); err == nil && skipped > 0 && options.LogVerbosity != "silent" {
		were := map[bool]string{true: "row was", false: "rows were"}[skipped == 1]
		s.notice(pgerror.Notice(pgerror.SuccessfulCompletion, "%d %s skipped due to data type incompatibility", skipped, were))
	}
	return rows, err
}

// describeRows fills the columns of a bind.Load that follow its fields.
func describeRows(reader *copyfmt.Reader, rows int, cols []*vector.Vector) {
	cols[0].Reset(rows)
	for row := range rows {
		cols[0].Ints[row] = reader.Line(row)
	}
	for field, defaulted := range cols[1:] {
		defaulted.Fill(vector.BoolDatum(false), rows)
		for _, row := range reader.Defaulted(field) {
			defaulted.Set(int(row), vector.BoolDatum(true))
		}
	}
}

func (s *Session) copyTo(parsed *parse.Statement, options *copyfmt.Options) (rows int64, err error) {
	query, err := s.lockAndBind(func(env *bind.Env) (*plan.Query, error) { return bind.CopyTo(env, parsed) })
	if err == nil {
		err = s.authorize(query)
	}
	if err != nil {
		return 0, err
	}
	columns := make([]copyfmt.Column, len(query.Result))
	for i, column := range query.Result {
		columns[i] = copyfmt.Column{Name: column.Name, Type: column.Type, Typmod: column.Typmod}
	}
	format, err := copyfmt.NewWriter(options, &s.env, columns)
	if err != nil {
		return 0, err
	}
	var result Portal
	defer result.stop()
	if err := result.run(s.operators(&compiled{query: query}), nil); err != nil {
		return 0, err
	}
	out, err := s.client.CopyOut(options.Format == copyfmt.Binary, len(columns))
	var line []byte
	write := func(data []byte) {
		if line = data[:0]; len(data) > 0 && err == nil {
			_, err = out.Write(data)
		}
	}
	if write(format.AppendHeader(line)); result.source != nil && err == nil {
		err = each(result.source, s.config.BatchRows, func(batch *vector.Batch) error {
			for row := range batch.Rows {
				write(format.AppendRow(line, batch, row))
			}
			rows += int64(batch.Rows)
			return err
		})
	}
	if write(format.AppendTrailer(line)); err != nil {
		return 0, err
	}
	return rows, out.Close()
}
