package operator

import (
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

func (b builder) window(*plan.Window) Operator { panic(pgerror.Unsupported("OVER")) }
