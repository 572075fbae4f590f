package differential

import (
	"fmt"
	"slices"
	"strings"
)

// A sqlType is a type that generated expressions can have.
type sqlType struct {
	name     string   // As templates refer to it, and, unless declared is set, as SQL does.
	declared []string // How a column may declare it. Casts use the first.
	weight   int      // How often it is chosen.
	values   []string // Few, so that they meet in joins and groups, and small enough for every infallible template.
	edges    []string // Values on which operations may fail.
	bare     bool     // A literal needs neither quotes nor a cast.
	noMinMax bool

	// canonical is set where equal values can look different, as 1.0 and 1.00 do. It maps them all to one of them, and is
	// applied wherever a server is free to choose.
	canonical string
}

func split(values string) []string { return strings.Split(values, "|") }

var sqlTypes = []*sqlType{
	{name: "bool", weight: 3, values: split("true|false"), bare: true, noMinMax: true},
	{name: "int2", weight: 1, values: split("0|1|2|3|-1|7|100"), edges: split("32767|-32768")},
	{name: "int4", weight: 12, values: split("0|1|1|2|2|3|4|5|7|10|-1|-3|42|1000"), edges: split("2147483647|-2147483648|46341"), bare: true},
	{name: "int8", weight: 3, values: split("0|1|2|3|5|-1|42|4294967298|-5000000000"), edges: split("9223372036854775807|-9223372036854775808")},
	{
		name: "numeric", declared: split("numeric|numeric(12, 2)|numeric(30, 8)"), weight: 5, canonical: "trim_scale(%s)",
		values: split("0|0.00|1|1.0|1.00|2|2.5|-2.5|3|0.125|-0.001|42.42|99999.995|123456789.123456789|NaN"),
		edges:  split("Infinity|-Infinity|1e40|-1e-30|9223372036854775807.5|99999999999999999999999999999999999999"),
	},
	{
		name: "float4", weight: 1, canonical: "(%s + 0::float4)",
		values: split("0|-0|1|2|0.1|-2.5|1000.25|NaN"), edges: split("3e38|1e-38|16777217|Infinity"),
	},
	{
		name: "float8", weight: 3, canonical: "(%s + 0::float8)",
		values: split("0|-0|1|2|3|0.1|0.5|-2.5|1e-5|12345.678|NaN|Infinity|-Infinity"), edges: split("1e308|5e-324|2147483647.5|1e15|-1e19"),
	},
	{
		name: "text", declared: split("text|text|varchar(40)"), weight: 8,
		values: split("|a|a|b|ab|abc|A|Ab c| a |a%|b_c|1|42|it's|é|日本|a,b,c"), edges: split(`\|(|2020-02-30|1e3|true| 7 `),
	},
	{name: "bpchar", declared: split("char(3)"), weight: 1, values: split("|a|a |ab|abc| b|é")},
	{name: "bytea", weight: 1, values: split(`|a|ab|\x00|\x0001|\xff|\x6100`), noMinMax: true},
	{
		name: "date", weight: 3, values: split("2000-01-01|1999-12-31|2020-01-31|2020-02-29|2021-03-14|2021-11-07|1969-07-20"),
		edges: split("infinity|-infinity|0001-01-01|0044-03-15 BC|5874897-12-31"),
	},
	{name: "time", weight: 1, values: split("00:00|01:30|12:00|12:00:00.5|23:59:59.999999"), edges: split("24:00")},
	{
		name: "timestamp", declared: split("timestamp|timestamp(0)"), weight: 2,
		values: split("2000-01-01|2020-01-31 12:00|2020-02-29 23:59:59.999999|2021-03-13 02:30|2021-11-07 01:30|1969-12-31 23:59:59.5"),
		edges:  split("infinity|-infinity|0001-01-01 BC|294276-12-31 23:59:59"),
	},
	{
		name: "timestamptz", weight: 2, edges: split("infinity|-infinity|1800-01-01 00:00+00|2500-07-01 12:00+00"),
		values: split("2000-01-01 00:00+00|2000-01-01 05:30+05:30|2020-02-29 12:00-08|2021-03-14 06:59:59+00|2021-11-07 05:30+00|2021-11-07 06:30+00"),
	},
	{
		name: "interval", weight: 2, canonical: "justify_interval(%s)",
		values: split("0|1 day|24 hours|1 month|30 days|-1 day|90 minutes|1 year 2 months -3 days 04:05:06.7"),
		edges:  split("178000000 years|infinity|-2147483648 days|0.000001 seconds"),
	},
	{
		name: "uuid", weight: 1, noMinMax: true,
		values: split("00000000-0000-0000-0000-000000000000|7f000000-0000-4000-8000-000000000001|80a1b2c3-d4e5-4f67-89ab-cdef01234567"),
	},
	{name: "inet", weight: 1, values: split("192.0.2.1|192.0.2.0/24|192.0.2.1/24|198.51.100.7|2001:db8::1")},
	{
		name: "jsonb", weight: 1, noMinMax: true,
		values: split(`null|1|"a"|true|[]|{}|[1, 2, "a"]|[[1], {"a": 2}]|{"a": 1}|{"a": {"b": [1, 2]}, "ab": null}|{"b": "x", "a": 1}`),
	},
	{
		name: "ints", declared: split("int4[]"), weight: 1,
		values: split("{}|{1}|{1,2}|{2,1}|{1,2,3}|{NULL}|{3,NULL,3}"), edges: split("{{1,2},{3,4}}|[0:1]={1,2}"),
	},
	{name: "range", declared: split("int4range"), weight: 1, values: split("empty|[1,3)|[1,2]|[3,10)|(,2)|[2,)|(,)"), noMinMax: true},
}

var (
	boolType = typeNamed("bool")
	int4Type = typeNamed("int4")
	int8Type = typeNamed("int8")
)

func typeNamed(name string) *sqlType {
	return sqlTypes[slices.IndexFunc(sqlTypes, func(t *sqlType) bool { return t.name == name })]
}

func (t *sqlType) spellings() []string {
	if t.declared == nil {
		return []string{t.name}
	}
	return t.declared
}

func (t *sqlType) cast(sql string) string { return sql + "::" + t.spellings()[0] }

func (t *sqlType) canonicalize(sql string) string {
	if t.canonical == "" {
		return sql
	}
	return fmt.Sprintf(t.canonical, sql)
}

var weightedTypes = slices.Concat(each(sqlTypes, func(t *sqlType) []*sqlType { return slices.Repeat([]*sqlType{t}, t.weight) })...)

func (g *generator) anyType() *sqlType { return pick(g, weightedTypes...) }

// someTypes favours the types that the tables have.
func (g *generator) someTypes(most int) []*sqlType {
	return times(g.between(1, most), func() *sqlType {
		if g.chance(30) {
			return g.anyType()
		}
		return pick(g, pick(g, g.tables...).columns...).typ
	})
}

// literal makes a constant of exactly the given type.
func (g *generator) literal(t *sqlType) string {
	switch value := pick(g, t.values...); {
	case g.chance(5):
		return t.cast("NULL")
	case g.fallible && t.edges != nil && g.chance(25):
		return t.cast(quote(pick(g, t.edges...)))
	case !t.bare:
		return t.cast(quote(value))
	case value[0] == '-':
		return "(" + value + ")"
	default:
		return value
	}
}

// untypedLiteral makes a constant that takes its type from its context.
func (g *generator) untypedLiteral(t *sqlType) string {
	value := pick(g, t.values...)
	if t.bare {
		return value
	}
	return quote(value)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
