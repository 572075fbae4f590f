package settings

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tarn/tarn/sql/pgerror"
)

// A unit is what a parameter's numbers count.
type unit struct {
	suffix
	// scale lists the suffixes that a value may have, largest first.
	scale []suffix
}

type suffix struct {
	name string
	size int64 // In bytes or microseconds.
}

var (
	memoryScale = []suffix{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}}
	timeScale   = []suffix{{"d", 86400e6}, {"h", 3600e6}, {"min", 60e6}, {"s", 1e6}, {"ms", 1e3}, {"us", 1}}

	kilobytes    = &unit{suffix{"kB", 1 << 10}, memoryScale}
	blocks       = &unit{suffix{"8kB", 8 << 10}, memoryScale}
	milliseconds = &unit{suffix{"ms", 1e3}, timeScale}
	seconds      = &unit{suffix{"s", 1e6}, timeScale}
)

// format prints n with the largest suffix that leaves a whole number.
func (u *unit) format(n int64) string {
	if n <= 0 {
		return strconv.FormatInt(n, 10)
	}
	n *= u.size
	s := u.scale[slices.IndexFunc(u.scale, func(s suffix) bool { return n%s.size == 0 })]
	return strconv.FormatInt(n/s.size, 10) + s.name
}

// convert returns n of the named suffix in u. A fraction is first rounded to the next smaller suffix.
func (u *unit) convert(n float64, name string) (float64, bool) {
	i := slices.IndexFunc(u.scale, func(s suffix) bool { return s.name == name })
	if i < 0 {
		return 0, false
	}
	n *= float64(u.scale[i].size)
	if i+1 < len(u.scale) {
		step := float64(u.scale[i+1].size)
		n = math.RoundToEven(n/step) * step
	}
	return n / float64(u.size), true
}

func (u *unit) hint() string {
	var names []string
	for _, s := range slices.Backward(u.scale) {
		names = append(names, `"`+s.name+`"`)
	}
	last := len(names) - 1
	return "Valid units for this parameter are " + strings.Join(names[:last], ", ") + ", and " + names[last] + "."
}

var numberAndSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*([-+]?(?:0[xX][[:xdigit:]]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))\s*(\S*)\s*$`)
})

func parseNumber(_ *Settings, p *parameter, text string) (string, error) {
	parts := numberAndSuffix().FindStringSubmatch(text)
	if parts == nil || parts[2] != "" && p.unit == nil {
		return "", p.invalid(text)
	}
	isInteger := p.vartype == "integer"
	n, err := strconv.ParseFloat(parts[1], 64)
	if whole, notWhole := strconv.ParseInt(parts[1], 0, 64); notWhole == nil && (isInteger || errors.Is(err, strconv.ErrSyntax)) {
		n = float64(whole) // It may be octal or hexadecimal.
	} else if err != nil {
		return "", p.invalid(text)
	}
	if parts[2] != "" {
		var ok bool
		if n, ok = p.unit.convert(n, parts[2]); !ok {
			return "", p.invalid(text).WithHint("%s", p.unit.hint())
		}
	}
	if isInteger {
		if n = math.RoundToEven(n); n < math.MinInt32 || n > math.MaxInt32 {
			return "", p.invalid(text).WithHint("Value exceeds integer range.")
		}
	}
	if n < p.min || n > p.max {
		var in string
		if p.unit != nil {
			in = " " + p.unit.name
		}
		return "", pgerror.New(pgerror.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%s .. %s)`,
			p.formatNumber(n)+in, p.name, p.formatNumber(p.min)+in, p.formatNumber(p.max)+in)
	}
	return p.formatNumber(n), nil
}

func (p *parameter) formatNumber(n float64) string {
	if p.vartype == "integer" {
		return strconv.FormatInt(int64(n), 10)
	}
	return formatReal(n)
}

func formatReal(n float64) string { return strconv.FormatFloat(n, 'g', 6, 64) }
