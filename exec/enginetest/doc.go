// Package enginetest holds the randomized tests of the whole engine, which reach it through SQL: one session against a
// model, and many sessions against invariants. Package kv/random says how to run them for longer.
package enginetest
