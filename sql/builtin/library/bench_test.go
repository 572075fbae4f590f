package library

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

func randomMoment(r *rand.Rand) string {
	return time.Unix(1.5e9+r.Int64N(2e8), 0).UTC().Format(time.DateTime)
}

// samples give the text form of a typical value of each type.
var samples = map[string]func(*rand.Rand) string{
	"bool":        func(r *rand.Rand) string { return fmt.Sprint(r.IntN(2)) },
	"int4":        func(r *rand.Rand) string { return fmt.Sprint(1 + r.IntN(5000)) },
	"int8":        func(r *rand.Rand) string { return fmt.Sprint(r.Int64N(1e9)) },
	"float8":      func(r *rand.Rand) string { return fmt.Sprint(float64(1+r.IntN(1e6)) / 100) },
	"numeric":     func(r *rand.Rand) string { return fmt.Sprintf("%d.%02d", 1+r.IntN(1e5), r.IntN(100)) },
	"date":        func(r *rand.Rand) string { return randomMoment(r)[:len(time.DateOnly)] },
	"timestamp":   randomMoment,
	"timestamptz": randomMoment,
	"interval":    func(r *rand.Rand) string { return fmt.Sprint(r.IntN(1e6), " seconds") },
	"text": func(r *rand.Rand) string {
		return fmt.Sprintf("http://Example.com/page/%016x%x", r.Uint64(), r.Uint64()>>r.IntN(32))
	},
	"jsonb": func(r *rand.Rand) string {
		return fmt.Sprintf(`{"id": %d, "n": {"v": %d}, "kind": "k%d", "tags": ["a", "b"], "comment": "%x"}`, r.Int32(), r.IntN(99), r.IntN(9), r.Uint64())
	},
}

// sampleColumn makes a batch of a type's samples ("int4"), of those held as another type ("text<int4"), or of one
// constant ("int4=7").
func sampleColumn(b *testing.B, r *rand.Rand, spec string) (*types.Type, *vector.Vector) {
	spec, constant, isConstant := strings.Cut(spec, "=")
	name, source, _ := strings.Cut(spec, "<")
	if source == "" {
		source = name
	}
	typ := types.ByName(name)
	parse := func(text string) builtin.Datum {
		d, err := typ.Parse(types.DefaultEnv(), text)
		require.NoError(b, err)
		return d
	}
	v := vector.New(typ.Kind())
	if isConstant {
		v.Fill(parse(constant), vector.BatchRows)
		return typ, v
	}
	for range vector.BatchRows {
		v.Append(parse(samples[source](r)))
	}
	if v.Kind == vector.Decimal {
		v.TryScale()
	}
	return typ, v
}

// prepare resolves "name;argument;…". A name that starts with :: is a cast through text.
func prepare(b *testing.B, l *Library, spec string) (*builtin.Func, *builtin.Call, []*vector.Vector) {
	parts, r := strings.Split(spec, ";"), rand.New(rand.NewPCG(1, 2))
	c := &builtin.Call{Env: types.DefaultEnv(), Rows: vector.BatchRows, Interrupted: b.Context().Err}
	c.Env.TimeZone = zone.Load("America/New_York")
	var args []*vector.Vector
	for _, part := range parts[1:] {
		typ, v := sampleColumn(b, r, part)
		c.Args, args = append(c.Args, typ), append(args, v)
	}
	c.Result = c.Args[0]
	if to, ok := strings.CutPrefix(parts[0], "::"); ok {
		c.Result = types.ByName(to)
		return syntax.ThroughText, c, args
	}
	if parts[0] == "greatest" {
		return syntax.Greatest, c, args
	}
	for _, f := range slices.Concat(l.Functions(parts[0]), l.Operators(parts[0])) {
		if f.Variadic || slices.EqualFunc(f.Args, c.Args, func(p builtin.Param, t *types.Type) bool {
			return p.Type == t || p.Type == types.AnyElement || p.Type.Name == "anynonarray"
		}) {
			if !f.Result.IsPolymorphic() {
				c.Result = f.Result
			}
			return f, c, args
		}
	}
	b.Fatal("no such function")
	return nil, nil, nil
}

func perRow(b *testing.B, batch func() error) {
	for b.Loop() {
		if err := batch(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*vector.BatchRows), "ns/row")
}

func BenchmarkScalars(b *testing.B) {
	l := New()
	for _, spec := range []string{
		"date;timestamp", "date;timestamptz", "timestamp;date", "time;timestamp", "timezone;text=Europe/Paris;timestamptz",
		"extract;text=hour;timestamp", "extract;text=year;date", "extract;text=month;timestamptz", "extract;text=epoch;timestamp",
		"date_part;text=dow;timestamp", "date_trunc;text=minute;timestamp", "date_trunc;text=month;timestamp",
		"date_trunc;text=day;timestamptz", "date_bin;interval=5 min;timestamp;timestamp=2001-01-01",
		"+;timestamp;interval=1 day", "+;date;interval=1 month", "+;date;int4", "-;date;date", "-;timestamp;timestamp",
		">;interval;interval=1 day", "extract;text=epoch;interval", "to_char;timestamp;text=YYYY-MM-DD",

		"length;text", "substr;text;int4=20;int4=7", "left;text;int4=30", "right;text;int4=5", "lower;text", "upper;text",
		"btrim;text", "replace;text;text=page;text=p", "split_part;text;text=/;int4=4", "strpos;text;text=page",
		"||;text;text", "||;text;int4", "concat;text;text=-;int4", "lpad;text<int4;int4=8;text=0", "md5;text",
		"~~;text;text=%shop%", "~~;text;text=http%", "~~*;text;text=%SHOP%", "~;text;text=sho+p", "~;text;text=[0-9]a$",
		`regexp_replace;text;text=^https?://(?:www\.)?([^/]+)/.*$;text=\1`, `substring;text;text=page/(\d+)`,

		"+;int4;int4", "*;int8;int4", "/;int8;int8=7", "abs;int4", "&;int4;int4", "*;float8;float8", "/;float8;float8",
		"<;float8;float8", "floor;float8", "sqrt;float8", "ln;float8", "int4;float8", "numeric;float8", "greatest;int4;int4",
		"*;numeric;numeric", "-;numeric=1;numeric", "/;numeric;numeric", "/;numeric;numeric=7", "<;numeric;numeric=24",
		"round;numeric;int4=1", "floor;numeric", "abs;numeric", "int4;numeric",

		"::int4;text<int4", "::float8;text<float8", "::numeric;text<numeric", "::date;text<date", "::timestamp;text<timestamp",
		"::text;int8", "::text;float8", "::text;numeric", "::text;date", "::text;timestamp", "::text;timestamptz",

		"->>;jsonb;text=kind", "->;jsonb;text=n", "->>;jsonb;text=comment", "#>>;jsonb;_text={n,v}", `@>;jsonb;jsonb={"kind":"k1"}`,
		"?;jsonb;text=tags", "int4;jsonb<int4", "->>;json<jsonb;text=kind",
	} {
		b.Run(spec, func(b *testing.B) {
			f, c, args := prepare(b, l, spec)
			out := vector.New(c.Result.Kind())
			perRow(b, func() error { return f.Scalar(c, args, out) })
		})
	}
}

func BenchmarkAggregates(b *testing.B) {
	l := New()
	for _, spec := range []string{
		"sum;int4", "sum;numeric", "sum;float8", "max;int8", "max;float8", "max;numeric", "min;text", "stddev;float8",
		"stddev;int4", "stddev;numeric", "corr;float8;float8", "bool_or;bool", "avg;interval",
	} {
		for _, count := range []int{1, 4, 1000} {
			b.Run(fmt.Sprint(spec, "/groups=", count), func(b *testing.B) {
				f, c, args := prepare(b, l, spec)
				groups, accumulator := make([]int32, c.Rows), f.Aggregate(c)
				for i := range groups {
					groups[i] = rand.Int32N(int32(count))
				}
				accumulator.Resize(count)
				perRow(b, func() error { return accumulator.Add(groups, args) })
			})
		}
	}
}

func BenchmarkGroupForEachRow(b *testing.B) {
	l := New()
	for _, spec := range []string{"avg;int4", "avg;numeric", "sum;int8"} {
		b.Run(spec, func(b *testing.B) {
			f, c, args := prepare(b, l, spec)
			accumulator, out := f.Aggregate(c), vector.New(c.Result.Kind())
			accumulator.Resize(c.Rows)
			require.NoError(b, accumulator.Add(vector.Sequence(nil, 0, c.Rows), args))
			perRow(b, func() error { return accumulator.Result(0, c.Rows, out) })
		})
	}
}
