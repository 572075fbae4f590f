package ddl

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
)

// Stored text knows objects and columns by number, but enum labels and the fields of row types only by their spelling.
// This file keeps those from changing under it.

// textsOver lists the stored texts that may handle values of the type that an object defines.
func (d *definer) textsOver(object catalog.Object) []text {
	c, oid := d.catalog(), object.Head().OID
	return slices.DeleteFunc(textsIn(c, databaseOf(c, object)), func(t text) bool {
		handled := slices.Collect(maps.Values(t.Types))
		switch owner := c.Object(t.part.object).(type) {
		case *catalog.Type:
			handled = append(handled, owner.OID)
		case *catalog.Relation:
			if t.part.kind == defaultPart || t.part.kind == columnPart {
				handled = append(handled, owner.Columns[owner.ColumnWithID(schema.ColumnID(t.part.id))].Type)
			}
		}
		for relation := range t.Columns {
			handled = append(handled, relation) // It stands for its row type, and so for all its columns.
		}
		return !slices.Contains(typeObjects(c, handled...), oid)
	})
}

// requireUnselected refuses to change a column that stored text, unless it is doomed, selects as in (row).column.
func (d *definer) requireUnselected(r *catalog.Relation, column string, m *demolition) {
	selection := regexp.MustCompile(`[)\]](\.[^.\s]+)*\.(\*|"?` + regexp.QuoteMeta(column) + `(\W|$))`)
	for _, t := range d.textsOver(r) {
		if !m.takes(t.part) && selection.MatchString(t.SQL) {
			unsupported(`changing field "%s" while %s selects it`, column, d.describe(t.part))
		}
	}
}

// relabel follows the renaming of an enum's label in the defaults that are just that label, and refuses it for all
// other stored text that has the label in a literal.
func (d *definer) relabel(enum *catalog.Type, from, to string) {
	literal := regexp.MustCompile(`['{,(\[]\s*"?` + regexp.QuoteMeta(strings.ReplaceAll(from, "'", "''")) + `"?\s*['},)\]]`)
	for _, t := range d.textsOver(enum) {
		if literal.MatchString(t.SQL) && (t.part.kind != defaultPart || !d.relabelDefault(t.part, enum, from, to)) {
			unsupported(`renaming label "%s" while %s uses it`, from, d.describe(t.part))
		}
	}
}

func (d *definer) relabelDefault(p part, enum *catalog.Type, from, to string) bool {
	r := d.lockedRelation(p.object, lock.AccessExclusive)
	if r == nil || r.ColumnWithID(schema.ColumnID(p.id)) < 0 {
		return true
	}
	a := d.alter(r)
	column := &a.table.Columns[r.ColumnWithID(schema.ColumnID(p.id))]
	if column.Default == nil {
		return true
	}
	node := must(parse.Expr(column.Default.SQL))
	if cmp.Or(node.GetTypeCast().GetArg(), node).GetAConst().GetSval().GetSval() != from || a.field(column).Type.Underlying().OID != enum.OID {
		return false
	}
	a.setDefault(column, pg.MakeAConstStrNode(to, -1))
	a.finish()
	return true
}
