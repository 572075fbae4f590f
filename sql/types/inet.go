package types

import (
	"net/netip"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/inet"
)

// The network address types. Package inet says how they are held.
var (
	Inet    = declare(ipAddress(Type{OID: 869, ArrayOID: 1041, Name: "inet", Preferred: true}, false))
	Cidr    = declare(ipAddress(Type{OID: 650, ArrayOID: 651, Name: "cidr"}, true))
	Macaddr = declare(macAddress(Type{
		OID: 829, ArrayOID: 1040, Name: "macaddr", Len: inet.MACBytes, Receive: receiveBytes(inet.MACBytes),
	}, inet.ParseMAC))
	Macaddr8 = declare(macAddress(Type{
		OID: 774, ArrayOID: 775, Name: "macaddr8", Len: inet.MAC8Bytes,
		Receive: func(env *Env, src string) (Datum, error) {
			return receiveBytes(inet.MAC8Bytes)(env, inet.WidenMAC(src))
		},
	}, inet.ParseMAC8))
)

func ipAddress(t Type, network bool) *Type {
	t.Category, t.Len, t.Logical = NetworkCategory, -1, vector.Binary
	t.Parse = func(_ *Env, s string) (Datum, error) {
		p, ok := inet.Parse(s, network)
		if !ok {
			return Datum{}, InvalidSyntax(t.Name, s)
		}
		if network && p != p.Masked() {
			return Datum{}, pgerror.New(pgerror.InvalidTextRepresentation, `invalid cidr value: "%s"`, s).
				WithDetail("Value has bits set to right of mask.")
		}
		return Datum{Str: inet.Encode(p)}, nil
	}
	t.Format = func(_ *Env, dst []byte, d Datum) []byte {
		p := inet.Decode(d.Str)
		if p.IsSingleIP() && !network {
			return inet.AppendAddr(dst, p.Addr())
		}
		return inet.Append(dst, p)
	}
	// The binary form is the family, the mask length, whether it is a cidr, the address's size, and the address.
	t.Receive = func(_ *Env, src string) (Datum, error) {
		if len(src) < 4 || int(src[3]) != len(src)-4 {
			return Datum{}, ErrBinaryFormat
		}
		addr, _ := netip.AddrFromSlice(codec.Bytes(src[4:]))
		p := netip.PrefixFrom(addr, int(src[1]))
		if !p.IsValid() || src[0] != wireFamily(addr) || network && p != p.Masked() {
			return Datum{}, ErrBinaryFormat
		}
		return Datum{Str: inet.Encode(p)}, nil
	}
	t.Send = func(_ *Env, dst []byte, d Datum) []byte {
		p := inet.Decode(d.Str)
		addr := p.Addr().AsSlice()
		return append(append(dst, wireFamily(p.Addr()), byte(p.Bits()), byte(vector.BoolInt(network)), byte(len(addr))), addr...)
	}
	return &t
}

func wireFamily(addr netip.Addr) byte {
	if addr.Is4() {
		return 2
	}
	return 3
}

func macAddress(t Type, parse func(string) (string, bool)) *Type {
	t.Category, t.Logical, t.Send = UserCategory, vector.Binary, Text.Send
	t.Parse = func(_ *Env, s string) (Datum, error) {
		mac, ok := parse(s)
		if !ok {
			return Datum{}, InvalidSyntax(t.Name, s)
		}
		return Datum{Str: mac}, nil
	}
	t.Format = func(_ *Env, dst []byte, d Datum) []byte { return inet.AppendMAC(dst, d.Str) }
	return &t
}
