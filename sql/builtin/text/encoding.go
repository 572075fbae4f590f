package text

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/bytea"
	"github.com/tarn/tarn/sql/types/chars"
)

func encodingFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("encode(bytea, text) text", builtin.Try2(encode)),
		builtin.Fn("decode(text, text) bytea", builtin.Try2(decode)),
		builtin.Fn("convert_from(bytea, name) text", builtin.Try2(convertFrom)).Stable(),
		builtin.Fn("convert_to(text, name) bytea", builtin.Try2(convertTo)).Stable(),
		builtin.Fn("convert(bytea, name, name) bytea", builtin.Try3(func(s, from, to string) (string, error) {
			s, err := convertFrom(s, from)
			if err != nil {
				return "", err
			}
			return convertTo(s, to)
		})).Stable(),
		builtin.Fn("length(bytea, name) int4", builtin.Try2(func(s, charset string) (int64, error) {
			s, err := convertFrom(s, charset)
			return chars.Count(s), err
		})).Stable(),
	}
}

func unrecognizedEncoding(name string) error {
	return pgerror.New(pgerror.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
}

func encode(s, spelling string) (string, error) {
	var out []byte
	switch strings.ToLower(spelling) {
	case "hex":
		out = hex.AppendEncode(nil, codec.Bytes(s))
	case "base64":
		out = bytea.AppendBase64(nil, s)
	case "escape":
		out = bytea.AppendEscaped(nil, s, false)
	default:
		return "", unrecognizedEncoding(spelling)
	}
	return codec.String(out), chars.CheckSize(len(out))
}

func decode(s, spelling string) (string, error) {
	switch strings.ToLower(spelling) {
	case "hex":
		return bytea.DecodeHex(s)
	case "base64":
		return bytea.DecodeBase64(s)
	case "escape":
		return bytea.DecodeEscaped(s)
	}
	return "", unrecognizedEncoding(spelling)
}

// charsets holds the character sets by their names in upper case without punctuation. Nil needs no conversion.
var charsets = map[string]*charmap.Charmap{
	"UTF8": nil, "UNICODE": nil, "SQLASCII": nil,
	"LATIN1": charmap.ISO8859_1, "ISO88591": charmap.ISO8859_1,
	"LATIN2": charmap.ISO8859_2, "ISO88592": charmap.ISO8859_2,
	"LATIN9": charmap.ISO8859_15, "ISO885915": charmap.ISO8859_15,
	"WIN1250": charmap.Windows1250, "WINDOWS1250": charmap.Windows1250,
	"WIN1251": charmap.Windows1251, "WINDOWS1251": charmap.Windows1251,
	"WIN1252": charmap.Windows1252, "WINDOWS1252": charmap.Windows1252,
	"KOI8R": charmap.KOI8R, "KOI8U": charmap.KOI8U,
}

// findCharset returns the character set that is a conversion's source or destination, as role says.
func findCharset(name, role string) (*charmap.Charmap, error) {
	key := strings.Map(func(r rune) rune {
		if chars.IsAlnum(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, name)
	if charset, ok := charsets[key]; ok {
		return charset, nil
	}
	for _, family := range []string{"LATIN", "ISO8859", "WIN", "EUC", "SJIS", "SHIFTJIS", "BIG5", "GB", "UHC", "JOHAB", "MULE"} {
		if strings.HasPrefix(key, family) {
			return nil, pgerror.Unsupported(`encoding "%s"`, name)
		}
	}
	return nil, pgerror.New(pgerror.InvalidParameterValue, `invalid %s encoding name "%s"`, role, name)
}

func untranslatable(character, from, to string) error {
	return pgerror.New(pgerror.UntranslatableCharacter,
		`character with byte sequence %s in encoding "%s" has no equivalent in encoding "%s"`,
		fmt.Sprintf("% #x", character), strings.ToUpper(from), strings.ToUpper(to))
}

func convertFrom(s, name string) (string, error) {
	charset, err := findCharset(name, "source")
	if err != nil {
		return "", err
	}
	if charset != nil {
		out := make([]byte, 0, len(s))
		for i, b := range []byte(s) {
			r := charset.DecodeByte(b)
			if r == utf8.RuneError {
				return "", untranslatable(s[i:i+1], name, "UTF8")
			}
			out = utf8.AppendRune(out, r)
		}
		s = codec.String(out)
	}
	return s, cmp.Or(types.CheckEncoding(s), chars.CheckSize(len(s)))
}

func convertTo(s, name string) (string, error) {
	charset, err := findCharset(name, "destination")
	if charset == nil {
		return s, err
	}
	out := make([]byte, 0, len(s))
	for _, r := range s {
		b, ok := charset.EncodeRune(r)
		if !ok {
			return "", untranslatable(string(r), "UTF8", name)
		}
		out = append(out, b)
	}
	return codec.String(out), nil
}
