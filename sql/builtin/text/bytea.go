package text

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"math/bits"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

func byteaFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("get_byte(bytea, int4) int4", builtin.Try2(getByte)),
		builtin.Fn("set_byte(bytea, int4, int4) bytea", builtin.Try3(setByte)),
		builtin.Fn("get_bit(bytea, int8) int4", builtin.Try2(getBit)),
		builtin.Fn("set_bit(bytea, int8, int4) bytea", builtin.Try3(setBit)),
		builtin.Fn("bit_count(bytea) int8", builtin.Pure1(countBits)),
		builtin.Fn("reverse(bytea) bytea", builtin.Pure1(reverseBytes)),
		builtin.Fn("ltrim(bytea, bytea) bytea", builtin.Pure2(trimLeftBytes)),
		builtin.Fn("rtrim(bytea, bytea) bytea", builtin.Pure2(trimRightBytes)),
		builtin.Fn("btrim(bytea, bytea) bytea", builtin.Pure2(func(s, set string) string {
			return trimRightBytes(trimLeftBytes(s, set), set)
		})),
		builtin.Fn("md5(text) text", rewrite(md5Hex)),
		builtin.Fn("md5(bytea) text", rewrite(md5Hex)),
		builtin.Fn("sha224(bytea) bytea", digest(sha256.New224)),
		builtin.Fn("sha256(bytea) bytea", digest(sha256.New)),
		builtin.Fn("sha384(bytea) bytea", digest(sha512.New384)),
		builtin.Fn("sha512(bytea) bytea", digest(sha512.New)),
		builtin.Fn("crc32(bytea) int8", checksum(crc32.IEEE)),
		builtin.Fn("crc32c(bytea) int8", checksum(crc32.Castagnoli)),
	}
}

func checkIndex(i int64, length int) error {
	if i < 0 || i >= int64(length) {
		return pgerror.New(pgerror.ArraySubscriptError, "index %d out of valid range, 0..%d", i, length-1)
	}
	return nil
}

func getByte(s string, i int64) (int64, error) {
	if err := checkIndex(i, len(s)); err != nil {
		return 0, err
	}
	return int64(s[i]), nil
}

func setByte(s string, i, value int64) (string, error) {
	if err := checkIndex(i, len(s)); err != nil {
		return "", err
	}
	out := []byte(s)
	out[i] = byte(value)
	return codec.String(out), nil
}

// getBit numbers the bits of each byte from the least significant.
func getBit(s string, i int64) (int64, error) {
	if err := checkIndex(i, 8*len(s)); err != nil {
		return 0, err
	}
	return int64(s[i/8] >> (i % 8) & 1), nil
}

func setBit(s string, i, bit int64) (string, error) {
	if err := checkIndex(i, 8*len(s)); err != nil {
		return "", err
	}
	if bit != 0 && bit != 1 {
		return "", pgerror.New(pgerror.InvalidParameterValue, "new bit must be 0 or 1")
	}
	return setByte(s, i/8, int64(s[i/8])&^(1<<(i%8))|bit<<(i%8))
}

func countBits(s string) (n int64) {
	for _, b := range []byte(s) {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

func reverseBytes(s string) string {
	out := []byte(s)
	slices.Reverse(out)
	return codec.String(out)
}

func trimLeftBytes(s, set string) string {
	for s != "" && strings.IndexByte(set, s[0]) >= 0 {
		s = s[1:]
	}
	return s
}

func trimRightBytes(s, set string) string {
	for s != "" && strings.IndexByte(set, s[len(s)-1]) >= 0 {
		s = s[:len(s)-1]
	}
	return s
}

func md5Hex(dst []byte, s string) []byte {
	sum := md5.Sum(codec.Bytes(s))
	return hex.AppendEncode(dst, sum[:])
}

func digest(newHash func() hash.Hash) builtin.Impl {
	return builtin.Pure1(func(s string) string {
		h := newHash()
		h.Write(codec.Bytes(s))
		return codec.String(h.Sum(nil))
	})
}

func checksum(polynomial uint32) builtin.Impl {
	table := crc32.MakeTable(polynomial)
	return builtin.Pure1(func(s string) int64 { return int64(crc32.Checksum(codec.Bytes(s), table)) })
}
