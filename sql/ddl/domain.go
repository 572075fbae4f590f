package ddl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// notForDomains names the constraints that only tables can have.
var notForDomains = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_UNIQUE:    "unique",
	pg.ConstrType_CONSTR_PRIMARY:   "primary key",
	pg.ConstrType_CONSTR_EXCLUSION: "exclusion",
	pg.ConstrType_CONSTR_FOREIGN:   "foreign key",
}

func (d *definer) createDomain(n *pg.CreateDomainStmt) {
	t, base := d.newType(n.Domainname, catalog.DomainKind), d.typeOf(n.TypeName)
	if isPseudo(base.Type) {
		fail(pgerror.New(pgerror.DatatypeMismatch, `"%s" is not a valid base type for a domain`, base.Type).At(n.TypeName.Location))
	}
	t.Collation = checkCollation(n.CollClause.GetCollname(), base.Type)
	t.Base, t.Typmod = base.Type.OID, base.Typmod
	seen := map[pg.ConstrType]bool{}
	for _, node := range n.Constraints {
		c := node.GetConstraint()
		refuse := func(code pgerror.Code, problem string) { fail(pgerror.New(code, "%s", problem).At(c.Location)) }
		switch repeated := seen[c.Contype]; c.Contype {
		case pg.ConstrType_CONSTR_DEFAULT:
			if repeated {
				refuse(pgerror.SyntaxError, "multiple default expressions")
			}
			d.setDomainDefault(t, c.RawExpr)
		case pg.ConstrType_CONSTR_NOTNULL:
			if t.NotNull = true; repeated {
				refuse(pgerror.InvalidObjectDefinition, "redundant NOT NULL constraint definition")
			}
		case pg.ConstrType_CONSTR_NULL:
		case pg.ConstrType_CONSTR_CHECK:
			d.addDomainCheck(t, c)
		case pg.ConstrType_CONSTR_GENERATED, pg.ConstrType_CONSTR_IDENTITY:
			refuse(pgerror.FeatureNotSupported, "specifying GENERATED not supported for domains")
		default:
			if words, ok := notForDomains[c.Contype]; ok {
				refuse(pgerror.SyntaxError, words+" constraints not possible for domains")
			}
			refuse(pgerror.FeatureNotSupported, "specifying constraint deferrability not supported for domains")
		}
		if seen[c.Contype] = true; seen[pg.ConstrType_CONSTR_NULL] && t.NotNull {
			refuse(pgerror.SyntaxError, "conflicting NULL/NOT NULL constraints")
		}
	}
	d.put(t)
}

func (d *definer) setDomainDefault(t *catalog.Type, node *pg.Node) {
	if t.Default = nil; node != nil {
		t.Default = d.storeDefault(node, types.Field{Name: t.Name, Type: d.catalog().Type(t.Base), Typmod: t.Typmod})
	}
}

// requireAcyclic refuses a check of a domain that makes values of that domain, since binding it would not end.
func (d *definer) requireAcyclic(t *catalog.Type, s *catalog.Source) {
	c := d.catalog()
	reached := typeObjects(c, slices.Collect(maps.Values(s.Types))...)
	for i := 0; i < len(reached); i++ {
		if reached[i] == t.OID {
			unsupported("a domain defined in terms of itself")
		}
		if domain, ok := c.Object(reached[i]).(*catalog.Type); ok {
			for _, constraint := range domain.Checks {
				reached = typeObjects(c, slices.AppendSeq(reached, maps.Values(constraint.Expr.Types))...)
			}
		}
	}
}

func requireFreeDomainCheck(t *catalog.Type, name string) {
	if checkNamed(t.Checks, name) >= 0 {
		failWith(pgerror.DuplicateObject, `constraint "%s" for domain "%s" already exists`, name, t.Name)
	}
}

// sortChecks puts a domain's checks in the order in which they are tried.
func sortChecks(t *catalog.Type) {
	slices.SortFunc(t.Checks, func(a, b catalog.Check) int { return strings.Compare(a.Name, b.Name) })
}

func (d *definer) addDomainCheck(t *catalog.Type, c *pg.Constraint) catalog.Check {
	if c.IsNoInherit {
		fail(pgerror.New(pgerror.InvalidObjectDefinition, "check constraints for domains cannot be marked NO INHERIT").At(c.Location))
	}
	name := cmp.Or(c.Conname, chooseName(t.Name, "", "check", func(name string) bool { return checkNamed(t.Checks, name) < 0 }))
	requireFreeDomainCheck(t, name)
	expr := d.store(c.RawExpr, bind.Use{Clause: "check constraint", Value: d.catalog().Type(t.Base), Column: types.Field{Type: types.Bool}})
	d.requireAcyclic(t, expr.Source)
	added := catalog.Check{OID: d.NewOIDs(1), Name: name, Expr: expr.Source, NotValid: c.SkipValidation}
	t.Checks = append(t.Checks, added)
	sortChecks(t)
	return added
}

// openDomain locks a domain, and returns a copy to be changed.
func (d *definer) openDomain(parts []*pg.Node) *catalog.Type {
	t := *d.openType(parts, pg.ObjectType_OBJECT_DOMAIN, lock.AccessExclusive).(*catalog.Type)
	t.Checks = slices.Clone(t.Checks)
	return &t
}

func undefinedDomainCheck(t *catalog.Type, name string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, name, t.Name)
}

// The subtypes of ALTER DOMAIN.
const (
	domainDefault     = "T"
	domainDropNotNull = "N"
	domainSetNotNull  = "O"
	domainAdd         = "C"
	domainDrop        = "X"
	domainValidate    = "V"
)

func (d *definer) alterDomain(n *pg.AlterDomainStmt) {
	t := d.openDomain(n.TypeName)
	at, c := checkNamed(t.Checks, n.Name), n.Def.GetConstraint()
	switch {
	case n.Subtype == domainDefault:
		d.setDomainDefault(t, n.Def)
	case n.Subtype == domainDropNotNull:
		t.NotNull = false
	case n.Subtype == domainSetNotNull, c.GetContype() == pg.ConstrType_CONSTR_NOTNULL:
		t.NotNull = true
		d.validateDomain(*t, nil)
	case n.Subtype == domainAdd:
		if added := d.addDomainCheck(t, c); !added.NotValid {
			d.validateDomain(*t, []catalog.Check{added})
		}
	case at < 0:
		d.failOrSkip(n.MissingOk, undefinedDomainCheck(t, n.Name))
	case n.Subtype == domainDrop:
		t.Checks = slices.Delete(t.Checks, at, at+1)
	case n.Subtype == domainValidate:
		t.Checks[at].NotValid = false
		d.validateDomain(*t, t.Checks[at:at+1])
	}
	d.put(t)
}

// validateDomain holds the stored values of a domain to some checks or, given none, to NOT NULL. It leaves the domain
// in the catalog with only those.
func (d *definer) validateDomain(t catalog.Type, checks []catalog.Check) {
	holders := d.holders(&t, lock.Share)
	t.NotNull, t.Checks = checks == nil, checks
	d.put(&t)
	for _, h := range holders {
		_, _, err := d.Run(must(bind.Recheck(d.Env(), h.table, h.column)), true)
		where := fmt.Sprintf(`column "%s" of table "%s"`, h.table.Columns[h.column].Name, h.table.Name)
		if pgerror.Is(err, pgerror.NotNullViolation) {
			failWith(pgerror.NotNullViolation, "%s contains null values", where)
		} else if pgerror.Is(err, pgerror.CheckViolation) {
			failWith(pgerror.CheckViolation, "%s contains values that violate the new constraint", where)
		}
		check(err)
	}
}

func (d *definer) renameDomainCheck(t *catalog.Type, from, to string) {
	at := checkNamed(t.Checks, from)
	if at < 0 {
		fail(undefinedDomainCheck(t, from))
	}
	requireFreeDomainCheck(t, to)
	t.Checks[at].Name = to
	sortChecks(t)
	d.put(t)
}
