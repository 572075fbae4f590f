package httpapi

import (
	"fmt"
	"net/http"
	"unicode/utf16"

	"github.com/tarn/tarn/sql/types/jsontext"
)

// noticeBytes keeps the header within what common clients and proxies accept.
const noticeBytes = 7 << 10

// notices gathers lines for a header, which is a JSON list in ASCII.
type notices struct {
	list    []byte // Each line, followed by a comma.
	leftOut int
}

func (n *notices) add(line string) {
	list := n.list
	for _, unit := range utf16.Encode([]rune(jsontext.Quote(line))) {
		if unit <= '~' {
			list = append(list, byte(unit))
		} else {
			list = fmt.Appendf(list, `\u%04x`, unit)
		}
	}
	if n.leftOut > 0 || len(list) > noticeBytes {
		n.leftOut++
		return
	}
	n.list = append(list, ',')
}

// send puts the lines that have not been sent in a header, if there are any.
func (n *notices) send(header http.Header, name string) {
	if n.leftOut > 0 {
		n.list = fmt.Appendf(n.list, `"(%d more not shown)",`, n.leftOut)
	}
	if len(n.list) > 0 {
		header.Set(name, "["+string(n.list[:len(n.list)-1])+"]")
	}
	*n = notices{}
}
