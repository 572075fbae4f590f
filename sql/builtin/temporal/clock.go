package temporal

import (
	"time"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types/datetime"
)

func clockFuncs() []builtin.Func {
	transactionStart := builtin.With0(func(c *builtin.Call) (int64, error) { return now(c), nil })
	return []builtin.Func{
		builtin.Fn("now() timestamptz", transactionStart).Stable(),
		builtin.Fn("transaction_timestamp() timestamptz", transactionStart).Stable(),
		builtin.Fn("statement_timestamp() timestamptz", builtin.With0(func(c *builtin.Call) (int64, error) {
			return datetime.FromTime(c.Env.StatementStart), nil
		})).Stable(),
		builtin.Fn("clock_timestamp() timestamptz", builtin.With0(func(*builtin.Call) (int64, error) {
			return datetime.FromTime(time.Now()), nil
		})).Volatile(),
		builtin.Fn("timeofday() text", builtin.With0(func(c *builtin.Call) (string, error) {
			return time.Now().In(c.Env.TimeZone).Format("Mon Jan 02 15:04:05.000000 2006 MST"), nil
		})).Volatile(),

		builtin.Fn("pg_sleep(float8) void", builtin.With1(sleep)).Volatile(),
		builtin.Fn("pg_sleep_for(interval) void", builtin.With1(func(c *builtin.Call, span string) (string, error) {
			end, err := datetime.Add(datetime.FromTime(time.Now()), datetime.DecodeInterval(span), sessionZone(c))
			if err != nil {
				return "", err
			}
			return sleepUntil(c, end)
		})).Volatile(),
		builtin.Fn("pg_sleep_until(timestamptz) void", builtin.With1(sleepUntil)).Volatile(),
	}
}

// sleepSlice is how long a cancelled sleep may go on, in seconds.
const sleepSlice = 0.005

func sleep(c *builtin.Call, seconds float64) (string, error) {
	start := time.Now()
	for left := seconds; left > 0; left = seconds - time.Since(start).Seconds() {
		if err := c.Interrupted(); err != nil {
			return "", err
		}
		time.Sleep(time.Duration(min(left, sleepSlice) * float64(time.Second)))
	}
	return "", nil
}

func sleepUntil(c *builtin.Call, end int64) (string, error) {
	return sleep(c, (float64(end)-float64(datetime.FromTime(time.Now())))/1e6)
}
