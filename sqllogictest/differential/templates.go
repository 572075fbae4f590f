package differential

// A template is SQL with holes. $int4, $text and so on take an expression of that type; $T takes one of the template's
// own type, and $A one of any type, the same throughout the template; $1 repeats what filled the first hole.
//
// The tables are keyed by the type of the result. Those under "T" serve every type.
type templates map[string][]string

// scalars never fail on the values of sqlType.values, nor on what a few layers of these templates make of them.
var scalars = templates{
	"T": {
		"CASE WHEN $bool THEN $T ELSE $T END", "CASE WHEN $bool THEN $T WHEN $bool THEN $T END",
		"CASE $A WHEN $A THEN $T WHEN $A THEN $T ELSE $T END", "coalesce($T, $T)", "nullif($T, $T)",
	},
	"bool": {
		"$A = $A", "$A <> $A", "$A < $A", "$A <= $A", "$A > $A", "$A >= $A", "$A IS NULL", "$A IS NOT NULL",
		"$A IS DISTINCT FROM $A", "$A IS NOT DISTINCT FROM $A", "$A BETWEEN $A AND $A", "$A NOT BETWEEN SYMMETRIC $A AND $A",
		"$A IN ($A, $A, $A)", "$A NOT IN ($A, $A)", "($int4, $A) < ($int4, $A)", "($A, $text) = ($A, $text)", "($A, $int4) IS NULL",
		"$bool AND $bool", "$bool OR $bool", "NOT $bool", "$bool IS TRUE", "$bool IS NOT FALSE", "$bool IS UNKNOWN",
		"$int4 = $int8", "$int2 < $int4", "$int4 = $numeric", "$numeric >= $int8", "$int4 < $float8", "$float4 = $float8",
		"$date < $timestamp", "$bpchar = $text", "$text LIKE 'a%'", "$text NOT LIKE $text || '%'", "$text ILIKE '%B_'",
		"$text ~ '^[a-c]+'", "$text SIMILAR TO '(a|b)%'", "starts_with($text, $text)", "$int4 = ANY ($ints)", "$int4 > ALL ($ints)",
		"$ints @> $ints", "$ints && $ints", "$jsonb @> $jsonb", "$jsonb ? $text", "$inet <<= $inet", "$range @> coalesce($int4, 0)",
		"$range && $range", "isempty($range)", "($date, $date) OVERLAPS ($date, $date)",
	},
	"int2": {"-$int2", "abs($int2)", "$int2 + $int2", "$int2 % 3::int2"},
	"int4": {
		"$int4 + $int4", "$int4 - $int4", "$int4 + $int2", "$int4 % 100 * 7", "$int4 / nullif($int4, 0)", "$int4 % 3", "$int4 / 2",
		"CASE WHEN $int4 <> 0 THEN 100 / $1 END", "-$int4", "abs($int4)", "$int4 & $int4", "$int4 # $int4", "$int4 >> 1",
		"gcd($int4, $int4)", "$bool::int4", "($int8 % 1000)::int4", "length($text)", "octet_length($text)", "length($bpchar)",
		"length($bytea)", "position($text IN $text)", "$date - $date", "cardinality($ints)", "($ints)[$int4]", "lower($range)",
		"masklen($inet)", "num_nulls($A, $text)",
	},
	"int8": {"$int8 + $int4", "$int8 - $int8", "$int8 % 1000 * $int4", "$int8 / nullif($int4, 0)", "$int8 % 7", "$int4::int8", "abs($int8)"},
	"numeric": {
		"$numeric + $numeric", "$numeric - $int4", "$numeric * $numeric", "$int8 * 0.5", "$numeric / nullif($numeric, 0)", "$int4 / 3.0",
		"$numeric % 2.5", "-$numeric", "abs($numeric)", "round($numeric)", "round($numeric, $int4 % 4)", "trunc($numeric, 1)",
		"ceil($numeric)", "floor($numeric)", "sign($numeric)", "sqrt(abs($numeric))", "$int8::numeric", "$int4::numeric(14, 3)",
		"extract(year FROM $date)", "extract(dow FROM $date)", "extract(week FROM $timestamp)", "extract(second FROM $time)",
		"extract(hour FROM $timestamptz)", "extract(epoch FROM $timestamptz)", "extract(epoch FROM $interval)",
	},
	"float4": {"$float4 + $float4", "$float4 * 0.5::float4", "-$float4", "$int4::float4"},
	"float8": {
		"$float8 + $float8", "$float8 - $numeric", "$float8 * $int4", "$float4 * $float8", "$float8 / 3", "abs($float8)", "round($float8)",
		"floor($float8)", "sqrt(abs($float8))", "$int8::float8", "$numeric::float8", "date_part('doy', $timestamp)",
	},
	"text": {
		"$text || $text", "$text || $int4", "$A::text", "concat($A, $text)", "concat_ws('-', $text, $A)", "format('%s/%L', $A, $text)",
		"upper($text)", "lower($text)", "initcap($text)", "reverse($text)", "md5($text)", "trim($text)", "ltrim($text, $text)",
		"left($text, $int4)", "right($text, $int4 % 1000)", "substr($text, $int4)", "substring($text FROM $int4 % 4 FOR 2)",
		"replace($text, $text, 'x')", "translate($text, 'ab', 'c')", "lpad($text, $int4 % 8, '*')", "repeat($text, $int4 % 3)",
		"split_part($text, ',', 2)", "regexp_replace($text, '[ab]', '<\\&>', 'g')", "substring($text FROM '[a-z]+')", "$text::varchar(2)",
		"quote_nullable($text)", "to_hex($int4)", "encode($bytea, 'hex')", "to_char($timestamp, 'YYYY-MM-DD Dy HH12:MI AM')",
		"to_char($numeric, 'FM999,990.00')", "array_to_string($ints, ',', '?')", "$jsonb ->> $text", "jsonb_typeof($jsonb)",
		"host($inet)", "ROW($A, $text)::text",
	},
	"bpchar": {"$text::char(3)"},
	"bytea":  {"$bytea || $bytea", "substr($bytea, 2)", "convert_to($text, 'UTF8')"},
	"date":   {"$date + $int4 % 1000", "$date - 1", "$timestamp::date", "$timestamptz::date"},
	"time":   {"$time + $interval", "$timestamp::time"},
	"timestamp": {
		"$timestamp + $interval", "$date - $interval", "$date + $time", "$date::timestamp", "date_trunc('month', $timestamp)",
		"date_trunc('week', $timestamp)", "date_bin('15 minutes', $timestamp, '2001-01-01')", "$timestamptz AT TIME ZONE 'Europe/Warsaw'",
	},
	"timestamptz": {"$timestamptz + $interval", "$timestamp::timestamptz", "date_trunc('day', $timestamptz)", "$timestamp AT TIME ZONE 'America/New_York'"},
	"interval": {
		"$interval + $interval", "-$interval", "$interval * ($int4 % 5)", "$interval / 4", "$timestamp - $timestamp", "$time - $time",
		"age($timestamp, $timestamp)", "justify_hours($interval)", "make_interval(days => $int4 % 100)",
	},
	"uuid": {"md5($text)::uuid"},
	"inet": {"set_masklen($inet, 16)", "broadcast($inet)"},
	"jsonb": {
		"$jsonb -> $text", "$jsonb -> $int4", "$jsonb #> '{a,b}'", "$jsonb || $jsonb", "to_jsonb($text)", "to_jsonb($ints)",
		"jsonb_build_object('a', $int4, 'b', $date)", "jsonb_build_array($bool, $jsonb)", "jsonb_strip_nulls($jsonb)",
		"jsonb_path_query_array($jsonb, '$.**.a')",
	},
	"ints":  {"ARRAY[$int4, $int4]", "$ints || $int4", "$ints || $ints", "($ints)[2:]", "array_remove($ints, $int4)", "array_positions($ints, $int4)"},
	"range": {"$range * $range", "range_merge($range, $range)", "int4range($int4 % 5, 5, '[]')"},
}

// fallibleScalars fail on some values, each in one place only.
var fallibleScalars = templates{
	"T":           {"CAST($text AS $TYPE)"},
	"bool":        {"$text ~ $text", "$text LIKE $text", "$jsonb::bool"},
	"int2":        {"$int2 * $int2", "$int4::int2", "$int2 / $int2"},
	"int4":        {"$int4 * $int4", "$int4 / $int4", "$int4 % $int4", "$int8::int4", "$numeric::int4", "$float8::int4", "jsonb_array_length($jsonb)"},
	"int8":        {"$int8 * $int8", "$int8 / $int8", "$numeric::int8", "lcm($int8, $int8)"},
	"numeric":     {"$numeric / $numeric", "$numeric % $numeric", "$numeric::numeric(5, 2)", "$float8::numeric", "ln($numeric)", "$numeric ^ ($int4 % 4)"},
	"float4":      {"$float4 * $float4", "$float8::float4"},
	"float8":      {"$float8 / $float8", "$float8 * $float8", "sqrt($float8)"},
	"text":        {"substr($text, $int4, $int4)", "split_part($text, $text, $int4)"},
	"bytea":       {"decode($text, 'hex')"},
	"date":        {"$date + $int4", "make_date($int4, $int4, $int4)"},
	"timestamptz": {"to_timestamp($float8)"},
	"interval":    {"$interval * $float8", "$interval / $int4"},
	"jsonb":       {"$jsonb - $text", "jsonb_set($jsonb, '{a}', $jsonb)"},
	"range":       {"int4range($int4, $int4)", "$range + $range", "$range - $range"},
}

// aggregates do not depend on the order of their input, and also serve as window functions. Floats are made whole
// first, which makes their sums exact.
var aggregates = templates{
	"bool":     {"bool_and($bool)", "bool_or($bool)"},
	"int4":     {"bit_or($int4)", "bit_xor($int4)"},
	"int8":     {"count(*)", "count($A)", "sum($int4)", "sum($int2)", "regr_count($float8, $float8)"},
	"numeric":  {"sum($numeric)", "sum($int8)", "avg($int4)", "avg($int8)", "avg($numeric)", "var_pop($int4)", "stddev_samp($numeric)"},
	"float8":   {"sum(CASE WHEN abs($float8) < 1e6 THEN round($1) END)", "avg($int4::float8)"},
	"interval": {"sum($interval)", "avg($interval)"},
}

// sortingAggregates sort their input or remove its duplicates, which window functions cannot.
var sortingAggregates = templates{
	"T":       {"percentile_disc(0.5) WITHIN GROUP (ORDER BY $T)"},
	"int8":    {"count(DISTINCT $A)", "sum(DISTINCT $int4)", "rank(2) WITHIN GROUP (ORDER BY $int4)", "dense_rank('a') WITHIN GROUP (ORDER BY $text DESC)"},
	"numeric": {"avg(DISTINCT $int4)", "sum(DISTINCT $numeric)"},
	"float8":  {"percentile_cont(0.25) WITHIN GROUP (ORDER BY $int4)", "cume_dist(1) WITHIN GROUP (ORDER BY $int4)"},
	"text":    {"string_agg(left($text, 3), ',' ORDER BY $1)", "string_agg(DISTINCT $text, '' ORDER BY $1 DESC)"},
	"jsonb":   {"jsonb_agg($int4 ORDER BY $1)"},
	"ints":    {"array_agg(DISTINCT $int4 % 5 ORDER BY $1 % 5 NULLS FIRST)"},
}

// rankings give peers the same value, so any ORDER BY determines them.
var rankings = templates{
	"int8":   {"rank()", "dense_rank()"},
	"float8": {"percent_rank()", "cume_dist()"},
}

// positionals are determined only by an ORDER BY that has no ties.
var positionals = templates{
	"T":    {"lag($T)", "lead($T, 2)", "lag($T, $int4 % 3, $T)", "first_value($T)", "last_value($T)", "nth_value($T, 2)"},
	"int4": {"ntile(3)"},
	"int8": {"row_number()"},
}

func (ts templates) of(t *sqlType) []string {
	return append(append([]string{}, ts[t.name]...), ts["T"]...)
}
