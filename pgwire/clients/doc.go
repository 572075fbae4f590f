// Package clients holds tests that drive real PostgreSQL clients against a server in the test's process.
//
// A test whose client is not installed is skipped, unless TARN_REQUIRE_CLIENTS=1 makes that a failure, as .ci/run does.
package clients
