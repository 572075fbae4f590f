package zone

import (
	"math/rand/v2"
	"testing"
)

func TestTablesAgreeWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range Names() {
		loc := Load(name)
		instants := []int64{-1, 0, 1<<32 - 1, 1 << 32}
		for _, p := range periods(loc, 1969, 2107) {
			instants = append(instants, p.start-1, p.start, r.Int64N(1<<32))
		}
		for _, instant := range instants {
			if _, want := At(loc, instant); Of(loc).OffsetAt(instant) != want {
				t.Fatalf("%s at %d: got %d, want %d", name, instant, Of(loc).OffsetAt(instant), want)
			}
		}
	}
}
