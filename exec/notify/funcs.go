package notify

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func mailbox(c *builtin.Call) *Mailbox { return c.Session.(interface{ Mailbox() *Mailbox }).Mailbox() }

// Funcs declares the functions about notifications.
func Funcs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("pg_notify(text, text) void", builtin.Lenient(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			return vector.StrDatum(""), mailbox(c).Notify(textOrEmpty(args[0]), textOrEmpty(args[1]))
		})).InSession().Volatile(),
		builtin.Fn("pg_listening_channels() text", builtin.List(func(c *builtin.Call, _ []builtin.Datum, emit func(...builtin.Datum)) error {
			for _, channel := range mailbox(c).channels {
				emit(vector.StrDatum(channel))
			}
			return nil
		})).InSession(),
		builtin.Fn("pg_notification_queue_usage() float8", builtin.With0(func(c *builtin.Call) (float64, error) {
			return mailbox(c).hub.usage(), nil
		})).InSession().Volatile(),
	}
}

func textOrEmpty(d builtin.Datum) string {
	if d.Null {
		return ""
	}
	return d.Str
}
