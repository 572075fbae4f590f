package settings

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
	"github.com/tarn/tarn/sql/types/datetime"
)

// This file reads the values that have a syntax of their own.

const spaces = " \t\n\r\f\v"

func isCustomName(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		for i, r := range part {
			if r != '_' && r < utf8.RuneSelf && !chars.IsAlpha(r) && (i == 0 || r != '$' && !chars.IsDigit(r)) {
				return false
			}
		}
		if part == "" {
			return false
		}
	}
	return true
}

func parseNames(_ *Settings, p *parameter, text string) (string, error) {
	if _, ok := quote.SplitNames(text, ','); !ok {
		return "", p.invalid(text).WithDetail("List syntax is invalid.")
	}
	return strings.Clone(text), nil
}

var (
	dateStyles = map[string]string{"iso": "ISO", "sql": "SQL", "postgres": "Postgres", "postgresql": "Postgres", "german": "German"}
	dateOrders = map[string]string{
		"ymd": "YMD", "dmy": "DMY", "euro": "DMY", "european": "DMY", "mdy": "MDY", "us": "MDY", "noneuro": "MDY", "noneuropean": "MDY",
	}
)

// parseDateStyle reads a style, an order or both. What is left out keeps its value.
func parseDateStyle(s *Settings, p *parameter, text string) (string, error) {
	words, ok := quote.SplitNames(text, ',')
	if !ok {
		return "", p.invalid(text).WithDetail("List syntax is invalid.")
	}
	style, order := s.Env.DateStyle, s.Env.DateOrder
	var hasStyle, hasOrder, conflict bool
	for _, word := range words {
		switch word = strings.ToLower(word); {
		case dateStyles[word] != "":
			conflict = conflict || hasStyle && style != dateStyles[word]
			if style, hasStyle = dateStyles[word], true; style == "German" && !hasOrder {
				order = "DMY"
			}
		case dateOrders[word] != "":
			conflict = conflict || hasOrder && order != dateOrders[word]
			order, hasOrder = dateOrders[word], true
		case word == "default":
			resetStyle, resetOrder, _ := strings.Cut(s.resetValue(p), ", ")
			if !hasStyle {
				style = resetStyle
			}
			if !hasOrder {
				order = resetOrder
			}
		default:
			return "", p.invalid(text).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	if conflict {
		return "", p.invalid(text).WithDetail(`Conflicting "DateStyle" specifications.`)
	}
	return style + ", " + order, nil
}

func parseTimeZone(_ *Settings, _ *parameter, text string) (string, error) {
	location, err := datetime.ResolveTimeZone(strings.Clone(text))
	if err != nil {
		return "", err
	}
	return location.String(), nil
}

// otherEncodings are how the names of PostgreSQL's remaining encodings begin.
var otherEncodings = []string{"latin", "iso8859", "win", "euc", "koi8", "sjis", "shiftjis", "big5", "gb", "uhc", "johab", "mule"}

// parseEncoding ignores punctuation, as PostgreSQL does: asyncpg sends 'utf-8' with its quotes.
func parseEncoding(_ *Settings, p *parameter, text string) (string, error) {
	name := strings.Map(func(r rune) rune {
		if chars.IsAlnum(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
	switch name {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii":
		return "SQL_ASCII", nil
	}
	for _, prefix := range otherEncodings {
		if strings.HasPrefix(name, prefix) {
			return "", pgerror.Unsupported(`client encoding "%s"`, text)
		}
	}
	return "", p.invalid(text)
}

// parseLocale admits the locales that are the server's own under another name.
func parseLocale(_ *Settings, p *parameter, text string) (string, error) {
	language, _, _ := strings.Cut(text, ".")
	if language == "" || language == "C" || language == "POSIX" || p.name == "lc_messages" && strings.HasPrefix(language, "en") {
		return strings.Clone(text), nil
	}
	return "", pgerror.Unsupported(`locale "%s"`, text)
}

func parseRole(s *Settings, p *parameter, text string) (string, error) {
	if text != s.user && (text != "none" || p.name != "role") {
		return "", pgerror.Unsupported("changing to another role")
	}
	return strings.Clone(text), nil
}

// parseApplicationName escapes all but printable ASCII, since the name goes into logs.
func parseApplicationName(_ *Settings, _ *parameter, text string) (string, error) {
	var name []byte
	for _, b := range []byte(chars.Clip(text, types.MaxNameBytes)) {
		if b < ' ' || b > '~' {
			name = fmt.Appendf(name, `\x%02x`, b)
		} else {
			name = append(name, b)
		}
	}
	return string(name), nil
}
