package copyfmt

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

var testColumns = []Column{
	{Name: "a", Type: types.Int4, Typmod: types.NoTypmod},
	{Name: "b", Type: types.Text, Typmod: types.NoTypmod},
}

// optionList reads options written as "format=csv header force_null=(b)".
func optionList(text string) (list []Option) {
	for word := range strings.FieldsSeq(text) {
		name, value, hasValue := strings.Cut(word, "=")
		option := Option{Name: name}
		switch {
		case value == "*":
			option.Columns.All = true
		case strings.HasPrefix(value, "("):
			option.Columns.Names = strings.Split(strings.Trim(value, "()"), ",")
		case hasValue:
			option.Value = &value
		}
		list = append(list, option)
	}
	return list
}

func newTestReader(t testing.TB, options string, src io.Reader) *Reader {
	opts, err := NewOptions(From, optionList(options))
	require.NoError(t, err)
	r, err := NewReader(src, opts, types.DefaultEnv(), "t", testColumns)
	require.NoError(t, err)
	return r
}

func newTestBatch() *vector.Batch { return vector.NewBatch([]vector.Kind{vector.Int, vector.Bytes}) }

// describe lists the rows as line:a|b, and then the error.
func describe(r *Reader, limit int) string {
	var out []string
	for batch := newTestBatch(); ; {
		if err := r.Read(batch, limit); errors.Is(err, io.EOF) {
			return strings.Join(out, " ")
		} else if err != nil {
			e := pgerror.From(err)
			return strings.Join(append(out, fmt.Sprintf("%s %s (%s)", e.Code, e.Message, e.Context)), " ")
		}
		cells := make([][2]string, batch.Rows)
		for i, c := range testColumns {
			for row := range cells {
				if cells[row][i] = "∅"; !batch.Cols[i].IsNull(row) {
					cells[row][i] = c.Type.Text(types.DefaultEnv(), batch.Cols[i].Get(row))
				}
			}
			for _, row := range r.Defaulted(i) {
				cells[row][i] = "default"
			}
		}
		for row, cell := range cells {
			out = append(out, fmt.Sprintf("%d:%s|%s", r.Line(row), cell[0], cell[1]))
		}
	}
}

const binaryHeader = binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00"

var readCases = []struct{ options, input, want string }{
	{"", "1\tx\n-2\t\\N\n\\N\t\n+4\tlast", "1:1|x 2:-2|∅ 3:∅| 4:4|last"},
	{"", "\ufeff1\tx\r\n2\ty\r\n\\.\r\nignored", "1:1|x 2:2|y"},
	{"", "1\tx\r2\ty\r", "1:1|x 2:2|y"},
	{"", "1\t\\\\N\\t\\101\\x41\\xg\\\t\\\n.\n", "1:1|\\N\tAAxg\t\n."},
	{"", "1\tx\n2\ty\r\n", "1:1|x 22P04 literal carriage return found in data (COPY t, line 2)"},
	{"", "1\tx\r\n2\ty\n", "1:1|x 22P04 literal newline found in data (COPY t, line 2)"},
	{"", "1\tx\\.\n", "22P04 end-of-copy marker is not alone on its line (COPY t, line 1)"},
	{"", "1\n", `22P04 missing data for column "b" (COPY t, line 1: "1")`},
	{"", "1\tx\ty\n", "22P04 extra data after last expected column (COPY t, line 1: \"1\tx\ty\")"},
	{"", "1\tx\n2\t\xff\n", `1:1|x 22021 invalid byte sequence for encoding "UTF8": 0xff (COPY t, line 2)`},
	{"", "1\t\\0\n", "22021 invalid byte sequence for encoding \"UTF8\": 0x00 (COPY t, line 1: \"1\t\\0\")"},
	{"", "2147483648\tx\n", `22003 value "2147483648" is out of range for type integer (COPY t, line 1, column a: "2147483648")`},
	{"default=D", "D\tx\n1\tD\n2\t\\D\n", "1:default|x 2:1|default 3:2|D"},
	{"encoding=latin-1", "1\t\xe9\n", "1:1|é"},
	{"on_error=ignore", "x\ta\n2\tb\n", "2:2|b"},
	{"on_error=ignore reject_limit=1", "x\ta\ny\tb\n",
		`22P02 skipped more than REJECT_LIMIT (1) rows due to data type incompatibility (COPY t, line 2, column a: "y")`},
	{"format=csv header", "a,b\n1,\n2,\"\"\n\"3\",a\"\"\",\n\"b\n\\.\n", "2:1|∅ 3:2| 5:3|a\",\nb"},
	{`format=csv escape=\`, `1,"\"\\\x"` + "\n", `1:1|"\\x`},
	{"format=csv force_null=(b) force_not_null=(b)", "1,\n2,\"\"\n", "1:1| 2:2|∅"},
	{"format=csv", "1,\"x", `22P04 unterminated CSV quoted field (COPY t, line 1: "1,"x")`},
	{"format=csv header=match", "a,c\n", `22P04 column name mismatch in header line field 2: got "c", expected "b" (COPY t, line 1: "a,c")`},
	{"format=binary", binaryHeader + "\x00\x02\xff\xff\xff\xff\x00\x00\x00\x01x\xff\xff", "1:∅|x"},
	{"format=binary", binaryHeader + "\x00\x02\xff\xff\xff\xff\x7f\x00\x00\x01x", "22P04 unexpected EOF in COPY data (COPY t, line 1, column b)"},
	{"format=binary", binaryHeader + "\x00\x01", "22P04 row field count is 1, expected 2 (COPY t, line 1)"},
	{"format=binary", "1\tx\n", "22P04 COPY file signature not recognized ()"},
}

func TestRead(t *testing.T) {
	for _, c := range readCases {
		require.Equal(t, c.want, describe(newTestReader(t, c.options, strings.NewReader(c.input)), 3), "%q", c.input)
	}
}

func TestBrokenSourceIsNotTheEnd(t *testing.T) {
	src := io.MultiReader(strings.NewReader("1\tcut sh"), iotest.ErrReader(io.ErrUnexpectedEOF))
	require.ErrorIs(t, newTestReader(t, "", src).Read(newTestBatch(), 3), io.ErrUnexpectedEOF)
}

func TestInvalidOptions(t *testing.T) {
	for options, want := range map[string]pgerror.Code{
		"format=csv format=csv":          pgerror.SyntaxError,
		"format=xml":                     pgerror.InvalidParameterValue,
		"colour=red":                     pgerror.SyntaxError,
		"header=maybe":                   pgerror.SyntaxError,
		"delimiter=":                     pgerror.FeatureNotSupported,
		"delimiter=a":                    pgerror.InvalidParameterValue,
		"delimiter=N":                    pgerror.InvalidParameterValue,
		"quote='":                        pgerror.FeatureNotSupported,
		"format=csv force_quote=*":       pgerror.FeatureNotSupported,
		"format=binary null=x":           pgerror.SyntaxError,
		`default=\N`:                     pgerror.FeatureNotSupported,
		"reject_limit=1":                 pgerror.InvalidParameterValue,
		"encoding=klingon":               pgerror.InvalidParameterValue,
		"format=binary on_error=ignore":  pgerror.SyntaxError,
		"format=csv quote=; delimiter=;": pgerror.InvalidParameterValue,
	} {
		_, err := NewOptions(From, optionList(options))
		require.True(t, pgerror.Is(err, want), "%s: %v", options, err)
	}
}

// FuzzRead checks that neither the end of a chunk nor the size of a batch changes what is read.
func FuzzRead(f *testing.F) {
	for i, c := range readCases {
		for cut := range len(c.input) {
			f.Add(uint8(i), c.input, uint8(cut))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, input string, cut uint8) {
		options := readCases[int(which)%len(readCases)].options
		want := describe(newTestReader(t, options, strings.NewReader(input)), 100)
		r := newTestReader(t, options, iotest.OneByteReader(strings.NewReader(input)))
		first, err := io.ReadAll(io.LimitReader(r.src, int64(cut)))
		require.NoError(t, err)
		r.data, r.loaded = string(first), int64(len(first))
		require.Equal(t, want, describe(r, 1))
	})
}

func FuzzRoundTrip(f *testing.F) {
	for _, text := range []string{"", `\N`, `\.`, "a\tb,\"c\"\r\n'\\|", strings.Repeat("é\n", chunkBytes)} {
		f.Add(int32(-7), text)
	}
	f.Fuzz(func(t *testing.T, number int32, text string) {
		if types.CheckEncoding(text) != nil {
			t.Skip()
		}
		rows := [][]types.Datum{{{Int: int64(number)}, {Str: text}}, {vector.Null, vector.Null}}
		batch := newTestBatch()
		for _, row := range rows {
			batch.AppendRow(row)
		}
		for _, options := range []string{"", "delimiter=- header", "format=csv", `format=csv quote=' escape=\ null=x`, "format=binary"} {
			opts, err := NewOptions(To, optionList(options))
			require.NoError(t, err)
			w, err := NewWriter(opts, types.DefaultEnv(), testColumns)
			require.NoError(t, err)
			data := w.AppendTrailer(w.AppendRow(w.AppendRow(w.AppendHeader(nil), batch, 0), batch, 1))

			got := newTestBatch()
			require.NoError(t, newTestReader(t, options, strings.NewReader(string(data))).Read(got, 10))
			require.Equal(t, len(rows), got.Rows)
			for i, row := range rows {
				require.Equal(t, row, []types.Datum{got.Cols[0].Get(i), got.Cols[1].Get(i)}, options)
			}
		}
	})
}

func TestRowsDoNotAllocate(t *testing.T) {
	for options, line := range map[string]string{"": "12\tplain\n3\t\\N\n", "format=csv": "12,plain\n3,\"a, b\"\n"} {
		r, batch := newTestReader(t, options, strings.NewReader(strings.Repeat(line, 20*vector.BatchRows))), newTestBatch()
		allocs := testing.AllocsPerRun(30, func() { require.NoError(t, r.Read(batch, vector.BatchRows)) })
		require.Less(t, allocs, 3.0)
	}
}
