package numfmt

import "strings"

const (
	maxRoman   = 3999
	romanWidth = 15 // Of the longest numeral.
)

var numerals = []struct {
	symbol string
	value  int64
}{
	{"M", 1000}, {"CM", 900}, {"D", 500}, {"CD", 400}, {"C", 100}, {"XC", 90},
	{"L", 50}, {"XL", 40}, {"X", 10}, {"IX", 9}, {"V", 5}, {"IV", 4}, {"I", 1},
}

func toRoman(n int64) string {
	if n < 1 || n > maxRoman {
		return hashes(romanWidth)
	}
	var out strings.Builder
	for _, numeral := range numerals {
		for ; n >= numeral.value; n -= numeral.value {
			out.WriteString(numeral.symbol)
		}
	}
	return out.String()
}

// fromRoman accepts only what toRoman writes.
func fromRoman(s string) (n int64, ok bool) {
	rest := s
	for _, numeral := range numerals {
		for ; strings.HasPrefix(rest, numeral.symbol); rest = rest[len(numeral.symbol):] {
			n += numeral.value
		}
	}
	return n, toRoman(n) == s
}
