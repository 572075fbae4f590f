package text

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
)

func splitFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("split_part(text, text, int4) text", builtin.Try3(splitPart)),
		builtin.Fn("string_to_array(text, text) text[]", builtin.Lenient(stringToArray)),
		builtin.Fn("string_to_array(text, text, text) text[]", builtin.Lenient(stringToArray)),
		builtin.Fn("string_to_table(text, text) text", builtin.Impl{Set: stringToTable}),
		builtin.Fn("string_to_table(text, text, text) text", builtin.Impl{Set: stringToTable}),
		builtin.Fn("parse_ident(str text, strict bool = true) text[]", builtin.Try2(parseIdent)),
	}
}

// Array returns the text[] of some values.
func Array(values iter.Seq[builtin.Datum]) (builtin.Datum, error) {
	var elements []byte
	n := 0
	for d := range values {
		elements, n = types.AppendElement(elements, vector.Bytes, d), n+1
		if err := chars.CheckSize(len(elements)); err != nil {
			return vector.Null, err
		}
	}
	return types.JoinArray([]types.Dim{{Len: int32(n), Lower: 1}}, types.Elements(codec.String(elements)))
}

func splitPart(s, delimiter string, n int64) (string, error) {
	switch {
	case n == 0:
		return "", pgerror.New(pgerror.InvalidParameterValue, "field position must not be zero")
	case delimiter == "" && (n == 1 || n == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case n < 0:
		n += int64(strings.Count(s, delimiter)) + 2
	}
	for ; n > 0; n-- {
		end := chars.Index(s, delimiter)
		switch {
		case end >= 0 && n > 1:
			s = s[end+len(delimiter):]
		case end >= 0:
			return s[:end], nil
		case n == 1:
			return s, nil
		default:
			return "", nil
		}
	}
	return "", nil
}

// A splitter yields the fields of a string. A NULL delimiter parts every character, and an empty one nothing.
type splitter struct {
	rest                string
	delimiter, nullText builtin.Datum
	done                bool
}

func newSplitter(args []builtin.Datum) splitter {
	s := splitter{rest: args[0].Str, delimiter: args[1], nullText: vector.Null, done: args[0].Null || args[0].Str == ""}
	if len(args) > 2 {
		s.nullText = args[2]
	}
	return s
}

func (s *splitter) next() builtin.Datum {
	field, more := s.rest, false
	if s.delimiter.Null {
		_, size := utf8.DecodeRuneInString(s.rest)
		field, s.rest, more = s.rest[:size], s.rest[size:], size < len(s.rest)
	} else if s.delimiter.Str != "" {
		field, s.rest, more = strings.Cut(s.rest, s.delimiter.Str)
	}
	s.done = !more
	if !s.nullText.Null && field == s.nullText.Str {
		return vector.Null
	}
	return builtin.Datum{Str: field}
}

func stringToArray(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
	if args[0].Null {
		return vector.Null, nil
	}
	return Array(func(yield func(builtin.Datum) bool) {
		for s := newSplitter(args); !s.done; {
			if !yield(s.next()) {
				return
			}
		}
	})
}

func stringToTable(_ *builtin.Call, args []builtin.Datum) (builtin.RowSource, error) {
	s := newSplitter(args)
	return func(out *vector.Batch, limit int) error {
		for ; limit > 0 && !s.done; limit-- {
			out.AppendRow([]builtin.Datum{s.next()})
		}
		return nil
	}, nil
}
