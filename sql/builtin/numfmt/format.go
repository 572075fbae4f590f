package numfmt

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/pgerror"
)

func (t *template) formatDecimal(d decimal.Decimal) (string, error) {
	switch {
	case t.has(roman):
		n, _ := d.Round(0).Int64()
		return t.layOut(toRoman(n), 0)
	case t.has(scientific) && d.Form() != decimal.Finite:
		return t.scientificOverflow(), nil
	case t.has(scientific):
		exponent := 0
		if !d.IsZero() {
			exponent = len(d.Abs().Big().String()) - 1 - int(d.Scale())
		}
		return signSpace(fmt.Sprintf("%se%+03d", d.Shift(int32(-exponent)).Round(int32(t.fraction)), exponent)), nil
	}
	return t.layOut(d.Shift(int32(t.shift)).Round(int32(t.fraction)).String(), t.fraction)
}

// formatFloat prints no more than the given number of significant digits after the point.
func (t *template) formatFloat(f float64, digits int) (string, error) {
	if !t.has(roman | scientific) {
		f *= math.Pow10(t.shift)
	}
	special := math.IsNaN(f) || math.IsInf(f, 0)
	switch {
	case t.has(roman):
		return t.formatDecimal(decimal.FromFloat(math.RoundToEven(f), digits))
	case t.has(scientific) && special:
		return t.scientificOverflow(), nil
	case t.has(scientific):
		return signSpace(strconv.FormatFloat(f, 'e', t.fraction, 64)), nil
	}
	text := func(f float64, fraction int) string {
		if special {
			return decimal.FromFloat(f, digits).String()
		}
		return strconv.FormatFloat(f, 'f', fraction, 64)
	}
	fraction := max(0, min(t.fraction, digits-len(text(math.Abs(f), 0))))
	return t.layOut(text(f, fraction), fraction)
}

func signSpace(number string) string {
	if number[0] == '-' {
		return number
	}
	return " " + number
}

func (t *template) scientificOverflow() string {
	return " " + hashes(t.whole) + "." + hashes(t.fraction+len("e+00"))
}

func hashes(n int) string { return strings.Repeat("#", n) }

// A layout deals the characters of a number to a template's digit positions, of which the point is one.
type layout struct {
	*template
	out      []byte
	number   string // Without its sign.
	negative bool
	dealt    int // Characters of number.
	position int
	padding  int // Positions before the number's first character.
	// lastNeeded is the last character of number that FM keeps, or -1 if it keeps all.
	lastNeeded int
	// closeAt is the position after which a trailing sign goes.
	closeAt int
	// bareFraction means that the number's lone 0 before the point is left out.
	bareFraction bool
	// opening and closing are the sign's marks around the digits; opening is emptied once written.
	opening, closing string
	afterDigit       bool
	exhausted        bool // A position found no character, which ends the output.
	err              error
}

// layOut fits a number, which has the given count of digits after its point, into the template.
func (t *template) layOut(number string, fraction int) (string, error) {
	l := layout{template: t, out: make([]byte, 0, len(t.source)+1), lastNeeded: -1}
	l.number, l.negative = strings.CutPrefix(number, "-")
	whole, _, hasPoint := strings.Cut(l.number, ".")
	width := t.whole + t.shift
	if l.padding = width - len(whole); l.padding < 0 && !t.has(roman) {
		l.number, l.padding, hasPoint = hashes(width)+"."+hashes(fraction), 0, true
	}
	if t.has(fill) && t.has(decimalPoint) && hasPoint {
		l.lastNeeded = max(len(strings.TrimRight(l.number, "0"))-1, min(len(l.number)-1, t.zerosTo-l.padding))
	}
	l.bareFraction = !t.has(leadingZeros) && l.number[0] == '0' && fraction > 0
	if l.closeAt = width + fraction - 1; t.has(decimalPoint) {
		l.closeAt++
	}
	l.chooseMarks()
	for _, item := range t.items {
		if l.write(item); l.exhausted {
			break
		}
	}
	return string(l.out), l.err
}

// pick returns the mark for the number's sign.
func (l *layout) pick(positive, negative string) string {
	if l.negative {
		return negative
	}
	return positive
}

// space is padding, which FM drops.
func (l *layout) space() string {
	if l.has(fill) {
		return ""
	}
	return " "
}

func (l *layout) chooseMarks() {
	switch {
	case l.has(minus):
	case l.has(anchoredSign) && l.signAt >= 0 && l.signAt != l.whole+l.shift:
		l.opening = l.pick("+", "-")
	case l.has(anchoredSign):
		l.closing = l.pick("+", "-")
	case l.has(brackets):
		l.opening, l.closing = l.pick(l.space(), "<"), l.pick(l.space(), ">")
	default:
		l.opening = l.pick(l.space(), "-")
	}
}

func (l *layout) write(item item) {
	var text string
	switch item.keyword {
	case "":
		text = item.text
	case "9", "0", ".", "D":
		if !l.has(roman) {
			l.writePosition(item.keyword == "0")
		}
	case ",", "G":
		if text = ","; !l.afterDigit {
			text = l.space()
		}
	case "L":
		text = " "
	case "MI":
		text = l.pick(l.space(), "-")
	case "PL":
		text = l.pick("+", l.space())
	case "SG":
		text = l.pick("+", "-")
	case "RN":
		text = inCaseOf(item, strings.Repeat(l.space(), romanWidth-len(l.number))+l.number)
	case "TH":
		if !l.has(roman|decimalPoint) && !l.negative && l.number[0] != '#' {
			text = inCaseOf(item, l.ordinalSuffix())
		}
	}
	l.out = append(l.out, text...)
}

func inCaseOf(item item, upper string) string {
	if item.text == item.keyword {
		return upper
	}
	return strings.ToLower(upper)
}

func (l *layout) ordinalSuffix() string {
	number, last := l.number, l.number[len(l.number)-1]
	if last < '0' || last > '9' {
		l.err = pgerror.New(pgerror.InvalidTextRepresentation, `"%s" is not a number`, number)
	}
	if last < '1' || last > '3' || strings.HasSuffix(number[:len(number)-1], "1") {
		return "TH"
	}
	return [...]string{"ST", "ND", "RD"}[last-'1']
}

// writePosition writes one digit position, with the sign if it belongs next to it. A forced position keeps its zero.
func (l *layout) writePosition(forced bool) {
	padded := l.position < l.padding
	zeroPadded := padded && l.has(leadingZeros) && l.position >= l.zerosFrom
	omittedZero := l.bareFraction && l.dealt == 0
	endsAtPoint := l.lastNeeded >= 0 && l.number[l.lastNeeded] == '.'
	if (!padded || zeroPadded) && (!omittedZero || endsAtPoint) {
		l.out, l.opening = append(l.out, l.opening...), ""
	}
	l.afterDigit = false
	switch {
	case zeroPadded:
		l.out, l.afterDigit = append(l.out, '0'), true
	case padded, omittedZero && !endsAtPoint:
		l.out = append(l.out, l.space()...)
	case l.lastNeeded >= 0 && l.dealt > l.lastNeeded && !forced:
	case l.dealt == len(l.number):
		l.exhausted = true
		return
	default:
		l.out, l.afterDigit = append(l.out, l.number[l.dealt]), l.number[l.dealt] != '.' && !omittedZero
	}
	if !padded {
		l.dealt = min(l.dealt+1, len(l.number))
	}
	if l.position == l.closeAt && l.dealt != l.lastNeeded && l.opening == "" {
		l.out = append(l.out, l.closing...)
	}
	l.position++
}
