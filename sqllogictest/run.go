package sqllogictest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tarn/tarn/sqllogictest/client"
)

// Options say where and how a script runs. Neither Binary nor AfterWrite may change an answer.
type Options struct {
	// Address is HOST:PORT or a libpq connection string.
	Address string
	// Binary selects the extended protocol with binary values.
	Binary bool
	// AfterWrite, if set, is called whenever a record may have committed a write, with a session that the script does not use.
	AfterWrite func(context.Context, *client.Conn) error
	// Timeout bounds each record, and is a minute by default. A record that exceeds it ends the script.
	Timeout time.Duration
	// Rewrite stores the server's results, counts and SQLSTATEs in the file, where they are missing or differ. A record
	// that expects success and meets an error, or the reverse, still fails and stays as it is.
	Rewrite bool
}

// Checkpoint is an Options.AfterWrite that sends CHECKPOINT.
func Checkpoint(ctx context.Context, conn *client.Conn) error { return conn.Exec(ctx, "CHECKPOINT") }

// A Report tells how a script went. Records after one that got no answer count in Total, but neither pass nor fail.
type Report struct {
	Total, Passed int
	Failures      []Failure
}

// Excuse takes out of the report the failures of records that also fail in another run of the same script.
func (r *Report) Excuse(other Report) {
	excused := map[int]bool{}
	for _, failure := range other.Failures {
		excused[failure.Line] = true
	}
	before := len(r.Failures)
	r.Failures = slices.DeleteFunc(r.Failures, func(f Failure) bool { return excused[f.Line] })
	r.Total -= before - len(r.Failures)
}

// A Failure is a record that did not get the answer it expects.
type Failure struct {
	Path string
	Line int
	SQL  string
	Err  error
}

func (f Failure) String() string {
	return fmt.Sprintf("%s:%d: %v\n  in: %s", f.Path, f.Line, f.Err, strings.ReplaceAll(f.SQL, "\n", "\n      "))
}

// Run runs the script at path in a new database, which it then drops. Wrong answers go in the report; an error means
// that the script could not be read, or that the server stopped answering.
func Run(ctx context.Context, path string, options Options) (Report, error) {
	if options.Rewrite && filepath.Ext(path) == ".gz" {
		return Report{}, fmt.Errorf("%s: cannot rewrite a compressed script", path)
	}
	script, err := load(path)
	if err != nil {
		return Report{}, err
	}
	server, err := client.Locate(options.Address)
	if err != nil {
		return Report{}, err
	}
	r := runner{Options: options, path: path, labels: map[string]string{}, report: Report{Total: len(script.records)}}
	err = server.WithScratch(ctx, func(database client.Database) error { return r.run(ctx, database, script.records) })
	if err == nil && len(r.rewritten) > 0 {
		err = os.WriteFile(path, []byte(script.splice(r.rewritten)), 0o644)
	}
	return r.report, err
}

// A runner is one run of one script.
type runner struct {
	Options
	path      string
	sessions  *sessions
	labels    map[string]string // The hash of the first result under each label.
	rewritten []record
	report    Report
}

func (r *runner) run(ctx context.Context, database client.Database, records []record) (err error) {
	if r.sessions, err = openSessions(ctx, database, r.Binary); err != nil {
		return err
	}
	defer r.sessions.close()
	for _, rec := range records {
		if err := r.step(ctx, rec); err != nil {
			return errors.New(Failure{r.path, rec.start + 1, rec.sql, err}.String())
		}
	}
	if name, ok := r.sessions.anyWaiting(); ok {
		return fmt.Errorf("%s: the statement that connection %s left waiting is never awaited", r.path, name)
	}
	return nil
}

// step runs one record and notes the verdict.
func (r *runner) step(ctx context.Context, rec record) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.Timeout, time.Minute))
	defer cancel()
	s, err := r.sessions.named(ctx, rec.session)
	if err != nil {
		return err
	}

	var result client.Result
	switch {
	case rec.expects == disconnects:
		r.sessions.disconnect(rec.session)
		r.report.Passed++
		return nil
	case rec.await && s.pending == nil:
		return fmt.Errorf("connection %s has left nothing waiting", rec.session)
	case !rec.await && s.pending != nil:
		return fmt.Errorf("connection %s must first await its waiting statement", rec.session)
	case rec.expects == waits:
		if !rec.await {
			s.start(rec.sql)
		}
		blocked, err := s.blocked(ctx, r.sessions.observer)
		if err != nil {
			return err
		}
		if blocked {
			r.report.Passed++
			return nil
		}
		// The statement stays pending, so that its await record still lines up.
		r.judge(rec, s.pending.result)
		return s.pending.err
	case rec.await:
		rec.sql = s.pending.sql
		result, err = s.await(ctx)
	default:
		result, err = s.query(ctx, rec.sql)
	}
	if err != nil {
		return err
	}
	r.judge(rec, result)
	if r.AfterWrite != nil && !s.conn.InTransaction() && mayHaveWritten(rec.sql, result) {
		return r.AfterWrite(ctx, r.sessions.observer)
	}
	return nil
}

func (r *runner) judge(rec record, result client.Result) {
	err := rec.check(result)
	if r.Rewrite && (err != nil || rec.expects == fails && rec.sqlState == "") {
		rec = rec.adopt(result)
		if err = rec.check(result); err == nil {
			r.rewritten = append(r.rewritten, rec)
		}
	}
	if err == nil && rec.label != "" {
		err = r.checkLabel(rec.label, render(result, rec.types, rec.sort).hash())
	}
	if err != nil {
		r.report.Failures = append(r.report.Failures, Failure{r.path, rec.start + 1, rec.sql, err})
		return
	}
	r.report.Passed++
}

func (r *runner) checkLabel(label, hash string) error {
	if first, ok := r.labels[label]; ok && first != hash {
		return fmt.Errorf("results differ from those of the first query labelled %s", label)
	}
	r.labels[label] = hash
	return nil
}

// mayHaveWritten errs towards yes. The tag SELECT also ends CREATE TABLE AS, which has no columns, and a WITH that writes.
func mayHaveWritten(sql string, result client.Result) bool {
	isRead := result.Tag.Select() && len(result.Columns) > 0 && !strings.HasPrefix(strings.ToUpper(strings.TrimSpace(sql)), "WITH")
	return result.Err == nil && !isRead
}
