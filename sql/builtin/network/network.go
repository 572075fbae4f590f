// Package network declares the functions, operators and casts of inet, cidr, macaddr and macaddr8.
//
// Bodies work on netip.Prefix; whatever they return as a cidr is masked.
package network

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/inet"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	show := property(func(p netip.Prefix) string { return codec.String(inet.Append(nil, p)) })
	return slices.Concat(arithmeticFuncs(), macFuncs(), []builtin.Func{
		builtin.Cast("cidr", "inet", builtin.Implicit, builtin.Relabel),
		builtin.Fn("cidr(inet) cidr", transform(netip.Prefix.Masked)).AsCast(builtin.Assignment),
		builtin.Fn("text(inet) text", show).AsCast(builtin.Assignment),
		builtin.Cast("inet", "varchar", builtin.Assignment, show),
		builtin.Cast("inet", "bpchar", builtin.Assignment, show),

		builtin.Fn("host(inet) text", property(func(p netip.Prefix) string { return codec.String(inet.AppendAddr(nil, p.Addr())) })),
		builtin.Fn("abbrev(inet) text", builtin.With1(func(c *builtin.Call, s string) (string, error) {
			return types.Inet.Text(c.Env, builtin.Datum{Str: s}), nil
		})),
		builtin.Fn("abbrev(cidr) text", property(abbreviate)),
		builtin.Fn("family(inet) int4", property(family)),
		builtin.Fn("masklen(inet) int4", property(func(p netip.Prefix) int64 { return int64(p.Bits()) })),
		builtin.Fn("network(inet) cidr", transform(netip.Prefix.Masked)),
		builtin.Fn("netmask(inet) inet", transform(netmask)),
		builtin.Fn("hostmask(inet) inet", transform(hostmask)),
		builtin.Fn("broadcast(inet) inet", transform(func(p netip.Prefix) netip.Prefix {
			return withOctets(combine(octets(p), octets(hostmask(p)), or), p.Bits())
		})),
		builtin.Fn("set_masklen(inet, int4) inet", setMaskLength(false)),
		builtin.Fn("set_masklen(cidr, int4) cidr", setMaskLength(true)),
		builtin.Fn("inet_merge(inet, inet) cidr", builtin.Try2(merge)),

		builtin.Fn("inet_same_family(inet, inet) bool", relation(sameFamily)),
		builtin.Fn("network_overlap(inet, inet) bool", relation(netip.Prefix.Overlaps)).Operator("&&"),
		builtin.Fn("network_sub(inet, inet) bool", containment(builtin.Greater)).Operator("<<"),
		builtin.Fn("network_subeq(inet, inet) bool", containment(builtin.GreaterEqual)).Operator("<<="),
		builtin.Fn("network_sup(inet, inet) bool", containment(builtin.Less)).Operator(">>"),
		builtin.Fn("network_supeq(inet, inet) bool", containment(builtin.LessEqual)).Operator(">>="),
	})
}

func property[R builtin.Value](f func(netip.Prefix) R) builtin.Impl {
	return builtin.Pure1(func(s string) R { return f(inet.Decode(s)) })
}

func transform(f func(netip.Prefix) netip.Prefix) builtin.Impl {
	return property(func(p netip.Prefix) string { return inet.Encode(f(p)) })
}

func relation(f func(a, b netip.Prefix) bool) builtin.Impl {
	return builtin.Pure2(func(a, b string) bool { return f(inet.Decode(a), inet.Decode(b)) })
}

// containment holds for networks that overlap and whose mask lengths compare as given.
func containment(maskLengths builtin.Comparison) builtin.Impl {
	return relation(func(a, b netip.Prefix) bool {
		return maskLengths.Holds(cmp.Compare(a.Bits(), b.Bits())) && a.Overlaps(b)
	})
}

func sameFamily(a, b netip.Prefix) bool { return a.Addr().Is4() == b.Addr().Is4() }

func family(p netip.Prefix) int64 {
	if p.Addr().Is4() {
		return 4
	}
	return 6
}

func octets(p netip.Prefix) []byte { return p.Addr().AsSlice() }

func withOctets(octets []byte, bits int) netip.Prefix {
	addr, _ := netip.AddrFromSlice(octets)
	return netip.PrefixFrom(addr, bits)
}

func netmask(p netip.Prefix) netip.Prefix {
	width := p.Addr().BitLen()
	return withOctets(net.CIDRMask(p.Bits(), width), width)
}

func hostmask(p netip.Prefix) netip.Prefix { return invert(netmask(p)) }

func setMaskLength(network bool) builtin.Impl {
	return builtin.Try2(func(s string, bits int64) (string, error) {
		addr := inet.Decode(s).Addr()
		if bits == -1 {
			bits = int64(addr.BitLen())
		}
		p := netip.PrefixFrom(addr, int(bits))
		if !p.IsValid() {
			return "", pgerror.New(pgerror.InvalidParameterValue, "invalid mask length: %d", bits)
		}
		if network {
			p = p.Masked()
		}
		return inet.Encode(p), nil
	})
}

func merge(x, y string) (string, error) {
	a, b := inet.Decode(x), inet.Decode(y)
	if !sameFamily(a, b) {
		return "", pgerror.New(pgerror.InvalidParameterValue, "cannot merge addresses from different families")
	}
	for a.Bits() > b.Bits() || !a.Contains(b.Addr()) {
		a = netip.PrefixFrom(a.Addr(), a.Bits()-1)
	}
	return inet.Encode(a.Masked()), nil
}

// abbreviate prints a network without the parts that lie wholly beyond its mask.
func abbreviate(p netip.Prefix) string {
	var out []byte
	if p.Addr().Is6() {
		out = abbreviate6(p)
	} else {
		for _, octet := range octets(p)[:max(1, (p.Bits()+7)/8)] {
			out = fmt.Appendf(out, "%d.", octet)
		}
		out = out[:len(out)-1]
	}
	return fmt.Sprintf("%s/%d", out, p.Bits())
}

// abbreviate6 prints at least two groups, and elides the longest run of zero groups even if it is only one.
func abbreviate6(p netip.Prefix) (out []byte) {
	if p.Bits() == 0 {
		return []byte("::")
	}
	addr := p.Addr().As16()
	groups := make([]uint16, max(2, (p.Bits()+15)/16))
	var from, to, run int
	for i := range groups {
		if groups[i], run = binary.BigEndian.Uint16(addr[2*i:]), run+1; groups[i] != 0 {
			run = 0
		} else if run > to-from {
			from, to = i+1-run, i+1
		}
	}
	dotted := from == 0 && to < len(groups) && (to == 6 || to == 5 && groups[5] == 0xffff || to == 7 && addr[14] != 0 && addr[15] != 1)
	for i, group := range groups {
		switch {
		case from <= i && i < to:
			if i == from {
				out = append(out, ':')
			}
			if i == len(groups)-1 {
				out = append(out, ':')
			}
		case dotted && i == 6:
			out = fmt.Appendf(out, ":%d.%d", addr[12], addr[13])
		case dotted && i == 7:
			if out = fmt.Appendf(out, ".%d", addr[14]); p.Bits() > 120 {
				out = fmt.Appendf(out, ".%d", addr[15])
			}
		case i == 0:
			out = fmt.Appendf(out, "%x", group)
		default:
			out = fmt.Appendf(out, ":%x", group)
		}
	}
	return out
}
