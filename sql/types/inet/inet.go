// Package inet reads, prints and encodes network addresses. An inet or a cidr is a netip.Prefix here.
//
// Invariants:
//  1. A cidr has no bit set beyond its mask; an inet may.
//  2. Encoded values order bytewise as SQL orders them: by family, network, mask length and then address.
package inet

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/types/bytea"
)

// Encode returns the form in which p is held.
func Encode(p netip.Prefix) string {
	size := p.Addr().BitLen() / 8
	b := append(make([]byte, 0, 2+2*size), byte(size))
	b = append(b, p.Masked().Addr().AsSlice()...)
	b = append(b, byte(p.Bits()))
	return codec.String(append(b, p.Addr().AsSlice()...))
}

// Decode reverses Encode.
func Decode(s string) netip.Prefix {
	size := int(s[0])
	addr, _ := netip.AddrFromSlice(codec.Bytes(s[2+size:]))
	return netip.PrefixFrom(addr, int(s[1+size]))
}

// Parse reads an address with an optional mask length. An IPv4 network (cidr) may be cut short or in hexadecimal,
// and its mask length defaults to that of its class.
func Parse(s string, network bool) (p netip.Prefix, ok bool) {
	text, suffix, hasBits := strings.Cut(s, "/")
	bits, err := strconv.ParseUint(suffix, 10, 8)
	if hasBits && err != nil {
		return p, false
	}
	if strings.Contains(text, ":") {
		addr, err := netip.ParseAddr(text)
		if !hasBits {
			bits = 128
		}
		p = netip.PrefixFrom(addr, int(bits))
		return p, err == nil && addr.Zone() == "" && p.IsValid() && (len(suffix) < 2 || suffix[0] != '0')
	}
	octets, ok := parseOctets(text, network)
	if !ok || len(octets) == 0 || len(octets) > 4 {
		return p, false
	}
	switch {
	case hasBits:
	case network:
		bits = uint64(classBits(octets))
	default:
		bits = 32
	}
	var addr [4]byte
	copy(addr[:], octets)
	p = netip.PrefixFrom(netip.AddrFrom4(addr), int(bits))
	return p, p.IsValid() && (network || p.Bits()/8 <= len(octets))
}

func parseOctets(text string, network bool) (octets []byte, ok bool) {
	if digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x"); isHex && network {
		decoded, err := bytea.DecodeHex(digits + "0"[:len(digits)%2])
		return []byte(decoded), err == nil && 2*len(decoded) >= len(digits)
	}
	if !network {
		text = strings.TrimSuffix(text, ".")
	}
	for part := range strings.SplitSeq(text, ".") {
		octet, err := strconv.ParseUint(part, 10, 8)
		if err != nil {
			return nil, false
		}
		octets = append(octets, byte(octet))
	}
	return octets, true
}

// classBits is the mask length of a network's class, widened to cover the octets written.
func classBits(octets []byte) int {
	bits := 8
	switch first := octets[0]; {
	case first >= 240:
		bits = 32
	case first == 224 && len(octets) == 1:
		return 4
	case first >= 224:
	case first >= 192:
		bits = 24
	case first >= 128:
		bits = 16
	}
	return max(bits, 8*len(octets))
}

// AppendAddr appends an address without a mask length.
func AppendAddr(dst []byte, addr netip.Addr) []byte {
	// Unlike netip, PostgreSQL also prints the IPv4-compatible addresses with dots.
	if b := addr.As16(); addr.Is6() && [12]byte(b[:12]) == [12]byte{} && b[12]|b[13] != 0 {
		return netip.AddrFrom4([4]byte(b[12:])).AppendTo(append(dst, "::"...))
	}
	return addr.AppendTo(dst)
}

// Append appends an address and its mask length.
func Append(dst []byte, p netip.Prefix) []byte {
	return strconv.AppendInt(append(AppendAddr(dst, p.Addr()), '/'), int64(p.Bits()), 10)
}
