package copyfmt

import (
	"regexp"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/tarn/tarn/sql/pgerror"
)

// inputEncodings are those that a Reader converts to UTF-8.
var inputEncodings = map[string]*charmap.Charmap{
	"latin1": charmap.ISO8859_1, "iso88591": charmap.ISO8859_1,
	"latin2": charmap.ISO8859_2, "iso88592": charmap.ISO8859_2,
	"latin9": charmap.ISO8859_15, "iso885915": charmap.ISO8859_15,
	"win1250": charmap.Windows1250, "windows1250": charmap.Windows1250,
	"win1251": charmap.Windows1251, "windows1251": charmap.Windows1251,
	"win1252": charmap.Windows1252, "windows1252": charmap.Windows1252,
	"koi8r": charmap.KOI8R,
}

var (
	encodingPunctuation = regexp.MustCompile(`[^a-z0-9]`)
	encodingFamilies    = regexp.MustCompile(`^((latin|iso8859|win|windows)\d+|euc\w+|koi8\w?|sjis|shiftjis\w*|big5|gbk|gb18030|uhc|johab)$`)
)

func (r *optionReader) encoding(name string) {
	key := encodingPunctuation.ReplaceAllString(strings.ToLower(name), "")
	if key == "utf8" || key == "unicode" || key == "sqlascii" {
		return
	}
	r.Encoding = inputEncodings[key]
	r.refuse(!encodingFamilies.MatchString(key), pgerror.InvalidParameterValue, `argument to option "encoding" must be a valid encoding name`)
	r.refuse(r.Encoding == nil || r.direction == To, pgerror.FeatureNotSupported, `COPY %s with encoding "%s" is not supported`, r.direction, name)
}
