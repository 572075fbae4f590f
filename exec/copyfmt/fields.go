package copyfmt

import (
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/types"
)

// A field is one value of a line.
type field struct {
	text string // Without quotes and escapes, unless it is a marker.
	kind fieldKind
}

type fieldKind uint8

const (
	valueField fieldKind = iota
	nullField
	defaultField
)

// The bytes that text writes as a backslash and a letter.
const (
	controlBytes   = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

// split appends the fields of a line, and stops when fields is full.
func (o *Options) split(fields []field, line string, plain bool) (_ []field, err error) {
	for len(fields) < cap(fields) {
		var f field
		var end int
		switch {
		case plain:
			end = indexOrLen(line, o.Delimiter)
			f = o.classify(line[:end])
		case o.Format == CSV:
			f, end, err = o.csvField(line)
		default:
			f, end, err = o.textField(line)
		}
		if fields = append(fields, f); err != nil || end == len(line) {
			break
		}
		line = line[end+1:]
	}
	return fields, err
}

func indexOrLen(s string, c byte) int {
	if i := strings.IndexByte(s, c); i >= 0 {
		return i
	}
	return len(s)
}

// classify looks at a field as it is written: quoting or escaping any part of a marker makes it a value.
func (o *Options) classify(raw string) field {
	switch {
	case raw == o.Null:
		return field{raw, nullField}
	case o.Default != nil && raw == *o.Default:
		return field{raw, defaultField}
	}
	return field{raw, valueField}
}

// textField reads the field that starts s, and returns where it ends.
func (o *Options) textField(s string) (f field, end int, err error) {
	escaped := false
	for ; end < len(s) && s[end] != o.Delimiter; end++ {
		if s[end] == '\\' {
			escaped = true
			end++
		}
	}
	raw := s[:min(end, len(s))]
	if end > len(s) { // The input ends in a backslash, which counts for nothing.
		raw, end = s[:len(s)-1], len(s)
	}
	if f = o.classify(raw); escaped && f.kind == valueField {
		f.text = unescape(raw)
		err = types.CheckEncoding(f.text)
	}
	return f, end, err
}

func unescape(s string) string {
	text := make([]byte, 0, len(s))
	for {
		before, after, found := strings.Cut(s, `\`)
		if text = append(text, before...); !found {
			return codec.String(text)
		}
		c, size := escapedByte(after)
		text, s = append(text, c), after[size:]
	}
}

// escapedByte decodes what follows a backslash.
func escapedByte(s string) (c byte, size int) {
	if c, size = leadingNumber(s, 8, 3); size > 0 {
		return c, size
	}
	if c, size = leadingNumber(s[1:], 16, 2); s[0] == 'x' && size > 0 {
		return c, 1 + size
	}
	if i := strings.IndexByte(controlLetters, s[0]); i >= 0 {
		return controlBytes[i], 1
	}
	return s[0], 1
}

func leadingNumber(s string, base byte, maxDigits int) (value byte, digits int) {
	for ; digits < min(len(s), maxDigits); digits++ {
		digit := s[digits] - '0'
		if letter := s[digits] | 0x20 - 'a'; letter < 6 {
			digit = 10 + letter
		} else if digit > 9 {
			break
		}
		if digit >= base {
			break
		}
		value = value*base + digit
	}
	return value, digits
}

// csvField reads the field that starts s, and returns where it ends. Quotes may open and close anywhere in it.
func (o *Options) csvField(s string) (f field, end int, err error) {
	var text pieces
	quoted, start := false, 0
	for ; end < len(s) && (quoted || s[end] != o.Delimiter); end++ {
		switch c := s[end]; {
		case quoted && c == o.Escape && end+1 < len(s) && (s[end+1] == o.Quote || s[end+1] == o.Escape):
			text.add(s[start:end])
			end++
			start = end
		case c == o.Quote:
			text.add(s[start:end])
			quoted, start = !quoted, end+1
		}
	}
	switch {
	case quoted:
		return field{}, end, badFormat("unterminated CSV quoted field")
	case start == 0:
		return o.classify(s[:end]), end, nil
	}
	text.add(s[start:end])
	return field{text: text.joined}, end, nil
}

// pieces joins strings, and allocates only if more than one has any content.
type pieces struct {
	joined string
	buf    []byte
}

func (p *pieces) add(s string) {
	switch {
	case s == "":
	case p.joined == "":
		p.joined = s
	default:
		if p.buf == nil {
			p.buf = append(make([]byte, 0, 2*(len(p.joined)+len(s))), p.joined...)
		}
		p.buf = append(p.buf, s...)
		p.joined = codec.String(p.buf)
	}
}
