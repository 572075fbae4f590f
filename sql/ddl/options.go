package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// This file checks the clauses that tune PostgreSQL's storage. They mean nothing here.

var (
	tableHints = strings.Fields(`fillfactor parallel_workers toast_tuple_target user_catalog_table
		vacuum_index_cleanup vacuum_truncate vacuum_max_eager_freeze_failure_rate log_autovacuum_min_duration
		autovacuum_enabled autovacuum_analyze_scale_factor autovacuum_analyze_threshold
		autovacuum_freeze_max_age autovacuum_freeze_min_age autovacuum_freeze_table_age
		autovacuum_multixact_freeze_max_age autovacuum_multixact_freeze_min_age autovacuum_multixact_freeze_table_age
		autovacuum_vacuum_cost_delay autovacuum_vacuum_cost_limit autovacuum_vacuum_scale_factor
		autovacuum_vacuum_threshold autovacuum_vacuum_max_threshold
		autovacuum_vacuum_insert_scale_factor autovacuum_vacuum_insert_threshold`)
	indexHints = strings.Fields(`fillfactor deduplicate_items vacuum_cleanup_index_scale_factor buffering fastupdate
		gin_pending_list_limit pages_per_range autosummarize`)
	columnHints = []string{"n_distinct", "n_distinct_inherited"}

	// unbuiltOptions change what a table does.
	unbuiltOptions = []string{"key", "merge", "order_by", "ttl", "cluster_by", "partition_by", "publish"}
)

var errConflictingOptions = pgerror.New(pgerror.SyntaxError, "conflicting or redundant options")

// checkHints checks the parameters of a WITH or a SET, and returns them as they are listed.
func checkHints(nodes []*pg.Node, known []string) (hints []string) {
	for i, option := range parse.Options(nodes) {
		switch space := nodes[i].GetDefElem().Defnamespace; {
		case space != "" && space != "toast":
			failWith(pgerror.InvalidParameterValue, `unrecognized parameter namespace "%s"`, space)
		case option.Name == "oids":
			if isOn(option) {
				failWith(pgerror.FeatureNotSupported, "tables declared WITH OIDS are not supported")
			}
		case slices.Contains(unbuiltOptions, option.Name):
			unsupported(`the option "%s"`, option.Name)
		case !slices.Contains(known, option.Name):
			failWith(pgerror.InvalidParameterValue, `unrecognized parameter "%s"`, option.Name)
		case option.Name == "fillfactor":
			if n, err := strconv.ParseFloat(valueOf(option), 64); err != nil {
				failWith(pgerror.InvalidParameterValue, `invalid value for integer option "fillfactor": %s`, valueOf(option))
			} else if n < 10 || n > 100 {
				failWith(pgerror.InvalidParameterValue, `value %s out of bounds for option "fillfactor"`, valueOf(option))
			}
		}
		if nodes[i].GetDefElem().Defnamespace == "" && option.Name != "oids" {
			hints = append(hints, option.Name+"="+valueOf(option))
		}
	}
	return hints
}

func withoutHints(hints []string, options []parse.Option) (rest []string) {
	for _, hint := range hints {
		if !slices.ContainsFunc(options, func(option parse.Option) bool { return strings.HasPrefix(hint, option.Name+"=") }) {
			rest = append(rest, hint)
		}
	}
	return rest
}

// valueOf returns the value of an option. To name one is to turn it on.
func valueOf(option parse.Option) string { return *cmp.Or(option.Value, new("true")) }

func isOn(option parse.Option) bool {
	on, ok := types.ParseBool(valueOf(option))
	if !ok {
		failWith(pgerror.SyntaxError, "%s requires a Boolean value", option.Name)
	}
	return on
}

// distinctOptions reads options of which none may repeat.
func distinctOptions(nodes []*pg.Node) map[string]parse.Option {
	options := map[string]parse.Option{}
	for i, option := range parse.Options(nodes) {
		if _, repeated := options[option.Name]; repeated {
			fail(errConflictingOptions.At(nodes[i].GetDefElem().Location))
		}
		options[option.Name] = option
	}
	return options
}

func checkTablespace(name string) {
	if name != "" && name != "pg_default" {
		failWith(pgerror.UndefinedObject, `tablespace "%s" does not exist`, name)
	}
}

func checkTableMethod(name string) {
	if name != "" && name != "heap" {
		failWith(pgerror.UndefinedObject, `access method "%s" does not exist`, name)
	}
}

// checkCollation checks the COLLATE, if there is one, of something of type t, and returns its name.
func checkCollation(name []*pg.Node, t *types.Type) string {
	if name == nil {
		return ""
	}
	if !t.IsCollatable() {
		failWith(pgerror.DatatypeMismatch, "collations are not supported by type %s", t)
	}
	check(bind.CheckCollation(name))
	return parse.Strings(name)[len(name)-1]
}
