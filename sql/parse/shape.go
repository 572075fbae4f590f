package parse

import (
	"math"
	"strconv"
	"strings"
)

// A Shape is a statement with its plain numbers and strings taken out. Statements of one shape parse to trees that
// differ only in those constants, so they can share a plan.
type Shape struct {
	Key      []byte
	Literals []Literal
}

// A Literal is a number or a string that a Shape has taken out.
type Literal struct {
	// Text is the number as written, or the string's content.
	Text string
	// Offset is its place in the statement. SignOffset is that of a minus sign just before it, or -1.
	Offset, SignOffset int32
}

// What stands for a literal in a key, after a zero byte, which no statement holds. A number's type depends on its
// size, and at the very limits on its sign too, so those stay in the key.
const (
	stringClass  = 's'
	int4Class    = '4'
	int8Class    = '8'
	numericClass = 'n'
)

// Scan makes s the shape of text, reusing its memory.
func (s *Shape) Scan(text string) {
	s.Key, s.Literals = s.Key[:0], s.Literals[:0]
	l := lexer{text: text}
	copied, sign := 0, int32(-1)
	for t := l.next(); t.kind != endToken; t = l.next() {
		var class byte
		value := text[t.start:t.end]
		switch t.kind {
		case stringToken:
			class, value = stringClass, strings.ReplaceAll(value[1:len(value)-1], "''", "'")
		case numberToken:
			class = classOf(value)
		}
		if class != 0 {
			s.Key, copied = append(append(s.Key, text[copied:t.start]...), 0, class), t.end
			s.Literals = append(s.Literals, Literal{value, int32(t.start), sign})
		}
		if sign = -1; t.kind == operatorToken && text[t.end-1] == '-' {
			sign = int32(t.end - 1)
		}
	}
	s.Key = append(s.Key, text[copied:]...)
}

func classOf(number string) byte {
	const int4Digits = 9
	for i := range len(number) {
		if !isDigit(number[i]) {
			return numericClass
		}
	}
	if len(number) <= int4Digits {
		return int4Class
	}
	switch n, err := strconv.ParseUint(number, 10, 64); {
	case err != nil || n > 1<<63:
		return numericClass
	case n == 1<<31 || n == 1<<63:
		return 0
	case n > math.MaxInt32:
		return int8Class
	}
	return int4Class
}
