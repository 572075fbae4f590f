package network

import (
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/inet"
)

// vendorBytes is how much of a hardware address names its maker.
const vendorBytes = 3

func macFuncs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("macaddr8(macaddr) macaddr8", builtin.Pure1(inet.WidenMAC)).AsCast(builtin.Implicit),
		builtin.Fn("macaddr(macaddr8) macaddr", builtin.Try1(narrowMAC)).AsCast(builtin.Implicit),
		builtin.Fn("macaddr8_set7bit(macaddr8) macaddr8", builtin.Pure1(func(mac string) string {
			return string([]byte{mac[0] | 2}) + mac[1:]
		})),
	}
	apply := func(a, b string, op func(a, b byte) byte) string {
		return codec.String(combine([]byte(a), codec.Bytes(b), op))
	}
	for _, typeName := range []string{"macaddr", "macaddr8"} {
		fn := func(signature string, impl builtin.Impl) builtin.Func {
			return builtin.Fn(strings.ReplaceAll(signature, "T", typeName), impl)
		}
		funcs = append(funcs,
			fn("T_not(T) T", builtin.Pure1(func(a string) string { return apply(a, a, not) })).Operator("~"),
			fn("T_and(T, T) T", builtin.Pure2(func(a, b string) string { return apply(a, b, and) })).Operator("&"),
			fn("T_or(T, T) T", builtin.Pure2(func(a, b string) string { return apply(a, b, or) })).Operator("|"),
			fn("trunc(T) T", builtin.Pure1(func(mac string) string {
				return mac[:vendorBytes] + strings.Repeat("\x00", len(mac)-vendorBytes)
			})))
	}
	return funcs
}

func narrowMAC(mac string) (string, error) {
	narrow := mac[:vendorBytes] + mac[vendorBytes+inet.MAC8Bytes-inet.MACBytes:]
	if inet.WidenMAC(narrow) != mac {
		return "", pgerror.New(pgerror.NumericValueOutOfRange, "macaddr8 data out of range to convert to macaddr")
	}
	return narrow, nil
}
