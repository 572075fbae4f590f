// Package operator runs plans. There is one engine for a lookup by key and for a scan of a billion rows: operators
// pull batches from their inputs, and a plan's operators and their buffers are kept from one execution to the next.
//
// Invariants:
//  1. A batch has at least one row, lasts until its operator is called again, and is not changed by its reader.
//  2. An operator may be opened many times in one execution, as under a correlated subquery. What does not depend on
//     the enclosing query, such as a hash table, it keeps until it is closed.
//  3. Only the session's goroutine writes or locks. Parallel workers end before the call that started them returns.
//  4. Every loop that can run long checks for cancellation once per batch.
package operator

import (
	"context"
	"fmt"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/foreignkey"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// An Operator is the running state of one plan node.
type Operator interface {
	// Open starts, or starts again, from the first row.
	Open() error
	// Next returns nil at the end, and is not called after that. Want is how many rows the caller can use: doing
	// less work for a small one is a courtesy, and returning more rows is allowed.
	Next(want int) (*vector.Batch, error)
}

// A closer is an operator that holds memory or rows, which it lets go when the execution ends.
type closer interface{ close() }

// Config is what the programs of one session share.
type Config struct {
	Store   *kv.Store
	Txn     *kv.Txn
	Env     *types.Env
	Session any
	// BatchRows is how many rows operators ask of each other.
	BatchRows int
	// Workers is how many goroutines may share a scan of at least ParallelRows rows.
	Workers, ParallelRows int
	Budget                *Budget
	// TempFileBytes, unless negative, bounds what one execution spills to disk.
	TempFileBytes int64
}

// A Program is a plan that is ready to run, once at a time.
type Program struct {
	expr.Frame
	*Config
	// Profile, if the program was built with one, counts what each node does.
	Profile Profile
	// Interleaved means that other statements of the transaction run between the calls of Next.
	Interleaved bool

	query     *plan.Query
	root      Operator
	rows      slicer
	closers   []closer
	view      kv.View
	done      bool
	spillFile spillFile
	// changed holds the rows that the statement has changed, where it might come upon one again.
	changed       map[rowID]struct{}
	changedMemory *Lease
	// Affected is the number of rows that the statement's own INSERT, UPDATE, DELETE or MERGE has changed.
	Affected int64
	// Result is for a caller that keeps the rows, and lasts until Stop.
	Result *Lease
	// Merged divides those of a MERGE.
	Merged Changes
	// Keys holds, until Stop, the keys that foreign keys must follow up.
	Keys foreignkey.Changes
	// Newest makes it read the newest commit in place of the snapshot.
	Newest bool
}

type rowID struct {
	table kv.TableID
	key   string
}

// Build makes the operators of a query. Profile may be nil.
func Build(config *Config, query *plan.Query, profile Profile) *Program {
	p := &Program{Config: config, Frame: expr.Frame{Env: config.Env, Session: config.Session}, query: query, Profile: profile}
	b := builder{Program: p, spools: map[*plan.CTE]*spool{}, keyFilters: map[*plan.KeyFilter]*keyFilter{}}
	b.compiler = expr.Compiler{Frame: &p.Frame, Subquery: b.subquery}
	p.root, p.Result, p.changedMemory = b.build(query.Root), p.lease(), p.lease()
	return p
}

// Start begins an execution on the transaction's present view. Whatever it returns, Stop must follow.
func (p *Program) Start(ctx context.Context, params []vector.Datum) error {
	p.Merged = Changes{}
	if p.Ctx, p.Params, p.done, p.Affected = ctx, params, false, 0; p.Newest {
		p.view = p.Txn.OpenNewestView()
	} else {
		p.view = p.Txn.OpenView()
	}
	p.Execution++
	p.rows.load(nil)
	return p.root.Open()
}

// Next returns up to want rows of the result, or nil at the end.
func (p *Program) Next(want int) (*vector.Batch, error) {
	if p.done {
		return nil, nil
	}
	batch, err := p.rows.pull(p.root, min(want, p.BatchRows))
	p.done = batch == nil
	return batch, err
}

// Mark is the point in the transaction at which the execution started.
func (p *Program) Mark() kv.Mark { return p.view.Mark() }

// Stop ends an execution.
func (p *Program) Stop() {
	for _, c := range p.closers {
		c.close()
	}
	p.spillFile.close()
	p.view.Close()
	p.Keys.Clear()
	p.changed, p.Params = nil, nil
}

// A builder makes operators within one nest of enclosing queries.
type builder struct {
	*Program
	compiler   expr.Compiler
	spools     map[*plan.CTE]*spool
	keyFilters map[*plan.KeyFilter]*keyFilter
}

// over returns a compiler for the batches of a node.
func (b builder) over(n plan.Node) expr.Compiler { return b.compiler.Over(n.Output()) }

func (b builder) kinds(cols []plan.ColumnID) []vector.Kind {
	return expr.Kinds(b.query.Columns.Refs(cols))
}

func (b builder) newBatch(cols []plan.ColumnID) *vector.Batch { return vector.NewBatch(b.kinds(cols)) }

func (b builder) build(n plan.Node) Operator {
	op := b.operatorFor(n)
	if c, ok := op.(closer); ok {
		b.closers = append(b.closers, c)
	}
	return b.Profile.watch(n, op)
}

func (b builder) operatorFor(n plan.Node) Operator {
	switch n := n.(type) {
	case *plan.Scan:
		return b.scan(n)
	case *plan.Values:
		return b.values(n)
	case *plan.External:
		return &external{Program: b.Program, node: n, out: b.newBatch(n.Cols)}
	case *plan.Filter:
		return b.filter(n, b.build(n.Input))
	case *plan.Project:
		return b.project(n, b.build(n.Input))
	case *plan.Expand:
		return b.expand(n)
	case *plan.Join:
		if n.Lateral() {
			return b.apply(n)
		}
		return b.join(n)
	case *plan.Collect:
		return b.collect(n)
	case *plan.Probe:
		return b.probe(n)
	case *plan.Aggregate:
		return b.aggregate(n)
	case *plan.Window:
		return b.window(n)
	case *plan.Sort:
		return b.sort(n)
	case *plan.Limit:
		return b.limit(n)
	case *plan.Distinct:
		return b.distinct(n)
	case *plan.SetOp:
		return b.setOp(n)
	case *plan.With:
		return b.with(n)
	case *plan.CTEScan:
		return &spoolReader{spool: b.spools[n.CTE], out: b.newBatch(n.Cols)}
	case *plan.Recursive:
		return b.recursive(n)
	case *plan.LockRows:
		return b.lockRows(n)
	case *plan.Modify:
		if n.Action == plan.Merge {
			return b.merge(n)
		}
		return b.modify(n)
	}
	panic(fmt.Sprintf("no operator for %T", n))
}

// drain opens an operator and passes each of its batches to f.
func (p *Program) drain(op Operator, f func(*vector.Batch) error) error {
	if err := op.Open(); err != nil {
		return err
	}
	return p.consume(op, f)
}

// consume is drain for an operator that is already open.
func (p *Program) consume(op Operator, f func(*vector.Batch) error) error {
	for {
		batch, err := op.Next(p.BatchRows)
		if batch == nil || err != nil {
			return err
		}
		if err := f(batch); err != nil {
			return err
		}
	}
}

// A slicer hands out the rows of a batch a few at a time.
type slicer struct {
	batch *vector.Batch
	at    int
	out   *vector.Batch
}

func (s *slicer) load(batch *vector.Batch) { s.batch, s.at = batch, 0 }

// take returns up to want of the rows that are left, or nil.
func (s *slicer) take(want int) *vector.Batch {
	if s.batch == nil || s.at == s.batch.Rows {
		return nil
	}
	from := s.at
	if s.at = min(from+want, s.batch.Rows); s.at-from == s.batch.Rows {
		return s.batch
	}
	if s.out == nil {
		s.out = vector.NewBatch(s.batch.Kinds())
	}
	s.out.CopyRange(s.batch, from, s.at)
	return s.out
}

// pull is take, but loads the next batch of an input when need be.
func (s *slicer) pull(input Operator, want int) (*vector.Batch, error) {
	if batch := s.take(want); batch != nil {
		return batch, nil
	}
	batch, err := input.Next(want)
	if s.load(batch); err != nil {
		return nil, err
	}
	return s.take(want), nil
}

// keep returns some rows of a batch, which are in order: the batch itself if that is all of them, or else out.
func keep(batch *vector.Batch, rows []int32, out *vector.Batch) *vector.Batch {
	if len(rows) == batch.Rows {
		return batch
	}
	out.Gather(batch, rows)
	return out
}
