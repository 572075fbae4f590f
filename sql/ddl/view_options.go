package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

var checkOptions = map[pg.ViewCheckOption]catalog.CheckOption{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION:    catalog.LocalCheck,
	pg.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CascadedCheck,
}

// setViewOptions applies the parameters of a view's WITH or SET.
func (a *alteration) setViewOptions(options []parse.Option) {
	view := a.table
	a.resetViewOptions(options)
	for _, option := range options {
		switch value := valueOf(option); option.Name {
		case "check_option":
			view.CheckOption = catalog.CheckOption(strings.ToLower(value))
			if view.CheckOption != catalog.LocalCheck && view.CheckOption != catalog.CascadedCheck {
				fail(pgerror.New(pgerror.InvalidParameterValue, `invalid value for enum option "check_option": %s`, value).
					WithDetail(`Valid values are "local" and "cascaded".`))
			}
		case "security_barrier", "security_invoker": // They concern privileges, which the only role is not subject to.
			if _, ok := types.ParseBool(value); !ok {
				failWith(pgerror.InvalidParameterValue, `invalid value for boolean option "%s": %s`, option.Name, value)
			}
			view.Hints = append(view.Hints, option.Name+"="+value)
		default:
			failWith(pgerror.InvalidParameterValue, `unrecognized parameter "%s"`, option.Name)
		}
	}
	if view.CheckOption == "" {
		return
	}
	if obstacle := must(bind.CheckOptionObstacle(a.Env(), view)); obstacle != "" {
		fail(pgerror.New(pgerror.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", obstacle))
	}
}

func (a *alteration) resetViewOptions(options []parse.Option) {
	view := a.table
	for _, option := range options {
		if option.Name == "check_option" {
			view.CheckOption = ""
		}
	}
	view.Hints = withoutHints(view.Hints, options)
}
