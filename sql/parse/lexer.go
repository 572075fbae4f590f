package parse

import "strings"

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedToken      // A quoted identifier.
	numberToken      // Decimal digits, perhaps with a point and an exponent.
	stringToken      // '…' with no prefix.
	otherToken       // Any other constant.
	paramToken       // $1
	namedParamToken  // $name
	operatorToken    // Also ::
	punctuationToken // One of ()[],;.: or a byte that the grammar will refuse.
)

type token struct {
	kind       tokenKind
	start, end int
}

// A lexer finds the tokens that PostgreSQL's would. It leaves all errors to the grammar.
type lexer struct {
	text string
	at   int
}

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isWordStart(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isTagPart(c byte) bool   { return isWordStart(c) || isDigit(c) }
func isWordPart(c byte) bool  { return isTagPart(c) || c == '$' }
func isSpace(c byte) bool     { return c == ' ' || '\t' <= c && c <= '\r' }
func isOperator(c byte) bool  { return strings.IndexByte("+-*/<>=~!@#%^&|`?", c) >= 0 }

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.text) {
		return l.text[l.at+ahead]
	}
	return 0
}

func (l *lexer) skipWhile(test func(byte) bool) {
	for l.at < len(l.text) && test(l.text[l.at]) {
		l.at++
	}
}

func (l *lexer) atComment() bool {
	return l.peek(0) == '-' && l.peek(1) == '-' || l.peek(0) == '/' && l.peek(1) == '*'
}

// skipBlank moves past white space and comments. It stops at a comment that never ends.
func (l *lexer) skipBlank() {
	for l.skipWhile(isSpace); l.atComment(); l.skipWhile(isSpace) {
		if l.peek(0) == '-' {
			l.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
			continue
		}
		start := l.at
		l.at += 2
		for depth := 1; depth > 0; l.at++ {
			switch {
			case l.at >= len(l.text):
				l.at = start
				return
			case l.peek(0) == '/' && l.peek(1) == '*':
				depth, l.at = depth+1, l.at+1
			case l.peek(0) == '*' && l.peek(1) == '/':
				depth, l.at = depth-1, l.at+1
			}
		}
	}
}

func (l *lexer) next() token {
	l.skipBlank()
	start := l.at
	kind := l.scan()
	return token{kind, start, l.at}
}

func (l *lexer) scan() tokenKind {
	switch c := l.peek(0); {
	case l.at >= len(l.text):
		return endToken
	case isWordStart(c):
		return l.scanWord()
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		return l.scanNumber()
	case c == '\'':
		return l.scanString(false)
	case c == '"':
		l.scanQuoted('"', false)
		return quotedToken
	case c == '$':
		return l.scanDollar()
	case l.atComment():
		l.at = len(l.text)
		return otherToken
	case c == ':' && l.peek(1) == ':':
		l.at += 2
		return operatorToken
	case isOperator(c):
		for l.at++; isOperator(l.peek(0)) && !l.atComment(); {
			l.at++
		}
		return operatorToken
	}
	l.at++
	return punctuationToken
}

func (l *lexer) scanWord() tokenKind {
	switch letter := l.peek(0) | 0x20; {
	case l.peek(1) == '\'' && strings.IndexByte("ebxn", letter) >= 0:
		l.at++
		l.scanString(letter == 'e')
		return otherToken
	case letter == 'u' && l.peek(1) == '&' && l.peek(2) == '\'':
		l.at += 2
		l.scanString(false)
		return otherToken
	}
	l.skipWhile(isWordPart)
	return wordToken
}

func (l *lexer) scanNumber() tokenKind {
	l.skipWhile(isDigit)
	if l.peek(0) == '.' && l.peek(1) != '.' {
		l.at++
		l.skipWhile(isDigit)
	}
	if sign := l.peek(1) == '+' || l.peek(1) == '-'; l.peek(0)|0x20 == 'e' && (isDigit(l.peek(1)) || sign && isDigit(l.peek(2))) {
		l.at += 2
		l.skipWhile(isDigit)
	}
	if isWordStart(l.peek(0)) { // 0x1F, 1_000, or junk.
		l.skipWhile(func(c byte) bool { return isWordPart(c) || c == '.' })
		return otherToken
	}
	return numberToken
}

// scanString reads a string and any that continue it on later lines.
func (l *lexer) scanString(escapes bool) tokenKind {
	for kind := stringToken; ; kind = otherToken {
		if !l.scanQuoted('\'', escapes) {
			return otherToken
		}
		end := l.at
		l.skipBlank()
		if gap := l.text[end:l.at]; l.peek(0) != '\'' || !strings.ContainsAny(gap, "\n\r") {
			l.at = end
			return kind
		}
	}
}

func (l *lexer) scanQuoted(quote byte, escapes bool) (closed bool) {
	for l.at++; l.at < len(l.text); l.at++ {
		switch c := l.text[l.at]; {
		case c == '\\' && escapes, c == quote && l.peek(1) == quote:
			l.at++
		case c == quote:
			l.at++
			return true
		}
	}
	l.at = len(l.text)
	return false
}

func (l *lexer) scanDollar() tokenKind {
	start := l.at
	if l.at++; isDigit(l.peek(0)) {
		l.skipWhile(isWordPart)
		return paramToken
	}
	if l.skipWhile(isTagPart); l.peek(0) != '$' {
		if l.at == start+1 {
			return punctuationToken
		}
		return namedParamToken
	}
	l.at++
	tag := l.text[start:l.at]
	if i := strings.Index(l.text[l.at:], tag); i >= 0 {
		l.at += i + len(tag)
	} else {
		l.at = len(l.text)
	}
	return otherToken
}
