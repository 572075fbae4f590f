package types

import (
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
)

// CheckEncoding refuses text that is not UTF-8 or that holds a zero byte.
func CheckEncoding(s string) error {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return pgerror.New(pgerror.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, s[0])
		}
		s = s[size:]
	}
}
