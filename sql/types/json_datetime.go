package types

import "bytes"

// AppendISO8601 appends a date, time or timestamp of type t in the form that JSON uses, whatever the DateStyle.
func (t *Type) AppendISO8601(env *Env, dst []byte, d Datum) []byte {
	if env.DateStyle != "ISO" {
		iso := *env
		iso.DateStyle = "ISO"
		env = &iso
	}
	start := len(dst)
	dst = t.Format(env, dst, d)
	if bytes.IndexByte(dst[start:], ':') < 0 { // A date or an infinity.
		return dst
	}
	dst, bc := bytes.CutSuffix(dst, []byte(" BC"))
	if space := bytes.IndexByte(dst[start:], ' '); space >= 0 {
		dst[start+space] = 'T'
	}
	if sign := dst[len(dst)-len("+00")]; sign == '+' || sign == '-' {
		dst = append(dst, ":00"...)
	}
	if bc {
		dst = append(dst, " BC"...)
	}
	return dst
}
