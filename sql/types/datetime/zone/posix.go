package zone

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	maxRuleLen = 255

	posixOffset = `[+-]?0*(?:1[0-5]\d|16[0-7]|\d\d?)(?::0*[0-5]?\d(?::0*[0-5]?\d)?)?`
	posixDay    = `(?:J0*(?:36[0-5]|3[0-5]\d|[12]\d\d|[1-9]\d?)|0*(?:36[0-5]|3[0-5]\d|[12]?\d\d?)|M0*(?:1[0-2]|[1-9])\.0*[1-5]\.0*[0-6])`
	posixChange = posixDay + `(?:/` + posixOffset + `)?`
)

// posixRule captures the standard name and offset, then the daylight name, offset and dates. As in PostgreSQL,
// names may be of any length, and the standard one may be empty.
var posixRule = regexp.MustCompile(`^(<[^>]*>|[^<>\d,+-]*)(` + posixOffset + `)` +
	`(?:(<[^>]+>|[^<>\d,+:-]+)(` + posixOffset + `)?(,` + posixChange + `,` + posixChange + `)?)?$`)

// loadPOSIX returns the location for a rule such as CST6CDT,M3.2.0,M11.1.0, or nil.
func loadPOSIX(rule string) *time.Location {
	if len(rule) > maxRuleLen {
		return nil
	}
	m := posixRule.FindStringSubmatch(rule)
	if m == nil {
		return nil
	}
	standard, daylight := strings.Trim(m[1], "<>"), strings.Trim(m[3], "<>")
	footer := ""
	if daylight != "" {
		footer = "<" + standard + ">" + m[2] + "<" + daylight + ">" + m[4] + m[5]
	}
	loc, err := time.LoadLocationFromTZData(rule, zoneFile(standard, -clockSeconds(m[2]), footer))
	if err != nil {
		return nil
	}
	return loc
}

// clockSeconds reads what posixOffset matches.
func clockSeconds(text string) (seconds int) {
	unit := 3600
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		n, _ := strconv.Atoi(part)
		seconds += n * unit
		unit /= 60
	}
	if text[0] == '-' {
		return -seconds
	}
	return seconds
}

// zoneFile returns an RFC 8536 file with no transitions, which is the only way to give package time a rule.
func zoneFile(abbreviation string, offset int, rule string) []byte {
	const headerLen, countsLen = 44, 8
	header := make([]byte, headerLen)
	copy(header, "TZif2")
	file := append(header, header[:headerLen-countsLen]...) // The empty 32-bit part comes first.
	file = binary.BigEndian.AppendUint32(file, 1)
	file = binary.BigEndian.AppendUint32(file, uint32(len(abbreviation)+1))
	file = binary.BigEndian.AppendUint32(file, uint32(offset))
	return append(file, "\x00\x00"+abbreviation+"\x00\n"+rule+"\n"...)
}
