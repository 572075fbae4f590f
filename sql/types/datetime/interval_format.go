package datetime

import "strconv"

// Append appends the interval in an IntervalStyle.
func (iv Interval) Append(dst []byte, style string) []byte {
	switch {
	case !iv.IsFinite():
		return appendInfinity(dst, iv.Micros)
	case style == "postgres_verbose":
		return iv.appendVerbose(dst)
	case style == sqlStandard:
		return iv.appendSQLStandard(dst)
	case style == "iso_8601":
		return iv.appendISO(dst)
	}
	return iv.appendPostgres(dst)
}

const sqlStandard = "sql_standard"

// A quantity is one field of an interval as it is printed.
type quantity struct {
	n          int64
	name       string
	designator byte
}

const dateQuantities = 3

func (iv Interval) quantities() [5]quantity {
	hour, minute, _, _ := ClockFields(iv.Micros)
	return [...]quantity{
		{iv.Months / 12, "year", 'Y'}, {iv.Months % 12, "mon", 'M'}, {iv.Days, "day", 'D'}, {hour, "hour", 'H'}, {minute, "min", 'M'},
	}
}

func (q quantity) append(dst []byte) []byte {
	return appendIf(append(append(strconv.AppendInt(dst, q.n, 10), ' '), q.name...), q.n != 1, 's')
}

func appendIf(dst []byte, condition bool, c byte) []byte {
	if condition {
		return append(dst, c)
	}
	return dst
}

// appendSeconds appends less than a minute.
func appendSeconds(dst []byte, micros int64) []byte {
	dst = strconv.AppendInt(appendIf(dst, micros < 0, '-'), abs(micros)/MicrosPerSecond, 10)
	return appendFraction(dst, abs(micros)%MicrosPerSecond)
}

// appendPostgres writes -1 years -2 mons +3 days -04:05:06.
func (iv Interval) appendPostgres(dst []byte) []byte {
	quantities, previous := iv.quantities(), int64(0)
	for _, q := range quantities[:dateQuantities] {
		if q.n != 0 {
			dst = q.append(appendIf(appendIf(dst, previous != 0, ' '), previous < 0 && q.n > 0, '+'))
			previous = q.n
		}
	}
	if previous != 0 && iv.Micros == 0 {
		return dst
	}
	dst = appendIf(appendIf(appendIf(dst, previous != 0, ' '), previous < 0 && iv.Micros > 0, '+'), iv.Micros < 0, '-')
	return appendAfterHour(AppendPadded(dst, abs(iv.Micros/MicrosPerHour), 2), iv.Micros)
}

// appendVerbose writes @ 1 year 2 mons -3 days 4 hours 5 mins 6 secs ago.
func (iv Interval) appendVerbose(dst []byte) []byte {
	if iv == (Interval{}) {
		return append(dst, "@ 0"...)
	}
	dst = append(dst, '@')
	direction := int64(1)
	if iv.Months < 0 || iv.Months == 0 && (iv.Days < 0 || iv.Days == 0 && iv.Micros < 0) {
		direction = -1
	}
	for _, q := range iv.quantities() {
		if q.n *= direction; q.n != 0 {
			dst = q.append(append(dst, ' '))
		}
	}
	if micros := iv.Micros % MicrosPerMinute * direction; micros != 0 {
		dst = appendIf(append(appendSeconds(append(dst, ' '), micros), " sec"...), abs(micros) != MicrosPerSecond, 's')
	}
	if direction < 0 {
		dst = append(dst, " ago"...)
	}
	return dst
}

// appendISO writes P-1Y-2M3DT-4H-5M-6S.
func (iv Interval) appendISO(dst []byte) []byte {
	if iv == (Interval{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for i, q := range iv.quantities() {
		if dst = appendIf(dst, i == dateQuantities && iv.Micros != 0, 'T'); q.n != 0 {
			dst = append(strconv.AppendInt(dst, q.n, 10), q.designator)
		}
	}
	if micros := iv.Micros % MicrosPerMinute; micros != 0 {
		dst = append(appendSeconds(dst, micros), 'S')
	}
	return dst
}

// appendSQLStandard writes 1-2 or -3 4:05:06, and -1-2 +3 -4:05:06 for what the standard cannot express.
func (iv Interval) appendSQLStandard(dst []byte) []byte {
	months := func(dst []byte) []byte {
		return strconv.AppendInt(append(strconv.AppendInt(dst, abs(iv.Months/12), 10), '-'), abs(iv.Months%12), 10)
	}
	days := func(dst []byte) []byte { return append(strconv.AppendInt(dst, abs(iv.Days), 10), ' ') }
	clock := func(dst []byte) []byte {
		return appendAfterHour(strconv.AppendInt(dst, abs(iv.Micros/MicrosPerHour), 10), iv.Micros)
	}
	signOf := func(dst []byte, n int64) []byte { return appendIf(appendIf(dst, n < 0, '-'), n >= 0, '+') }

	if iv.Months != 0 && (iv.Days != 0 || iv.Micros != 0) || sign(iv.Days)*sign(iv.Micros) < 0 {
		dst = append(months(signOf(dst, iv.Months)), ' ')
		return clock(signOf(days(signOf(dst, iv.Days)), iv.Micros))
	}
	switch dst = appendIf(dst, iv.Sign() < 0, '-'); {
	case iv.Months != 0:
		return months(dst)
	case iv.Days != 0:
		return clock(days(dst))
	case iv.Micros != 0:
		return clock(dst)
	}
	return append(dst, '0')
}
