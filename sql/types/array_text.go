package types

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

var arrayQuoting = newQuoting("{},", false)

// AppendDims appends dimensions in the form [1:2][0:3].
func AppendDims(dst []byte, dims []Dim) []byte {
	for _, dim := range dims {
		dst = strconv.AppendInt(append(dst, '['), int64(dim.Lower), 10)
		dst = strconv.AppendInt(append(dst, ':'), int64(dim.Upper()), 10)
		dst = append(dst, ']')
	}
	return dst
}

func (t *Type) formatArray(env *Env, dst []byte, d Datum) []byte {
	dims, elems := SplitArray(d, make([]Dim, 0, MaxArrayDims))
	if len(dims) == 0 {
		return append(dst, "{}"...)
	}
	if slices.ContainsFunc(dims, func(dim Dim) bool { return dim.Lower != 1 }) {
		dst = append(AppendDims(dst, dims), '=')
	}
	return t.Elem.formatElements(env, dst, dims, &elems)
}

// formatElements appends one pair of braces, taking from elems what stands between them.
func (t *Type) formatElements(env *Env, dst []byte, dims []Dim, elems *Elements) []byte {
	dst = append(dst, '{')
	for i := range dims[0].Len {
		if i > 0 {
			dst = append(dst, ',')
		}
		if len(dims) > 1 {
			dst = t.formatElements(env, dst, dims[1:], elems)
		} else if elem := elems.Next(); elem.Null {
			dst = append(dst, "NULL"...)
		} else {
			start := len(dst)
			dst = t.Format(env, dst, elem)
			dst = arrayQuoting.quote(dst, start, isNullWord(codec.String(dst[start:])))
		}
	}
	return append(dst, '}')
}

func isNullWord(s string) bool { return len(s) == 4 && strings.EqualFold(s, "NULL") }

// An arrayParser reads one array literal.
type arrayParser struct {
	env           *Env
	elem          *Type
	literal, rest string

	dims     []Dim // A length of -1 is not known yet.
	declared bool  // The literal starts with its dimensions.
	frozen   bool  // The number of dimensions is known.
	elems    []byte
}

func (t *Type) parseArray(env *Env, s string) (Datum, error) {
	p := arrayParser{env: env, elem: t.Elem, literal: s, rest: s, elems: make([]byte, 0, len(s))}
	if err := p.declaredDims(); err != nil {
		return Datum{}, err
	}
	if err := p.braces(0); err != nil {
		return Datum{}, err
	}
	if p.skipSpace(); p.rest != "" {
		return Datum{}, p.malformed("Junk after closing right brace.")
	}
	return JoinArray(p.dims, Elements(codec.String(p.elems)))
}

func (p *arrayParser) malformed(detail string) error {
	return pgerror.New(pgerror.InvalidTextRepresentation, `malformed array literal: "%s"`, p.literal).WithDetail("%s", detail)
}

// unexpected is the error for the next byte, or for the lack of one.
func (p *arrayParser) unexpected() error {
	if p.rest == "" {
		return p.malformed("Unexpected end of input.")
	}
	return p.malformed(`Unexpected "` + p.rest[:1] + `" character.`)
}

func (p *arrayParser) misshapen() error {
	if p.declared {
		return p.malformed("Specified array dimensions do not match array contents.")
	}
	return p.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
}

func (p *arrayParser) skipSpace() {
	for p.rest != "" && isLiteralSpace(p.rest[0]) {
		p.rest = p.rest[1:]
	}
}

func (p *arrayParser) at(c byte) bool { return p.rest != "" && p.rest[0] == c }

func (p *arrayParser) accept(c byte) bool {
	found := p.at(c)
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

func (p *arrayParser) addDim(dim Dim) error {
	if p.dims = append(p.dims, dim); len(p.dims) > MaxArrayDims {
		return pgerror.New(pgerror.ProgramLimitExceeded, "number of array dimensions exceeds the maximum allowed (%d)", MaxArrayDims)
	}
	return nil
}

// declaredDims reads all that stands before the first brace.
func (p *arrayParser) declaredDims() error {
	for p.skipSpace(); p.accept('['); p.skipSpace() {
		dim, err := p.declaredDim()
		if err == nil {
			err = p.addDim(dim)
		}
		if err != nil {
			return err
		}
		p.declared, p.frozen = true, true
	}
	if p.declared && !p.accept('=') {
		return p.malformed(`Missing "=" after array dimensions.`)
	}
	switch p.skipSpace(); {
	case p.at('{'):
		return nil
	case p.declared:
		return p.malformed(`Array contents must start with "{".`)
	}
	return p.malformed(`Array value must start with "{" or dimension information.`)
}

func (p *arrayParser) declaredDim() (Dim, error) {
	lower := int64(1)
	upper, err := p.bound(`"[" must introduce explicitly-specified array dimensions.`)
	if err == nil && p.accept(':') {
		lower = upper
		upper, err = p.bound("Missing array dimension value.")
	}
	switch {
	case err != nil:
		return Dim{}, err
	case !p.accept(']'):
		return Dim{}, p.malformed(`Missing "]" after array dimensions.`)
	case upper < lower:
		return Dim{}, pgerror.New(pgerror.ArraySubscriptError, "upper bound cannot be less than lower bound")
	case upper == math.MaxInt32:
		return Dim{}, pgerror.New(pgerror.ProgramLimitExceeded, "array upper bound is too large: %d", upper)
	case upper-lower >= math.MaxInt32:
		return Dim{}, ErrArrayTooLarge
	}
	return Dim{Len: int32(upper - lower + 1), Lower: int32(lower)}, nil
}

func (p *arrayParser) bound(ifMissing string) (int64, error) {
	start := p.rest
	_ = p.accept('-') || p.accept('+')
	digits := p.rest
	if p.rest = strings.TrimLeft(digits, "0123456789"); len(p.rest) == len(digits) {
		return 0, p.malformed(ifMissing)
	}
	bound, err := strconv.ParseInt(start[:len(start)-len(p.rest)], 10, 32)
	if err != nil {
		return 0, pgerror.New(pgerror.ProgramLimitExceeded, "array bound is out of integer range")
	}
	return bound, nil
}

// braces reads from an opening brace to its closing one: a sub-array of the dimension numbered depth.
func (p *arrayParser) braces(depth int) error {
	if depth == len(p.dims) {
		if err := p.addDim(Dim{Len: -1, Lower: 1}); err != nil {
			return err
		}
		if p.frozen {
			return p.misshapen()
		}
	}
	p.accept('{')
	p.skipSpace()
	var length int32
	for ; !p.accept('}'); length++ {
		if length > 0 && !p.accept(',') {
			return p.missingComma()
		}
		if err := p.item(depth); err != nil {
			return err
		}
		p.skipSpace()
	}
	if dim := &p.dims[depth]; dim.Len < 0 {
		dim.Len = length
	} else if dim.Len != length {
		return p.misshapen()
	}
	return nil
}

func (p *arrayParser) missingComma() error {
	if p.rest == "" || p.at('{') {
		return p.unexpected()
	}
	return p.malformed("Unexpected array element.")
}

// item reads a sub-array or an element.
func (p *arrayParser) item(depth int) (err error) {
	var d Datum
	switch p.skipSpace(); {
	case p.at('{'):
		return p.braces(depth + 1)
	case p.at(',') || p.at('}'):
		return p.unexpected()
	case p.accept('"'):
		d, err = p.quoted()
	default:
		d, err = p.unquoted()
	}
	if err == nil && !d.Null {
		d, err = p.elem.Parse(p.env, d.Str)
	}
	if err != nil {
		return err
	}
	if p.frozen = true; depth != len(p.dims)-1 {
		return p.misshapen()
	}
	p.elems = AppendElement(p.elems, p.elem.Kind(), d)
	return nil
}

func (p *arrayParser) quoted() (Datum, error) {
	end := 0
	for ; end < len(p.rest) && p.rest[end] != '"'; end++ {
		if p.rest[end] == '\\' {
			end++
		}
	}
	if end >= len(p.rest) {
		return Datum{}, p.malformed("Unexpected end of input.")
	}
	text := p.rest[:end]
	p.rest = p.rest[end+1:]
	if p.skipSpace(); p.rest != "" && !p.at(',') && !p.at('}') && !p.at('{') {
		return Datum{}, p.malformed("Incorrectly quoted array element.")
	}
	return Datum{Str: dropBackslashes(text)}, nil
}

func (p *arrayParser) unquoted() (Datum, error) {
	s, end := p.rest, 0 // White space after end is not part of the element.
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			return Datum{}, p.malformed("Incorrectly quoted array element.")
		case '{':
			return Datum{}, p.malformed(`Unexpected "{" character.`)
		case ',', '}':
			if p.rest = s[i:]; isNullWord(s[:end]) {
				return vector.Null, nil
			}
			return Datum{Str: dropBackslashes(s[:end])}, nil
		case '\\':
			i++
			end = i + 1
		default:
			if !isLiteralSpace(s[i]) {
				end = i + 1
			}
		}
	}
	return Datum{}, p.malformed("Unexpected end of input.")
}

// dropBackslashes replaces each backslash and the byte after it with that byte.
func dropBackslashes(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	text := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' {
			i++
		}
		text = append(text, s[i])
	}
	return codec.String(text)
}
