package vector

// Touch has the processor fetch the ends of some strings all at once. A loop that branches on their bytes would wait for
// each alone. The result only keeps the loads from being optimized away.
//
//go:noinline
func Touch(strs []string) (sum byte) {
	for _, s := range strs {
		if s != "" {
			sum += s[0] + s[len(s)-1]
		}
	}
	return sum
}
