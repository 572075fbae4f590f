package pgcatalog

import (
	"fmt"

	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

var _ = declare(12126, "pg_timezone_names", `name text, abbrev text, utc_offset interval, is_dst bool`,
	func(s scope, emit emitter) error {
		for _, name := range zone.Names() {
			now := s.Values.TransactionStart.In(zone.Load(name))
			abbreviation, seconds := now.Zone()
			offset, err := types.Interval.Parse(s.Values, fmt.Sprint(seconds, " seconds"))
			if err != nil {
				return err
			}
			emit(name, abbreviation, offset.Str, now.IsDST())
		}
		return nil
	})
