package settings

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
)

// The PostgreSQL release that the server reports, and the locale that it always has.
const (
	ServerVersion = "15.0"
	Locale        = "C.UTF-8"

	serverVersionNumber = 150000
	unlimited           = math.MaxInt32
)

type declarations struct {
	list   []*parameter // By name.
	byName map[string]*parameter
	values Values // The initial ones.
}

var declared = sync.OnceValue(func() *declarations {
	d := &declarations{
		list:   slices.Concat(formats(), transactions(), connection(), facts(), unbuilt(), hints(), plannerHints()),
		byName: map[string]*parameter{},
	}
	slices.SortFunc(d.list, func(a, b *parameter) int { return strings.Compare(strings.ToLower(a.name), strings.ToLower(b.name)) })
	for _, p := range d.list {
		d.byName[strings.ToLower(p.name)] = p
		if p.apply != nil {
			p.apply(&d.values, p.initial)
		}
	}
	return d
})

// formats say how names and values are read and printed.
func formats() []*parameter {
	return []*parameter{
		text("search_path", `"$user", public`, "Schemas in which unqualified names are looked for.").
			is(reported | meaning | list | quoted).parsedBy(parseNames).
			sets(func(v *Values, value string) { v.SearchPath, _ = quote.SplitNames(value, ',') }),
		text("TimeZone", "UTC", "Zone in which timestamps are read and printed.").is(reported | meaning).parsedBy(parseTimeZone).
			sets(func(v *Values, value string) { v.Env.TimeZone, _ = datetime.ResolveTimeZone(value) }),
		text("DateStyle", "ISO, MDY", "Output style of dates, and the order of their fields.").
			is(reported | meaning | list).parsedBy(parseDateStyle).
			sets(func(v *Values, value string) { v.Env.DateStyle, v.Env.DateOrder, _ = strings.Cut(value, ", ") }),
		enum("IntervalStyle", []string{"postgres", "postgres_verbose", "sql_standard", "iso_8601"}, "Output style of intervals.").
			is(reported | meaning).sets(func(v *Values, value string) { v.Env.IntervalStyle = value }),
		integer("extra_float_digits", 1, -15, 3, "Digits added to printed floats; above zero, the shortest exact form.").
			is(meaning).sets(func(v *Values, value string) { v.Env.ExtraFloatDigits = int(atoi(value)) }),
		enum("bytea_output", []string{"escape", "hex"}, "Output style of bytea.").initially("hex").
			is(meaning).sets(func(v *Values, value string) { v.Env.ByteaEscape = value == "escape" }),
	}
}

func transactions() []*parameter {
	isolation := func(name, description string) *parameter {
		return enum(name, []string{"serializable", "repeatable read", "read committed", "read uncommitted"}, description).
			initially("repeatable read")
	}
	return []*parameter{
		isolation("default_transaction_isolation", "Isolation level of new transactions.").
			sets(func(v *Values, value string) { v.DefaultIsolation = value }),
		isolation("transaction_isolation", "Isolation level of this transaction.").
			sets(func(v *Values, value string) { v.Isolation = value }).readBy(func(v *Values) string { return v.Isolation }),
		boolean("default_transaction_read_only", "off", "Whether new transactions refuse to write.").is(reported).
			sets(func(v *Values, value string) { v.DefaultReadOnly = value == "on" }),
		boolean("transaction_read_only", "off", "Whether this transaction refuses to write.").
			sets(func(v *Values, value string) { v.ReadOnly = value == "on" }).readBy(func(v *Values) string { return onOff(v.ReadOnly) }),
		boolean("default_transaction_deferrable", "off", "Whether new transactions are deferrable.").
			sets(func(v *Values, value string) { v.DefaultDeferrable = value == "on" }),
		boolean("transaction_deferrable", "off", "Whether this transaction is deferrable.").
			sets(func(v *Values, value string) { v.Deferrable = value == "on" }).readBy(func(v *Values) string { return onOff(v.Deferrable) }),
		timeout("statement_timeout", "Longest that a statement may run; 0 for no limit.").
			sets(func(v *Values, value string) { v.StatementTimeout = duration(value) }),
		timeout("lock_timeout", "Longest wait for a lock; 0 for no limit.").
			sets(func(v *Values, value string) { v.LockTimeout = duration(value) }),
		timeout("idle_in_transaction_session_timeout", "Longest pause within a transaction; 0 for no limit.").
			sets(func(v *Values, value string) { v.IdleInTransactionTimeout = duration(value) }),
		timeout("transaction_timeout", "Longest that a transaction may last; 0 for no limit.").
			sets(func(v *Values, value string) { v.TransactionTimeout = duration(value) }),
		timeout("idle_session_timeout", "Longest pause between transactions; 0 for no limit.").
			sets(func(v *Values, value string) { v.IdleSessionTimeout = duration(value) }),
		integer("temp_file_limit", -1, -1, unlimited, "Most that a statement may spill to disk; -1 for no limit.").in(kilobytes).
			sets(func(v *Values, value string) { v.TempFileBytes = atoi(value) << 10 }),
		integer("deadlock_timeout", 1000, 1, unlimited, "Wait for a lock before looking for a deadlock.").in(milliseconds).
			sets(func(v *Values, value string) { v.DeadlockTimeout = duration(value) }),
	}
}

func timeout(name, description string) *parameter {
	return integer(name, 0, 0, unlimited, description).in(milliseconds)
}

func connection() []*parameter {
	return []*parameter{
		text("application_name", "", "Name by which the client goes.").is(reported).parsedBy(parseApplicationName).
			sets(func(v *Values, value string) { v.ApplicationName = value }),
		text("client_encoding", "UTF8", "Character encoding of the client.").is(reported).parsedBy(parseEncoding),
		enum("client_min_messages", severities, "Least severe kind of message that the client is sent.").initially("notice").
			sets(func(v *Values, value string) { v.leastSeverity = slices.Index(severities, value) }),
		text("role", "none", "Role that the session acts as.").is(identity).parsedBy(parseRole),
		text("session_authorization", "", "User of the session.").is(reported | identity).parsedBy(parseRole),
	}
}

// facts describe the server.
func facts() []*parameter {
	constant := func(name string, n int, description string) *parameter { return integer(name, n, n, n, description) }
	all := []*parameter{
		text("server_version", ServerVersion, "PostgreSQL release that the server follows.").is(reported),
		constant("server_version_num", serverVersionNumber, "That release as a number."),
		text("server_encoding", "UTF8", "Character encoding of stored text.").is(reported),
		text("lc_collate", Locale, "Locale by which text is ordered."),
		text("lc_ctype", Locale, "Locale by which characters are classified."),
		boolean("integer_datetimes", "on", "Whether times are held as integers.").is(reported),
		boolean("is_superuser", "on", "Whether the user may do anything.").is(reported | identity),
		boolean("in_hot_standby", "off", "Whether the server is a replica.").is(reported),
		boolean("fsync", "on", "Whether commits are synced to disk."),
		constant("block_size", 8192, "Bytes in the unit that relpages counts."),
		constant("max_function_args", 100, "Most arguments of a function."),
		constant("max_identifier_length", types.MaxNameBytes, "Most bytes in a name."),
		constant("max_index_keys", 32, "Most columns in an index."),
		constant("max_prepared_transactions", 0, "Most transactions prepared for two-phase commit."),
	}
	for _, p := range all {
		p.is(fixed)
	}
	return all
}

// unbuilt are the parameters that can be set, but only to what the server does anyway.
func unbuilt() []*parameter {
	return []*parameter{
		boolean("standard_conforming_strings", "on", "Whether a backslash in '...' is an ordinary character.").is(reported).only("on"),
		enum("backslash_quote", []string{"safe_encoding", "on", "off"}, `Whether \' is allowed in E'...'.`).only("safe_encoding", "on"),
		boolean("array_nulls", "on", "Whether NULL in array input is a null element.").only("on"),
		boolean("transform_null_equals", "off", "Whether = NULL means IS NULL.").only("off"),
		boolean("quote_all_identifiers", "off", "Whether generated SQL quotes every name.").only("off"),
		boolean("exit_on_error", "off", "Whether an error ends the session.").only("off"),
		boolean("default_with_oids", "off", "Whether new tables have an oid column.").only("off"),
		boolean("allow_system_table_mods", "off", "Whether system tables can be altered.").only("off"),
		enum("session_replication_role", []string{"origin", "replica", "local"}, "Which triggers fire.").only("origin", "local"),
		text("default_table_access_method", "heap", "Access method of new tables.").only("heap"),
		text("default_tablespace", "", "Tablespace of new tables.").only("", "pg_default"),
		text("timezone_abbreviations", "Default", "Set of time zone abbreviations.").only("Default"),
		text("lc_messages", Locale, "Locale of messages.").parsedBy(parseLocale),
		text("lc_monetary", Locale, "Locale of amounts of money.").parsedBy(parseLocale),
		text("lc_numeric", Locale, "Locale of formatted numbers.").parsedBy(parseLocale),
		text("lc_time", Locale, "Locale of formatted dates.").parsedBy(parseLocale),
	}
}

const hint = "Accepted for compatibility; has no effect."

// hints change no answer: they tune what works differently here, or what does not exist.
func hints() []*parameter {
	return []*parameter{
		integer("work_mem", 4096, 64, unlimited, hint).in(kilobytes),
		integer("maintenance_work_mem", 65536, 64, unlimited, hint).in(kilobytes),
		integer("max_stack_depth", 2048, 100, unlimited, hint).in(kilobytes),
		integer("temp_buffers", 1024, 100, unlimited/2, hint).in(blocks),
		fraction("hash_mem_multiplier", 2, 1, 1000, hint),
		integer("effective_io_concurrency", 1, 0, 1000, hint),
		integer("maintenance_io_concurrency", 10, 0, 1000, hint),
		enum("synchronous_commit", []string{"local", "remote_write", "remote_apply", "on", "off"}, hint).initially("on"),
		boolean("synchronize_seqscans", "on", hint),
		boolean("row_security", "on", hint),
		boolean("check_function_bodies", "on", hint),
		boolean("escape_string_warning", "on", hint),
		boolean("track_io_timing", "off", hint),
		enum("xmloption", []string{"content", "document"}, hint),
		enum("xmlbinary", []string{"base64", "hex"}, hint),
		enum("default_toast_compression", []string{"pglz", "lz4"}, hint),
		enum("password_encryption", []string{"scram-sha-256", "md5"}, hint),
		text("default_text_search_config", "pg_catalog.simple", hint),
		text("temp_tablespaces", "", hint).is(list | quoted).parsedBy(parseNames),
		enum("log_statement", []string{"none", "ddl", "mod", "all"}, hint),
		integer("log_min_duration_statement", -1, -1, unlimited, hint).in(milliseconds),
		timeout("client_connection_check_interval", hint),
		integer("tcp_keepalives_idle", 0, 0, unlimited, hint).in(seconds),
		integer("tcp_keepalives_interval", 0, 0, unlimited, hint).in(seconds),
		integer("tcp_keepalives_count", 0, 0, unlimited, hint),
		timeout("tcp_user_timeout", hint),
	}
}

func plannerHints() []*parameter {
	all := []*parameter{
		enum("plan_cache_mode", []string{"auto", "force_generic_plan", "force_custom_plan"}, hint),
		enum("constraint_exclusion", []string{"partition", "on", "off"}, hint),
		enum("force_parallel_mode", []string{"off", "on", "regress"}, hint),
		enum("debug_parallel_query", []string{"off", "on", "regress"}, hint),
		boolean("enable_partitionwise_aggregate", "off", hint),
		boolean("enable_partitionwise_join", "off", hint),
		boolean("parallel_leader_participation", "on", hint),
		boolean("geqo", "on", hint),
		boolean("jit", "off", hint),
		integer("geqo_threshold", 12, 2, unlimited, hint),
		integer("from_collapse_limit", 8, 1, unlimited, hint),
		integer("join_collapse_limit", 8, 1, unlimited, hint),
		integer("default_statistics_target", 100, 1, 10000, hint),
		integer("effective_cache_size", 524288, 1, unlimited, hint).in(blocks),
		integer("min_parallel_table_scan_size", 1024, 0, unlimited/3, hint).in(blocks),
		integer("min_parallel_index_scan_size", 64, 0, unlimited/3, hint).in(blocks),
		integer("max_parallel_workers", 8, 0, 1024, hint),
		integer("max_parallel_workers_per_gather", 2, 0, 1024, hint),
		integer("max_parallel_maintenance_workers", 2, 0, 1024, hint),
		fraction("cursor_tuple_fraction", 0.1, 0, 1, hint),
		fraction("recursive_worktable_factor", 10, 0.001, 1e6, hint),
	}
	for step := range strings.FieldsSeq(`async_append bitmapscan distinct_reordering gathermerge group_by_reordering hashagg
		hashjoin incremental_sort indexonlyscan indexscan material memoize mergejoin nestloop parallel_append parallel_hash
		partition_pruning presorted_aggregate self_join_elimination seqscan sort tidscan`) {
		all = append(all, boolean("enable_"+step, "on", hint))
	}
	for step, cost := range map[string]float64{
		"seq_page": 1, "random_page": 4, "cpu_tuple": 0.01, "cpu_index_tuple": 0.005, "cpu_operator": 0.0025,
		"parallel_setup": 1000, "parallel_tuple": 0.1,
	} {
		all = append(all, fraction(step+"_cost", cost, 0, math.MaxFloat64, hint))
	}
	for step, cost := range map[string]float64{"jit": 1e5, "jit_inline": 5e5, "jit_optimize": 5e5} {
		all = append(all, fraction(step+"_above_cost", cost, -1, math.MaxFloat64, hint))
	}
	return all
}
