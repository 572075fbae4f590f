package explain

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/types/jsontext"
)

// An object keeps its keys in order. Besides those of any property, its values may be objects and lists of them.
type object []property

func renderJSON(root *step, summary []property, options Options) string {
	document := append(object{{"Plan", root.object(options)}}, summary...)
	return string(appendJSON(nil, []object{document}, "\n"))
}

func (s *step) object(options Options) object {
	o := object{{"Node Type", s.nodeType}}
	if s.role != "" {
		o = append(o, property{"Parent Relationship", s.role})
	}
	if s.name != "" {
		o = append(o, property{"Subplan Name", s.name})
	}
	o = append(o, s.attributes...)
	if options.Costs && s.estimate >= 0 {
		o = append(o, property{"Plan Rows", int64(math.Round(min(s.estimate, 1e18)))})
	}
	if a := s.actual; a != nil {
		if options.Timing {
			o = append(o, property{"Actual Total Time", a.time})
		}
		o = append(o, property{"Actual Rows", a.rows}, property{"Actual Loops", a.loops})
	}
	o = append(o, s.details...)
	if len(s.children) > 0 {
		o = append(o, property{"Plans", each(s.children, func(child *step) object { return child.object(options) })})
	}
	return o
}

// appendJSON writes a value that starts on the line which newline, a line break and its indentation, began.
func appendJSON(dst []byte, value any, newline string) []byte {
	inner := newline + "  "
	separate := func(i int) []byte { return append(append(dst, strings.Repeat(",", min(i, 1))...), inner...) }
	switch value := value.(type) {
	case object:
		dst = append(dst, '{')
		for i, p := range value {
			dst = appendJSON(append(jsontext.AppendQuoted(separate(i), p.key), ": "...), p.value, inner)
		}
		return append(dst, newline+"}"...)
	case []object:
		dst = append(dst, '[')
		for i, o := range value {
			dst = appendJSON(separate(i), o, inner)
		}
		return append(dst, newline+"]"...)
	case []string:
		return append(dst, "["+commas(each(value, jsontext.Quote))+"]"...)
	case string:
		return jsontext.AppendQuoted(dst, value)
	case time.Duration:
		return fmt.Appendf(dst, "%.3f", milliseconds(value))
	case float64:
		return fmt.Appendf(dst, "%.2f", value)
	}
	return fmt.Append(dst, value)
}
