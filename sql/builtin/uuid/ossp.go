package uuid

import (
	"crypto/md5"
	"crypto/sha1"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tarn/tarn/sql/builtin"
)

// OSSPFuncs returns the declarations of the extension uuid-ossp.
func OSSPFuncs() []builtin.Func {
	constant := func(id string) builtin.Impl {
		return builtin.With0(func(*builtin.Call) (string, error) { return id, nil })
	}
	namespace := func(number string) builtin.Impl {
		return constant("\x6b\xa7\xb8" + number + "\x9d\xad\x11\xd1\x80\xb4\x00\xc0\x4f\xd4\x30\xc8")
	}
	v1 := func(node func() []byte) builtin.Impl {
		return builtin.With0(func(*builtin.Call) (string, error) { return newV1(node()), nil })
	}
	return []builtin.Func{
		builtin.Fn("uuid_nil() uuid", constant(string(make([]byte, 16)))),
		builtin.Fn("uuid_ns_dns() uuid", namespace("\x10")),
		builtin.Fn("uuid_ns_url() uuid", namespace("\x11")),
		builtin.Fn("uuid_ns_oid() uuid", namespace("\x12")),
		builtin.Fn("uuid_ns_x500() uuid", namespace("\x14")),
		// The process's own random node stands in for a network address, as the RFC allows.
		builtin.Fn("uuid_generate_v1() uuid", v1(sync.OnceValue(random))).Volatile(),
		builtin.Fn("uuid_generate_v1mc() uuid", v1(random)).Volatile(),
		builtin.Fn("uuid_generate_v3(namespace uuid, name text) uuid", builtin.Pure2(func(namespace, name string) string {
			sum := md5.Sum([]byte(namespace + name))
			return stamp(sum[:], 3)
		})),
		builtin.Fn("uuid_generate_v4() uuid", Random).Volatile(),
		builtin.Fn("uuid_generate_v5(namespace uuid, name text) uuid", builtin.Pure2(func(namespace, name string) string {
			sum := sha1.Sum([]byte(namespace + name))
			return stamp(sum[:16], 5)
		})),
	}
}

var lastV1Time atomic.Int64

// newV1 takes its clock sequence and its node from 8 random bytes.
func newV1(node []byte) string {
	const multicast = 1
	now := uint64(advance(&lastV1Time, time.Now().UnixNano()/100+(gregorianEpoch-unixEpoch)*10))
	id := append(binary.BigEndian.AppendUint64(nil, now<<32|now>>32&0xffff<<16|now>>48), node[:8]...)
	id[10] |= multicast
	return stamp(id, 1)
}
