package text

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
)

func formatFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("format(text) text", builtin.Lenient(format)).Stable(),
		builtin.Fn("format(text, ...any) text", builtin.Lenient(format)).Stable(),
		builtin.Fn("quote_ident(text) text", builtin.Pure1(quote.Ident)),
		builtin.Fn("quote_literal(text) text", builtin.ByRows(quoteValues)),
		builtin.Fn("quote_literal(anyelement) text", builtin.ByRows(quoteValues)).Stable(),
		builtin.Fn("quote_nullable(text) text", builtin.LenientByRows(quoteValues)),
		builtin.Fn("quote_nullable(anyelement) text", builtin.LenientByRows(quoteValues)).Stable(),
	}
}

func quoteValues(c *builtin.Call, rows []int32, args []*vector.Vector, out *vector.Vector) error {
	for _, row := range rows {
		quoted := "NULL"
		if !args[0].IsNull(int(row)) {
			quoted = quote.Literal(codec.String(appendCast(c.Env, nil, c.Args[0], args[0], int(row))))
		}
		if err := chars.CheckSize(len(quoted)); err != nil {
			return err
		}
		out.Strings()[row] = quoted
	}
	return nil
}

const percentHint = `For a single "%%" use "%%%%".`

var (
	errUnterminatedSpecifier = pgerror.New(pgerror.InvalidParameterValue, "unterminated format() type specifier").WithHint(percentHint)
	errNumberRange           = pgerror.New(pgerror.NumericValueOutOfRange, "number is out of range")
	errArgumentZero          = pgerror.New(pgerror.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
)

// A specifier is %[position$][-][width | *[position$]]verb. A position of 0 stands for the next argument.
type specifier struct {
	position, width, widthPosition int
	leftAligned, widthFromArgument bool
	verb                           rune
}

// A specifierReader consumes a template. Its first error sticks.
type specifierReader struct {
	rest string
	err  error
}

func (r *specifierReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *specifierReader) accept(prefix string) (ok bool) {
	r.rest, ok = strings.CutPrefix(r.rest, prefix)
	return ok
}

func (r *specifierReader) number() (n int, ok bool) {
	digits := r.rest[:len(r.rest)-len(strings.TrimLeftFunc(r.rest, chars.IsDigit))]
	if digits == "" {
		return 0, false
	}
	value, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		r.fail(errNumberRange)
	}
	if r.rest = r.rest[len(digits):]; r.rest == "" {
		r.fail(errUnterminatedSpecifier)
	}
	return int(value), true
}

// position reads a number and a dollar sign, or else nothing.
func (r *specifierReader) position() int {
	start := r.rest
	n, ok := r.number()
	if !ok || !r.accept("$") {
		r.rest = start
		return 0
	}
	if n == 0 {
		r.fail(errArgumentZero)
	}
	return n
}

func (r *specifierReader) specifier() (s specifier) {
	s.position = r.position()
	for r.accept("-") {
		s.leftAligned = true
	}
	if s.widthFromArgument = r.accept("*"); s.widthFromArgument {
		s.widthPosition = r.position()
		if _, stray := r.number(); stray {
			r.fail(pgerror.New(pgerror.InvalidParameterValue, `width argument position must be ended by "$"`))
		}
	} else {
		s.width, _ = r.number()
	}
	verb, size := utf8.DecodeRuneInString(r.rest)
	if size == 0 {
		r.fail(errUnterminatedSpecifier)
	} else if verb != 's' && verb != 'I' && verb != 'L' {
		r.fail(pgerror.New(pgerror.InvalidParameterValue, `unrecognized format() type specifier "%c"`, verb).WithHint(percentHint))
	}
	s.verb, r.rest = verb, r.rest[size:]
	return s
}

// A formatter is one call of format. Its arguments are numbered from 1, since the template is the first.
type formatter struct {
	buf  []byte
	call *builtin.Call
	args []builtin.Datum
	last int // The argument used last.
}

func format(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
	if args[0].Null {
		return vector.Null, nil
	}
	f := formatter{buf: c.Buffer(), call: c, args: args}
	r := specifierReader{rest: args[0].Str}
	for r.err == nil {
		literal, rest, found := strings.Cut(r.rest, "%")
		f.buf, r.rest = append(f.buf, literal...), rest
		if !found {
			break
		}
		if r.accept("%") {
			f.buf = append(f.buf, '%')
		} else if s := r.specifier(); r.err == nil {
			r.err = f.expand(s)
		}
	}
	if r.err != nil {
		return vector.Null, r.err
	}
	text, err := finish(c, f.buf)
	return builtin.Datum{Str: text}, err
}

// argument returns the text form of the argument at a position.
func (f *formatter) argument(position int) (builtin.Datum, error) {
	if f.last++; position > 0 {
		f.last = position
	}
	if f.last >= len(f.args) {
		return vector.Null, pgerror.New(pgerror.InvalidParameterValue, "too few arguments for format()")
	}
	if t, d := f.call.Args[f.last], f.args[f.last]; !d.Null && t.Category != types.StringCategory {
		return builtin.Datum{Str: t.Text(f.call.Env, d)}, nil
	}
	return f.args[f.last], nil
}

func (f *formatter) width(s specifier) (int64, error) {
	if !s.widthFromArgument {
		return int64(s.width), nil
	}
	d, err := f.argument(s.widthPosition)
	if err != nil || d.Null {
		return 0, err
	}
	if d, err = types.Int4.Parse(f.call.Env, d.Str); d.Int == math.MinInt32 {
		err = errNumberRange
	}
	return d.Int, err
}

func (f *formatter) expand(s specifier) error {
	width, err := f.width(s)
	if err != nil {
		return err
	}
	d, err := f.argument(s.position)
	switch {
	case err != nil:
		return err
	case s.verb == 'I' && d.Null:
		return pgerror.New(pgerror.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case s.verb == 'I':
		d.Str = quote.Ident(d.Str)
	case s.verb == 'L' && d.Null:
		d.Str = "NULL"
	case s.verb == 'L':
		d.Str = quote.Literal(d.Str)
	}
	missing := int(max(0, max(width, -width)-chars.Count(d.Str)))
	if err := chars.CheckSize(len(f.buf) + len(d.Str) + missing); err != nil {
		return err
	}
	first, second := strings.Repeat(" ", missing), d.Str
	if s.leftAligned || width < 0 {
		first, second = second, first
	}
	f.buf = append(append(f.buf, first...), second...)
	return nil
}
