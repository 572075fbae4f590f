package vector

// MarkChanges sets the flag of each row whose value differs from that of the row before.
func (v *Vector) MarkChanges(changed []bool) {
	if _, scaled := v.Scaled(); (v.Kind == Int || scaled) && !v.HasNulls() {
		for i := 1; i < len(changed); i++ {
			changed[i] = changed[i] || v.Ints[i] != v.Ints[i-1]
		}
		return
	}
	for i := 1; i < len(changed); i++ {
		changed[i] = changed[i] || !v.Same(i, i-1)
	}
}

// Same reports whether two rows are equal, or both NULL.
func (v *Vector) Same(i, j int) bool {
	switch {
	case v.IsNull(i) || v.IsNull(j):
		return v.IsNull(i) == v.IsNull(j)
	case v.Kind == Float:
		return CompareFloats(v.Floats[i], v.Floats[j]) == 0
	case v.Kind == Bytes && !v.coded:
		return v.strs[i] == v.strs[j]
	}
	return Compare(v.Kind, v.Get(i), v.Get(j)) == 0
}
