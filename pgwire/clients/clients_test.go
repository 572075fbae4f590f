package clients

import (
	"os"
	"testing"
)

// need ends the test if something that it runs was not found.
func need(t *testing.T, found bool, what string) {
	t.Helper()
	switch {
	case found:
	case os.Getenv("TARN_REQUIRE_CLIENTS") == "1":
		t.Fatalf("%s is not installed", what)
	default:
		t.Skipf("%s is not installed", what)
	}
}
