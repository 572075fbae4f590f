package quote

import (
	"strings"

	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
)

const spaces = " \t\n\r\f\v"

// SplitNames reads a list of names, such as a search path or the parts of a qualified name. Those that are not in
// double quotes fold to lower case.
func SplitNames(text string, separator byte) (names []string, ok bool) {
	rest := strings.TrimLeft(text, spaces)
	for more := rest != ""; more; {
		var name string
		if name, rest, ok = cutName(strings.TrimLeft(rest, spaces), separator); !ok {
			return nil, false
		}
		names = append(names, chars.Clip(name, types.MaxNameBytes))
		rest, more = strings.CutPrefix(strings.TrimLeft(rest, spaces), string(separator))
	}
	return names, rest == ""
}

func cutName(s string, separator byte) (name, rest string, ok bool) {
	if !strings.HasPrefix(s, `"`) {
		rest = strings.TrimLeftFunc(s, func(r rune) bool { return r != rune(separator) && !strings.ContainsRune(spaces, r) })
		return strings.Map(lowerASCII, s[:len(s)-len(rest)]), rest, len(rest) < len(s)
	}
	for rest = s; strings.HasPrefix(rest, `"`); {
		if _, rest, ok = strings.Cut(rest[1:], `"`); !ok {
			return "", "", false
		}
	}
	return strings.ReplaceAll(s[1:len(s)-len(rest)-1], `""`, `"`), rest, true
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}
