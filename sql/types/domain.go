package types

// NewDomain returns a type with the values and forms of base, which may be a domain itself, fitted to typmod.
// It knows nothing of the domain's constraints.
func NewDomain(oid, arrayOID OID, name string, base *Type, typmod int32) *Type {
	t := *base
	t.OID, t.ArrayOID, t.Name, t.SQLName = oid, arrayOID, name, name
	t.Base, t.Preferred, t.Modifier = base.Underlying(), false, nil
	if typmod >= 0 {
		t.Parse, t.Receive = base.fitting(base.Parse, typmod), base.fitting(base.Receive, typmod)
	}
	return withArray(&t)
}

// fitting returns an input function that also applies typmod.
func (t *Type) fitting(read func(*Env, string) (Datum, error), typmod int32) func(*Env, string) (Datum, error) {
	return func(env *Env, s string) (Datum, error) {
		d, err := read(env, s)
		if err != nil {
			return Datum{}, err
		}
		return t.ApplyTypmod(d, typmod)
	}
}
