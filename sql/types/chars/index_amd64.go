package chars

import (
	"math/bits"
	"strings"
)

const (
	minPlaces, maxPlaces = 16, 64
	// longBytes is where the standard library takes over, since it has no quadratic worst case.
	longBytes = 512
)

// Index is strings.Index, and several times as fast on text the size of a URL or a comment.
func Index(s, sub string) int {
	gap := len(sub) - 1
	count := len(s) - gap // Of the places where sub could start.
	if gap < 1 || count < minPlaces || len(s) > longBytes {
		return strings.Index(s, sub)
	}
	for next := 0; next < count; next += maxPlaces {
		from := min(next, count-minPlaces)
		for places := pairs(s[from:], min(count-from, maxPlaces), gap, sub[0], sub[gap]); places != 0; places &= places - 1 {
			if at := from + bits.TrailingZeros64(places); s[at:at+len(sub)] == sub {
				return at
			}
		}
	}
	return -1
}

// pairs sets bit i, of the first count, if s[i] is first and s[i+gap] is last. count lies from minPlaces to maxPlaces, and
// s has at least count+gap bytes.
//
//go:noescape
func pairs(s string, count, gap int, first, last byte) uint64
