package numfmt

import (
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
)

// A reader picks a number out of text. Each item of the template takes what it can and never fails, so the text
// need only resemble the template.
type reader struct {
	*template
	rest       string
	sign       byte // A space until one is read.
	number     []byte
	digits     int
	afterPoint int // Digits read after the point, or -1 before it.
}

func (t *template) read(text string) (vector.Datum, error) {
	if t.has(scientific) {
		return vector.Null, pgerror.New(pgerror.FeatureNotSupported, `"EEEE" not supported for input`)
	}
	r := reader{template: t, rest: text, sign: ' ', afterPoint: -1}
	for _, item := range t.items {
		if r.rest == "" {
			break
		}
		if item.keyword != "RN" {
			r.take(item.keyword)
		} else if !r.takeRoman() {
			return vector.Null, pgerror.New(pgerror.InvalidTextRepresentation, "invalid Roman numeral")
		}
	}
	d, err := types.Numeric.Parse(nil, string(r.sign)+strings.TrimSuffix(string(r.number), "."))
	if err != nil {
		return vector.Null, err
	}
	if whole := t.whole + t.shift; !t.has(roman) && !d.Dec.IsZero() && int(d.Dec.IntegerDigits()) > whole {
		return vector.Null, pgerror.New(pgerror.NumericValueOutOfRange, "numeric field overflow")
	}
	if t.has(shifted) {
		factor, err := decimal.New(10, 0).Pow(decimal.New(int64(-t.shift), 0))
		return vector.DecDatum(d.Dec.Mul(factor)), err
	}
	return d, nil
}

func (r *reader) take(keyword string) {
	switch keyword {
	case "":
		r.skipChar()
	case "9", "0", ".", "D":
		r.takePosition(keyword == "9" || keyword == "0")
	case ",", "G":
		if !r.has(fill) {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case "L":
		r.skipDecoration()
	case "TH":
		if !r.has(roman|decimalPoint) && r.sign != '-' {
			r.skipDecoration()
			r.skipDecoration()
		}
	case "MI", "PL", "SG":
		if signed := keyword != "PL" && r.takeSign("-") || keyword != "MI" && r.takeSign("+"); !signed {
			r.skipDecoration()
		}
	}
}

func (r *reader) at(set string) bool { return r.rest != "" && strings.IndexByte(set, r.rest[0]) >= 0 }

func (r *reader) skipChar() { r.rest = r.rest[chars.Offset(r.rest, 1):] }

// skipDecoration skips a character that cannot be part of a number.
func (r *reader) skipDecoration() {
	if !r.at("0123456789.,+-") {
		r.skipChar()
	}
}

// takeSign takes one of the given marks. All but + mean a negative number.
func (r *reader) takeSign(marks string) bool {
	if !r.at(marks) {
		return false
	}
	if r.sign = '-'; r.at("+") {
		r.sign = '+'
	}
	r.skipChar()
	return true
}

// takePosition takes one character for a digit position, with a space before it and a sign on either side.
func (r *reader) takePosition(isDigit bool) {
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.sign == ' ' && isDigit && r.digits == 0 && !r.takeSign("+-") && r.has(brackets) {
		r.takeSign("<")
	}
	switch {
	case r.at("0123456789") && r.afterPoint != r.fraction:
		if r.digits++; r.afterPoint >= 0 {
			r.afterPoint++
		}
	case r.at(".") && r.has(decimalPoint) && r.afterPoint < 0:
		r.afterPoint = 0
	default:
		if signed := r.sign == ' ' && r.digits > 0 && r.has(plus|minus) && r.takeSign("+-"); !signed {
			r.skipChar()
		}
		return
	}
	r.number, r.rest = append(r.number, r.rest[0]), r.rest[1:]
	if r.sign == ' ' && r.digits > 0 && r.has(anchoredSign) {
		r.takeSign("+-")
	}
}

func (r *reader) takeRoman() bool {
	text := strings.TrimLeftFunc(r.rest, chars.IsSpace)
	length := min(romanWidth, len(text)-len(strings.TrimLeft(text, "IVXLCDMivxlcdm")))
	n, ok := fromRoman(strings.ToUpper(text[:length]))
	r.number, r.rest = strconv.AppendInt(r.number, n, 10), text[length:]
	return ok
}
