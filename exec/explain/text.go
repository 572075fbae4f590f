package explain

import (
	"fmt"
	"strings"
	"time"
)

const arrow = "->  "

func renderText(root *step, summary []property, options Options) []string {
	lines := root.appendText(nil, "", "", options)
	for _, p := range summary {
		lines = append(lines, p.text())
	}
	return lines
}

func (s *step) appendText(lines []string, indent, marker string, options Options) []string {
	if s.name != "" {
		lines = append(lines, indent+s.name)
		indent += "  "
	}
	lines = append(lines, indent+marker+s.title+s.figures(options))
	indent += strings.Repeat(" ", len(marker)+2)
	for _, p := range s.details {
		lines = append(lines, indent+p.text())
	}
	for _, child := range s.children {
		lines = child.appendText(lines, indent, arrow, options)
	}
	return lines
}

// figures returns what follows the title.
func (s *step) figures(options Options) (text string) {
	if options.Costs && s.estimate >= 0 {
		text = fmt.Sprintf("  (rows=%.0f)", s.estimate)
	}
	switch a := s.actual; {
	case a == nil:
		return text
	case a.loops == 0:
		return text + " (never executed)"
	case options.Timing:
		return text + fmt.Sprintf(" (actual time=%.3f rows=%.2f loops=%d)", milliseconds(a.time), a.rows, a.loops)
	default:
		return text + fmt.Sprintf(" (actual rows=%.2f loops=%d)", a.rows, a.loops)
	}
}

func (p property) text() string {
	switch value := p.value.(type) {
	case []string:
		return p.key + ": " + commas(value)
	case time.Duration:
		return fmt.Sprintf("%s: %.3f ms", p.key, milliseconds(value))
	}
	return fmt.Sprint(p.key, ": ", p.value)
}
