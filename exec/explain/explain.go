// Package explain shows a plan as PostgreSQL's EXPLAIN does, so that people and plan viewers can read it.
//
// Invariants:
//  1. A plan is described once, as a tree of steps. The text and JSON forms are two ways to print that tree.
//  2. It shows only what the optimizer estimated or the executor measured: rows, but no costs or widths.
//  3. The plan is not changed.
package explain

import (
	"time"

	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// Render returns the rows of an EXPLAIN. Profile is nil without ANALYZE.
func Render(query *plan.Query, env *types.Env, profile operator.Profile, options Options, planning, execution time.Duration) []string {
	root := newDescriber(query, env, profile, options).describe(query.Root)
	var summary []property
	if options.Summary {
		summary = append(summary, property{"Planning Time", planning})
		if options.Analyze {
			summary = append(summary, property{"Execution Time", execution})
		}
	}
	if options.JSON {
		return []string{renderJSON(root, summary, options)}
	}
	return renderText(root, summary, options)
}

// A step is one node of the plan as it is shown. The filters and projections above a node are part of its step.
type step struct {
	// title is the heading in the text form; nodeType and attributes say the same in JSON.
	title, nodeType string
	attributes      []property
	// details appear in both forms.
	details []property
	// role is its relationship to its parent, and name is that of a subplan or CTE.
	role, name string
	children   []*step

	// estimate is the rows expected, or negative if there is no estimate.
	estimate float64
	// actual is nil without a profile.
	actual *actual
	// closed means that a filter above it cannot be shown as its own.
	closed bool
}

// actual is what a step did. Rows and time are means over its loops.
type actual struct {
	loops int64
	rows  float64
	time  time.Duration
}

// A property's value is a string, a []string, an int64, a float64, a bool or a time.Duration.
type property struct {
	key   string
	value any
}

func (s *step) attribute(key string, value any) {
	s.attributes = append(s.attributes, property{key, value})
}

// detail adds a line, unless it would be empty.
func (s *step) detail(key string, value any) {
	if list, isList := value.([]string); isList && len(list) == 0 || value == "" {
		return
	}
	s.details = append(s.details, property{key, value})
}

func (s *step) adopt(role string, child *step) {
	child.role = role
	s.children = append(s.children, child)
}

func (s *step) call(nodeType string) { s.nodeType, s.title = nodeType, nodeType }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
