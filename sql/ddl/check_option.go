package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

var checkOptions = map[pg.ViewCheckOption]catalog.CheckOption{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION:    catalog.LocalCheck,
	pg.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CascadedCheck,
}

func isCheckOption(node *pg.Node) bool { return node.GetDefElem().Defname == "check_option" }

// setViewOptions applies the parameters of a view's WITH or SET.
func (a *alteration) setViewOptions(nodes []*pg.Node) {
	checkHints(slices.DeleteFunc(slices.Clone(nodes), isCheckOption), viewHints)
	if i := slices.IndexFunc(nodes, isCheckOption); i >= 0 {
		value := valueOf(parse.Options(nodes)[i])
		a.table.CheckOption = catalog.CheckOption(strings.ToLower(value))
		if a.table.CheckOption != catalog.LocalCheck && a.table.CheckOption != catalog.CascadedCheck {
			fail(pgerror.New(pgerror.InvalidParameterValue, `invalid value for enum option "check_option": %s`, value).
				WithDetail(`Valid values are "local" and "cascaded".`))
		}
	}
	if a.table.CheckOption == "" {
		return
	}
	if obstacle := must(bind.CheckOptionObstacle(a.Env(), a.table)); obstacle != "" {
		fail(pgerror.New(pgerror.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", obstacle))
	}
}

func (a *alteration) resetViewOptions(nodes []*pg.Node) {
	if slices.ContainsFunc(nodes, isCheckOption) {
		a.table.CheckOption = ""
	}
}
