package types

import (
	"strings"

	"github.com/tarn/tarn/sql/pgerror"
)

// The object identifier types. Each is an oid that reads and prints as its object's name.
var (
	RegProc      = declare(objectName(24, 1008, "regproc"))
	RegProcedure = declare(objectName(2202, 2207, "regprocedure"))
	RegClass     = declare(objectName(2205, 2210, "regclass"))
	RegType      = declare(objectName(2206, 2211, "regtype"))
	RegNamespace = declare(objectName(4089, 4090, "regnamespace"))
	RegRole      = declare(objectName(4096, 4097, "regrole"))
)

// IsObjectName reports whether t is one of the reg* types.
func (t *Type) IsObjectName() bool { return t.OID < firstUserOID && strings.HasPrefix(t.Name, "reg") }

func objectName(oid, arrayOID OID, name string) *Type {
	t := *Oid
	t.OID, t.ArrayOID, t.Name, t.SQLName, t.Preferred = oid, arrayOID, name, name, false
	t.Parse = func(env *Env, s string) (Datum, error) {
		switch {
		case s == "-":
			return Datum{}, nil
		case s != "" && strings.Trim(s, "0123456789") == "":
			return Oid.Parse(env, s)
		case env.Names == nil:
			return Datum{}, pgerror.Unsupported("reading a %s outside a session", name)
		}
		object, err := env.Names.ObjectOID(oid, s)
		return Datum{Int: int64(object)}, err
	}
	t.Format = func(env *Env, dst []byte, d Datum) []byte {
		if d.Int == 0 {
			return append(dst, '-')
		}
		if env.Names != nil {
			if name, ok := env.Names.ObjectName(oid, OID(d.Int)); ok {
				return append(dst, name...)
			}
		}
		return Oid.Format(env, dst, d)
	}
	return &t
}
