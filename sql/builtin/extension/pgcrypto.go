package extension

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/uuid"
	"github.com/tarn/tarn/sql/pgerror"
)

var unbuiltCrypto = strings.Fields(`crypt gen_salt encrypt decrypt encrypt_iv decrypt_iv armor dearmor pgp_armor_headers pgp_key_id
	pgp_sym_encrypt pgp_sym_encrypt_bytea pgp_sym_decrypt pgp_sym_decrypt_bytea
	pgp_pub_encrypt pgp_pub_encrypt_bytea pgp_pub_decrypt pgp_pub_decrypt_bytea`)

func cryptoFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("digest(text, text) bytea", builtin.Try2(digest)),
		builtin.Fn("digest(bytea, text) bytea", builtin.Try2(digest)),
		builtin.Fn("hmac(text, text, text) bytea", builtin.Try3(keyedDigest)),
		builtin.Fn("hmac(bytea, bytea, text) bytea", builtin.Try3(keyedDigest)),
		builtin.Fn("gen_random_bytes(int4) bytea", builtin.Try1(randomBytes)).Volatile(),
		builtin.Fn("gen_random_uuid() uuid", uuid.Random).Volatile(),
	}
}

var algorithms = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha3-224": func() hash.Hash { return sha3.New224() }, "sha3-256": func() hash.Hash { return sha3.New256() },
	"sha3-384": func() hash.Hash { return sha3.New384() }, "sha3-512": func() hash.Hash { return sha3.New512() },
}

func algorithm(name string) (func() hash.Hash, error) {
	if newHash := algorithms[strings.Replace(strings.ToLower(name), "sha-", "sha", 1)]; newHash != nil {
		return newHash, nil
	}
	return nil, pgerror.New(pgerror.InvalidParameterValue, `Cannot use "%s": No such hash algorithm`, name)
}

func sum(h hash.Hash, data string) string {
	h.Write(codec.Bytes(data))
	return codec.String(h.Sum(nil))
}

func digest(data, name string) (string, error) {
	newHash, err := algorithm(name)
	if err != nil {
		return "", err
	}
	return sum(newHash(), data), nil
}

func keyedDigest(data, key, name string) (string, error) {
	newHash, err := algorithm(name)
	if err != nil {
		return "", err
	}
	return sum(hmac.New(newHash, codec.Bytes(key)), data), nil
}

func randomBytes(n int64) (string, error) {
	const most = 1024
	if n < 1 || n > most {
		return "", pgerror.New(pgerror.ExternalRoutineInvocationException, "Length not in range")
	}
	bytes := make([]byte, n)
	rand.Read(bytes)
	return codec.String(bytes), nil
}
