package builtin

import "github.com/tarn/tarn/kv/vector"

// A Kernel only makes a strict body faster. It fills out with c.Rows results, running over the slots of NULL rows too,
// or reports that it cannot vouch for them. The body then gets the batch, and it alone raises errors.
type Kernel func(c *Call, args []*vector.Vector, out *vector.Vector) (ok bool)

// Before returns a body that tries k first.
func (k Kernel) Before(body Impl) Impl {
	impl := body
	impl.Scalar = func(c *Call, args []*vector.Vector, out *vector.Vector) error {
		if !k(c, args, out) {
			return body.Scalar(c, args, out)
		}
		for _, arg := range args {
			out.AddNulls(arg)
		}
		return nil
	}
	return impl
}

// IsConstant reports whether v is known to have one value, which is not NULL, in all its rows.
func IsConstant(v *vector.Vector) bool {
	return (v.Len() == 1 || v.Const && v.Len() > 1) && !v.IsNull(0)
}
