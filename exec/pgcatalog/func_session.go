package pgcatalog

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/exec/settings"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// query lifts a body that returns a Go value, or nil for NULL. It is strict.
func query(f func(s scope, args []datum) (any, error)) builtin.Impl {
	return builtin.Strict(func(c *call, args []datum) (datum, error) {
		value, err := f(in(c), args)
		if err != nil {
			return vector.Null, err
		}
		return toDatum(c.Result, value), nil
	})
}

// fact is query for a body that cannot fail.
func fact(f func(s scope, args []datum) any) builtin.Impl {
	return query(func(s scope, args []datum) (any, error) { return f(s, args), nil })
}

func always(value any) builtin.Impl { return fact(func(scope, []datum) any { return value }) }

func sessionFuncs() []builtin.Func {
	user := fact(func(s scope, _ []datum) any { return s.User() })
	database := fact(func(s scope, _ []datum) any { return s.Path.Database.Name })
	return []builtin.Func{
		builtin.Fn("version() text", always(fmt.Sprintf("PostgreSQL %s (Tarn) on %s-%s, compiled by %s, %d-bit",
			settings.ServerVersion, runtime.GOARCH, runtime.GOOS, runtime.Version(), strconv.IntSize))),
		builtin.Fn("current_user() name", user),
		builtin.Fn("current_role() name", user),
		builtin.Fn("session_user() name", user),
		builtin.Fn("getpgusername() name", user),
		builtin.Fn("current_database() name", database),
		builtin.Fn("current_catalog() name", database),
		builtin.Fn("current_schema() name", fact(func(s scope, _ []datum) any {
			if schemas := s.searchPath(false); len(schemas) > 0 {
				return schemas[0]
			}
			return nil
		})),
		builtin.Fn("current_schemas(bool) name[]", fact(func(s scope, args []datum) any { return s.searchPath(args[0].Int != 0) })),
		builtin.Fn("pg_my_temp_schema() oid", fact(func(s scope, _ []datum) any { return s.Path.SchemaOID(s.Path.Temporary) })),
		builtin.Fn("current_setting(text) text", query(currentSetting)),
		builtin.Fn("current_setting(text, bool) text", query(currentSetting)),
		builtin.Fn("set_config(text, text, bool) text", builtin.Lenient(setConfig)).Volatile(),
		builtin.Fn("pg_backend_pid() int4", fact(func(s scope, _ []datum) any { return s.PID() })),
		builtin.Fn("pg_blocking_pids(int4) int4[]", fact(func(s scope, args []datum) any {
			return append([]int32{}, s.Blockers(int32(args[0].Int))...)
		})).Volatile(),
		builtin.Fn("inet_client_addr() inet", query(func(s scope, _ []datum) (any, error) { return s.address(s.activity().Client) })),
		builtin.Fn("inet_server_addr() inet", query(func(s scope, _ []datum) (any, error) { return s.address(s.activity().Server) })),
		builtin.Fn("inet_client_port() int4", fact(func(s scope, _ []datum) any { return port(s.activity().Client) })),
		builtin.Fn("inet_server_port() int4", fact(func(s scope, _ []datum) any { return port(s.activity().Server) })),
		builtin.Fn("pg_postmaster_start_time() timestamptz", always(timestamp(serverStart))),
		builtin.Fn("pg_is_in_recovery() bool", always(false)),
		builtin.Fn("pg_client_encoding() name", query(func(s scope, _ []datum) (any, error) { return s.show("client_encoding") })),
		builtin.Fn("getdatabaseencoding() name", always(encodingName)),
		builtin.Fn("pg_encoding_to_char(int4) name", query(func(_ scope, args []datum) (any, error) {
			if args[0].Int != encodingNumber {
				return nil, errOtherEncoding
			}
			return encodingName, nil
		})),
		builtin.Fn("pg_char_to_encoding(name) int4", query(func(_ scope, args []datum) (any, error) {
			if !strings.EqualFold(strings.ReplaceAll(args[0].Str, "-", ""), encodingName) {
				return nil, errOtherEncoding
			}
			return encodingNumber, nil
		})),
	}
}

var errOtherEncoding = pgerror.Unsupported("an encoding other than %s", encodingName)

// searchPath lists the schemas of the search path that exist, perhaps with those that are searched without being in it.
func (s scope) searchPath(implicit bool) []string {
	var schemas []oid
	if implicit {
		schemas = s.Path.Searched(catalog.Name{})
	}
	for _, name := range s.Path.Search {
		schemas = append(schemas, s.Path.SchemaOID(name))
	}
	names := []string{}
	for _, schema := range schemas {
		if name, ok := s.names().SchemaName(schema); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s scope) show(name string) (string, error) {
	_, text, err := s.Settings().Show(name)
	return text, err
}

func currentSetting(s scope, args []datum) (any, error) {
	text, err := s.show(args[0].Str)
	if missingOK := len(args) > 1 && args[1].Int != 0; missingOK && pgerror.Is(err, pgerror.UndefinedObject) {
		return nil, nil
	}
	return text, err
}

func setConfig(c *call, args []datum) (_ datum, err error) {
	// The settings keep these strings, whose memory is the batch's.
	s, name, value := in(c), strings.Clone(args[0].Str), strings.Clone(args[1].Str)
	local := !args[2].Null && args[2].Int != 0
	switch {
	case args[0].Null:
		err = pgerror.New(pgerror.NullValueNotAllowed, "SET requires parameter name")
	case !args[1].Null:
		value, err = s.SetConfig(name, value, local)
	default:
		if err = s.Settings().Set(name, nil, local); err == nil {
			value, err = s.show(name)
		}
	}
	return vector.StrDatum(value), err
}
