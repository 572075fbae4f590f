package decimal

import "slices"

const digitPairs = "0001020304050607080910111213141516171819202122232425262728293031323334353637383940414243444546474849" +
	"5051525354555657585960616263646566676869707172737475767778798081828384858687888990919293949596979899"

// PutDigits fills dst with the last digits of n, and returns those that are left.
func PutDigits(dst []byte, n uint64) (left uint64) {
	end := len(dst)
	for ; end >= 2; end -= 2 {
		pair := 2 * (n % 100)
		dst[end-2], dst[end-1], n = digitPairs[pair], digitPairs[pair+1], n/100
	}
	if end == 1 {
		dst[0], n = '0'+byte(n%10), n/10
	}
	return n
}

// AppendInt is strconv.AppendInt in base 10, without its copy through a buffer.
func AppendInt(dst []byte, n int64) []byte { return appendScaled(dst, n, 0) }

func appendScaled(dst []byte, coef int64, scale int) []byte {
	if coef < 0 {
		dst = append(dst, '-')
	}
	size, start := abs64(coef), len(dst)
	whole := max(digitsIn(size)-scale, 1)
	dst = slices.Grow(dst, whole+1+scale)[:start+whole]
	if scale > 0 {
		dst = append(dst, '.')[:start+whole+1+scale]
		size = PutDigits(dst[len(dst)-scale:], size)
	}
	PutDigits(dst[start:start+whole], size)
	return dst
}

// appendCoefficient appends that of a finite d, with its sign.
func (d Decimal) appendCoefficient(dst []byte) []byte {
	if d.wide == nil {
		return AppendInt(dst, d.coef)
	}
	size, ok := d.size()
	if !ok || size.hi >= uint64(Pow10[MaxSmallDigits]/2) {
		return append(dst, d.wide.Append(nil, 10)...)
	}
	head, tail := size.divMod(uint64(Pow10[MaxSmallDigits]))
	dst = append(AppendInt(dst, int64(head.lo)*int64(d.Sign())), make([]byte, MaxSmallDigits)...)
	PutDigits(dst[len(dst)-MaxSmallDigits:], tail)
	return dst
}
