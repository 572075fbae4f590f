package copyfmt

import (
	"errors"
	"io"
	"strings"

	"github.com/tarn/tarn/sql/types"
)

const (
	endMarker     = `\.`
	byteOrderMark = "\ufeff"
)

// errCutShort means that the chunk ends before the line does.
var errCutShort = errors.New("copyfmt: line continues in the next chunk")

// A lineReader cuts text or CSV into the lines of whole rows.
type lineReader struct {
	input
	opts *Options
	// special is the byte that can hide a delimiter or a newline: a backslash in text, the quote in CSV.
	special byte
	newline string // That of the first line, which all others must share.
	line    int64  // The number of the last line begun.
	// validUpTo is the offset in the stream below which all unconsumed bytes are known to be UTF-8.
	validUpTo int64
}

// nextLine returns the next row without its newline, or io.EOF. A plain line has no special byte.
func (r *lineReader) nextLine() (line string, plain bool, err error) {
	r.line++
	if line, plain = r.cutPlainLine(); !plain {
		if line, err = r.cutAnyLine(); err != nil {
			return "", false, err
		}
	}
	if r.consumed() > r.validUpTo {
		if err := types.CheckEncoding(line); err != nil {
			return "", false, err
		}
	}
	if line == endMarker {
		return line, false, r.atEndMarker()
	}
	return line, plain, nil
}

// atEndMarker ends text at once. In CSV the marker is data, except on the last line: psql before 18 sends it there.
func (r *lineReader) atEndMarker() error {
	if r.opts.Format == Text {
		return r.discard()
	}
	next, err := r.peek(1)
	if err == nil && next == "" {
		return io.EOF
	}
	return err
}

// cutPlainLine handles the usual line, with searches that the processor does many bytes at a time.
func (r *lineReader) cutPlainLine() (line string, ok bool) {
	if r.newline == "" || r.newline == "\r" {
		return "", false
	}
	end := strings.IndexByte(r.data, '\n') + 1
	if end < len(r.newline) {
		return "", false
	}
	line = r.data[:end-len(r.newline)]
	if r.data[len(line)] != r.newline[0] || strings.IndexByte(line, r.special) >= 0 || strings.IndexByte(line, '\r') >= 0 {
		return "", false
	}
	r.data = r.data[end:]
	return line, true
}

func (r *lineReader) cutAnyLine() (string, error) {
	for first := r.line; ; r.line = first {
		line, err := r.tryLine()
		if !errors.Is(err, errCutShort) {
			return line, err
		}
		if err := r.more(); err != nil {
			return "", err
		}
		r.validateChunk()
	}
}

// validateChunk checks all whole lines at once. If that fails, each is checked when its turn comes.
func (r *lineReader) validateChunk() {
	whole := r.data[:strings.LastIndexByte(r.data, '\n')+1]
	if types.CheckEncoding(whole) == nil {
		r.validUpTo = r.consumed() + int64(len(whole))
	}
}

// tryLine cuts a line from the current chunk.
func (r *lineReader) tryLine() (string, error) {
	var end int
	if r.opts.Format == CSV {
		end = r.endOfCSVLine()
	} else {
		end = r.endOfTextLine()
	}
	line, rest := r.data[:end], r.data[end:]
	switch {
	case len(rest) < len(endMarker+"\r\n") && !r.ended:
		return "", errCutShort
	case r.data == "":
		return "", io.EOF
	case strings.HasPrefix(rest, endMarker):
		return endMarker, r.checkEndMarker(line, rest[len(endMarker):])
	case rest != "":
		if err := r.checkNewline(rest); err != nil {
			return "", err
		}
		rest = rest[len(r.newline):]
	}
	r.data = rest
	return line, nil
}

// endOfTextLine returns the offset of the first newline or end marker that no backslash protects.
func (r *lineReader) endOfTextLine() int {
	for i, s := 0, r.data; i < len(s); i++ {
		switch s[i] {
		case '\n', '\r':
			return i
		case '\\':
			if i++; i < len(s) && s[i] == '.' {
				return i - 1
			}
		}
	}
	return len(r.data)
}

// endOfCSVLine returns the offset of the first newline outside quotes, and counts those inside.
func (r *lineReader) endOfCSVLine() int {
	quoted, quote, escape := false, r.opts.Quote, r.opts.Escape
	for i, s := 0, r.data; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == escape && i+1 < len(s) && (s[i+1] == quote || s[i+1] == escape):
			i++
		case c == quote:
			quoted = !quoted
		case c != '\n' && c != '\r':
		case !quoted:
			return i
		case (c == '\n') == (r.newline == "\n"):
			r.line++
		}
	}
	return len(r.data)
}

func (r *lineReader) checkEndMarker(before, after string) error {
	switch {
	case after == "" || after[0] != '\n' && after[0] != '\r':
	case !strings.HasPrefix(after, r.newline):
		return badFormat("end-of-copy marker does not match previous newline style")
	case before == "":
		return nil
	}
	return badFormat("end-of-copy marker is not alone on its line")
}

// checkNewline requires s to start with the stream's kind of newline.
func (r *lineReader) checkNewline(s string) error {
	if r.newline == "" {
		if r.newline = s[:1]; strings.HasPrefix(s, "\r\n") {
			r.newline = "\r\n"
		}
	}
	if strings.HasPrefix(s, r.newline) {
		return nil
	}
	name, escape := "newline", `\n`
	if s[0] == '\r' {
		name, escape = "carriage return", `\r`
	}
	if r.opts.Format == CSV {
		return badFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return badFormat("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escape, name)
}
