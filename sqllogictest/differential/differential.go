// Package differential runs random schemas, data and statements on two servers, and compares their values, column names,
// type OIDs, command tags and SQLSTATEs.
//
// Answers are compared exactly, as text. What SQL leaves open is kept out of them by the way statements are built:
//   - Rows are compared in order, cut by LIMIT or numbered by a window only under an ORDER BY that leaves no ties.
//   - Floats are summed only when they are whole.
//   - Wherever a server may choose among equal values, such as 1.0 and 1.00, the query makes the choice canonical.
//
// One freedom remains. A few statements use operations that can fail in a row or branch that need not be evaluated, and
// for those alone a data exception on one side is no difference.
//
// Four faults of PostgreSQL 18's are also kept out: an unbounded range contains NULL, right() overflows on the least
// integer, min or max read from an index fails under WITH TIES, and a computed key of a grouping set is confused with
// whatever it folds to.
//
// Both servers must sort text by code point, as the locale C.UTF-8 does.
package differential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tarn/tarn/sqllogictest/client"
)

// roundLength is how many statements run against one schema.
const roundLength = 250

// Options describe a run.
type Options struct {
	// Reference and Subject are each HOST:PORT or a libpq connection string.
	Reference, Subject string
	// Seed is that of the first round. Each later round has the next number, and a new database on both servers.
	Seed uint64
	// Queries is how many statements to compare, apart from those that set up a schema.
	Queries int
	// Binary talks to the subject by the extended protocol with binary values.
	Binary bool
	// AfterWrite, if set, is called with the subject's session after a committed write: each one, in half of the rounds,
	// and in the others only the last of the setup, so that later changes pile up on top of what it did.
	AfterWrite func(context.Context, *client.Conn) error
	// Timeout bounds each statement, and is a minute by default.
	Timeout time.Duration
}

// Totals count the statements of a run.
type Totals struct {
	Same      int // Both servers gave the same rows.
	SameError int // Both gave the same SQLSTATE.
	Open      int // One failed where SQL allows either outcome.
	Different int
}

// A Difference is a statement on which the servers disagree.
type Difference struct {
	Seed   uint64   // That of its round.
	Setup  []string // The statements that lead up to it from an empty database.
	SQL    string
	Detail string
}

// String gives a script for psql.
func (d Difference) String() string {
	var script strings.Builder
	fmt.Fprintf(&script, "-- seed %d\n", d.Seed)
	for _, sql := range d.Setup {
		fmt.Fprintf(&script, "%s;\n", sql)
	}
	fmt.Fprintf(&script, "%s;\n-- %s\n", d.SQL, strings.ReplaceAll(d.Detail, "\n", "\n-- "))
	return script.String()
}

// Run compares the servers and calls report for each difference. If a server stops answering, the statement is reported
// as a difference and the run ends with an error.
func Run(ctx context.Context, options Options, report func(Difference)) (Totals, error) {
	var totals Totals
	for done, seed := 0, options.Seed; done < options.Queries; seed++ {
		r := round{Options: options, seed: seed, totals: &totals, report: report}
		err := withSession(ctx, options.Reference, func(reference *client.Conn) error {
			return withSession(ctx, options.Subject, func(subject *client.Conn) error {
				r.reference, r.subject = reference, subject
				return r.run(ctx, min(roundLength, options.Queries-done))
			})
		})
		if err != nil {
			return totals, err
		}
		done += roundLength
	}
	return totals, nil
}

func withSession(ctx context.Context, address string, use func(*client.Conn) error) error {
	server, err := client.Locate(address)
	if err != nil {
		return err
	}
	return server.WithScratch(ctx, func(database client.Database) error {
		conn, err := database.Connect(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		return use(conn)
	})
}

// A round is the life of one schema.
type round struct {
	Options
	seed               uint64
	reference, subject *client.Conn
	history            []string // The writes that both servers have committed.
	diverged           bool     // Their data differs, so further answers would only repeat that.
	totals             *Totals
	report             func(Difference)
}

func (r *round) run(ctx context.Context, length int) error {
	g := newGenerator(r.seed)
	setup := g.setup()
	for i := 0; i < len(setup)+length && !r.diverged; i++ {
		var st statement
		if i < len(setup) {
			st = setup[i]
		} else {
			st = g.next()
		}
		v, failed, err := r.step(ctx, st)
		if err == nil && st.writes && r.AfterWrite != nil && (r.seed%2 == 0 || i == len(setup)-1) {
			err = r.AfterWrite(ctx, r.subject)
		}
		if err == nil && st.table != "" && !r.diverged {
			var contents verdict
			contents, _, err = r.ask(ctx, statement{sql: "TABLE " + st.table})
			r.diverged, v = contents == different, max(v, contents)
		}
		if err != nil {
			return err
		}
		if i >= len(setup) || v == different {
			r.totals.count(v, failed)
		}
	}
	return nil
}

func (t *Totals) count(v verdict, failed bool) {
	switch {
	case v == different:
		t.Different++
	case v == open:
		t.Open++
	case failed:
		t.SameError++
	default:
		t.Same++
	}
}

// step runs one statement. A write that may fail on one side alone runs in a transaction, to be undone on the other.
func (r *round) step(ctx context.Context, st statement) (v verdict, failed bool, err error) {
	onBoth := func(sql string) error { return errors.Join(r.reference.Exec(ctx, sql), r.subject.Exec(ctx, sql)) }
	guarded := st.writes && st.fallible
	if guarded {
		if err := onBoth("BEGIN"); err != nil {
			return v, failed, err
		}
	}
	if v, failed, err = r.ask(ctx, st); err != nil || !st.writes {
		return v, failed, err
	}
	end := "ROLLBACK"
	if v == same && !failed {
		end, r.history = "COMMIT", append(r.history, st.sql)
	}
	if guarded {
		return v, failed, onBoth(end)
	}
	r.diverged = v != same
	return v, failed, nil
}

// ask compares the two answers to a statement, and reports a difference. It also tells whether the reference failed.
func (r *round) ask(ctx context.Context, st statement) (v verdict, failed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.Timeout, time.Minute))
	defer cancel()
	want, err := r.reference.Query(ctx, st.sql)
	if err != nil {
		return v, failed, fmt.Errorf("seed %d: the reference gave no answer to %s: %w", r.seed, st.sql, err)
	}
	query := r.subject.Query
	if r.Binary {
		query = r.subject.QueryBinary
	}
	got, err := query(ctx, st.sql)
	v, detail := compare(st, want, got)
	if err != nil {
		err = fmt.Errorf("the subject gave no answer: %w", err)
		v, detail = different, err.Error()
	}
	if v == different {
		r.report(Difference{r.seed, r.history, st.sql, detail})
	}
	return v, want.Err != nil, err
}
