// Package sqllogictest runs scripts of SQL and expected answers against any server that speaks PostgreSQL's protocol.
// Each script gets a database of its own.
//
// # Records
//
// The format is that of SQLite's sqllogictest, in which this runner is the engine "postgresql". A blank line ends a
// record, and between records a line that starts with # is a comment.
//
//	statement ok                      the SQL on the following lines succeeds
//	statement count N                 ... and its command tag counts N rows
//	statement error [CODE [TEXT]]     it fails, with this SQLSTATE and a message that contains TEXT
//	query error [CODE [TEXT]]         the same
//	query TYPES [SORT] [LABEL]        it returns the values that follow a line of ----
//	skipif ENGINE, onlyif ENGINE      a condition on the next record
//	hash-threshold N                  rewriting stores a hash in place of more than N values
//	halt                              the script ends here
//
// TYPES has a letter for each column: I shows a number truncated to an integer and a boolean as 1 or 0, R shows three
// decimals, and T shows the text form, with @ for a control character and (empty) for none. NULL is NULL. SORT is nosort,
// rowsort or valuesort. Queries with the same LABEL must return the same values. Expected values stand one to a line, or
// one row to a line with single spaces between them, or as "N values hashing to MD5".
//
// # Concurrency
//
//	connection NAME                   later records use this session, which is opened on first use
//	disconnect                        closes the current session
//	statement waits                   the SQL blocks on a lock, and is left waiting
//	await statement ..., await query ...
//	                                  a record without SQL: the outcome of what this session left waiting
//
// A statement counts as waiting once pg_blocking_pids says so, and so no script depends on timing.
//
//	connection b
//	statement waits
//	UPDATE stock SET n = 3 WHERE id = 7
//
//	connection a
//	statement ok
//	COMMIT
//
//	connection b
//	await statement error 40001
package sqllogictest
