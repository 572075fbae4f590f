package network

import (
	"math/big"
	"net/netip"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/inet"
)

func arithmeticFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("inetnot(inet) inet", transform(invert)).Operator("~"),
		builtin.Fn("inetand(inet, inet) inet", bitwise("AND", and)).Operator("&"),
		builtin.Fn("inetor(inet, inet) inet", bitwise("OR", or)).Operator("|"),
		builtin.Fn("inetpl(inet, int8) inet", builtin.Try2(add)).Operator("+"),
		builtin.Op("int8 + inet -> inet", builtin.Try2(func(n int64, s string) (string, error) { return add(s, n) })),
		builtin.Op("inet - int8 -> inet", builtin.Try2(func(s string, n int64) (string, error) { return add(s, -n) })),
		builtin.Fn("inetmi(inet, inet) int8", builtin.Try2(subtract)).Operator("-"),
	}
}

func and(a, b byte) byte { return a & b }
func or(a, b byte) byte  { return a | b }
func not(a, _ byte) byte { return ^a }

// combine overwrites each byte of a with op of it and its counterpart in b.
func combine(a, b []byte, op func(a, b byte) byte) []byte {
	for i := range a {
		a[i] = op(a[i], b[i])
	}
	return a
}

func invert(p netip.Prefix) netip.Prefix {
	return withOctets(combine(octets(p), octets(p), not), p.Bits())
}

func operands(verb, x, y string) (a, b netip.Prefix, err error) {
	if a, b = inet.Decode(x), inet.Decode(y); !sameFamily(a, b) {
		err = pgerror.New(pgerror.InvalidParameterValue, "cannot %s inet values of different sizes", verb)
	}
	return a, b, err
}

func bitwise(verb string, op func(a, b byte) byte) builtin.Impl {
	return builtin.Try2(func(x, y string) (string, error) {
		a, b, err := operands(verb, x, y)
		if err != nil {
			return "", err
		}
		return inet.Encode(withOctets(combine(octets(a), octets(b), op), max(a.Bits(), b.Bits()))), nil
	})
}

var errResultRange = pgerror.New(pgerror.NumericValueOutOfRange, "result is out of range")

func number(p netip.Prefix) *big.Int { return new(big.Int).SetBytes(octets(p)) }

func add(s string, n int64) (string, error) {
	p := inet.Decode(s)
	sum := number(p)
	if sum.Add(sum, big.NewInt(n)); sum.Sign() < 0 || sum.BitLen() > p.Addr().BitLen() {
		return "", errResultRange
	}
	return inet.Encode(withOctets(sum.FillBytes(octets(p)), p.Bits())), nil
}

func subtract(x, y string) (int64, error) {
	a, b, err := operands("subtract", x, y)
	if err != nil {
		return 0, err
	}
	difference := new(big.Int).Sub(number(a), number(b))
	if !difference.IsInt64() {
		return 0, errResultRange
	}
	return difference.Int64(), nil
}
