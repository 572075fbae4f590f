package httpapi

import (
	"context"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/labstack/echo/v4"
)

// tier holds a session so that the engine cannot close beneath it.
func (a *API) tier(c echo.Context) error {
	return a.inSession(c, func(ctx context.Context, _ *answer) error {
		rows, err := a.engine.Checkpoint(ctx)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, map[string]int64{"rows_tiered": rows})
	})
}

// stats describes a cluster of one, whose only node has always led it.
func (a *API) stats(c echo.Context) error {
	stats, self, version := a.engine.Stats(), a.options.Address, release()
	return c.JSON(http.StatusOK, map[string]any{
		"lake": a.options.Name, "format": stats.Format, "version": version,
		"role": "leader", "leader": self, "term": 1, "nodes": []string{self}, "releases": map[string]string{self: version},
		"shard_runs": 0, "python_workers": 0, "live_queries": 0,
		"hwm": stats.Commit, "untiered_rows": stats.HotRows,
		"commits": stats.Commits, "commit_ms_p50": milliseconds(stats.CommitP50), "commit_ms_p95": milliseconds(stats.CommitP95),
	})
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func release() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
