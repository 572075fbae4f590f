package text

import (
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
)

// InASCII has, by name, the functions that change case as they are under the collation C, whose only letters are those
// of ASCII.
var InASCII = map[string]*builtin.Func{
	"lower":    asciiCase("lower", func(bool) bool { return false }),
	"casefold": asciiCase("casefold", func(bool) bool { return false }),
	"upper":    asciiCase("upper", func(bool) bool { return true }),
	"initcap":  asciiCase("initcap", func(inWord bool) bool { return !inWord }),
}

func asciiCase(name string, capital func(inWord bool) bool) *builtin.Func {
	const lowerBit = 'a' - 'A'
	return new(builtin.Fn(name+"_ascii(text) text", builtin.Pure1(func(s string) string {
		out, inWord := []byte(s), false
		for i, c := range out {
			letter := 'a' <= c|lowerBit && c|lowerBit <= 'z'
			if letter && capital(inWord) {
				out[i] &^= lowerBit
			} else if letter {
				out[i] |= lowerBit
			}
			inWord = letter || '0' <= c && c <= '9'
		}
		return codec.String(out)
	})))
}
