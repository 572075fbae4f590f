package inet

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/codec"
)

// The sizes of a macaddr and a macaddr8, which are held as their bytes.
const (
	MACBytes  = 6
	MAC8Bytes = 8
)

// ParseMAC reads a six-byte hardware address in one of its customary layouts.
func ParseMAC(s string) (mac string, ok bool) {
	s = strings.TrimSpace(s)
	for _, separator := range [...]string{":", "-"} {
		if strings.Count(s, separator) != MACBytes-1 {
			continue
		}
		var octets []byte
		for part := range strings.SplitSeq(s, separator) {
			octet, err := strconv.ParseUint(part, 16, 8)
			if err != nil {
				return "", false
			}
			octets = append(octets, byte(octet))
		}
		return string(octets), true
	}
	switch {
	case len(s) == 13 && (s[6] == ':' || s[6] == '-'):
		s = s[:6] + s[7:]
	case len(s) == 14 && s[4] == s[9] && (s[4] == '.' || s[4] == '-'):
		s = s[:4] + s[5:9] + s[10:]
	}
	octets, err := hex.DecodeString(s)
	return string(octets), err == nil && len(octets) == MACBytes
}

// ParseMAC8 reads six or eight pairs of hexadecimal digits, with one kind of separator after any of them.
func ParseMAC8(s string) (mac string, ok bool) {
	s = strings.TrimSpace(s)
	var separator string
	if i := strings.IndexAny(s, ":-."); i >= 0 {
		separator = s[i : i+1]
	}
	var octets []byte
	for ; len(s) >= 2; s = strings.TrimPrefix(s[2:], separator) {
		var err error
		if octets, err = hex.AppendDecode(octets, codec.Bytes(s[:2])); err != nil {
			return "", false
		}
	}
	mac = WidenMAC(string(octets))
	return mac, s == "" && len(mac) == MAC8Bytes
}

// WidenMAC turns a six-byte address into its eight-byte form, and leaves any other alone.
func WidenMAC(mac string) string {
	if len(mac) != MACBytes {
		return mac
	}
	return mac[:3] + "\xff\xfe" + mac[3:]
}

// AppendMAC appends a hardware address of either size.
func AppendMAC(dst []byte, mac string) []byte {
	for i := range len(mac) {
		dst = append(hex.AppendEncode(dst, codec.Bytes(mac[i:i+1])), ':')
	}
	return dst[:len(dst)-1]
}
