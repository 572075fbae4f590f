package clients

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/pgwire/pgtest"
)

// processorTime is how much work the test's process, and so the server, does during f.
func processorTime(t *testing.T, f func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC()
	before := used()
	f()
	return used() - before
}

// It runs alone, since the time of other tests would count.
func TestCatalogsGrowLinearly(t *testing.T) {
	const few, many = 250, 2000
	r, address := findRelease(t, "15"), serveTarn(t) // Its pg_dump asks about each sequence on its own.
	conn, database := pgtest.Connect(t, address), pgtest.URL(address)
	created := 0
	measure := func(tables int) map[string]time.Duration {
		for ; created < tables; created++ {
			pgtest.Exec(t, conn, fmt.Sprintf(`
				CREATE TABLE t%d (id serial PRIMARY KEY, parent int REFERENCES t%d, name text UNIQUE DEFAULT '', n int CHECK (n > 0));
				COMMENT ON TABLE t%[1]d IS 'A table'`, created, created/2))
		}
		last := fmt.Sprint("t", tables-1)
		costs := map[string]time.Duration{}
		for name, list := range map[string]func() string{
			`\dt`:     func() string { return r.psql(t, database, "-c", `\dt`) },
			`\d+`:     func() string { return r.psql(t, database, "-c", `\d+ `+last) },
			"columns": func() string { return r.psql(t, database, "-c", "TABLE information_schema.columns") },
			"pg_dump": func() string { return r.run(t, "pg_dump", "--schema-only", database) },
		} {
			costs[name] = processorTime(t, func() { require.Contains(t, list(), last) })
		}
		t.Log(tables, "tables:", costs)
		return costs
	}
	small := measure(few)
	for name, cost := range measure(many) {
		const slack, noise = 3, 10 * time.Millisecond
		assert.Less(t, cost, (small[name]+noise)*many/few*slack, name)
	}
}
