//go:build !amd64

package chars

import "strings"

// Index is strings.Index.
func Index(s, sub string) int { return strings.Index(s, sub) }
