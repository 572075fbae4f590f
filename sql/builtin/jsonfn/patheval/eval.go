// Package patheval runs SQL/JSON paths over jsonb.
//
// Invariants:
//  1. Items are substrings of the document wherever they can be, and sequences share one stack, so navigating and
//     filtering do not allocate.
//  2. An error is a fault of the data unless it is fatal. Predicates turn faults into unknown, and silence hides them.
package patheval

import (
	"errors"
	"strconv"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

type node = jsonpath.Node

// Input is what a path runs on.
type Input struct {
	Document  string
	Variables string // An object.
	// Datetimes names the variables whose strings stand for dates and times.
	Datetimes []string
	// Silent ends the run at the first fault, without an error.
	Silent bool
	// UseZone allows conversions that depend on the session's time zone.
	UseZone     bool
	Env         *types.Env
	Interrupted func() error // May be nil.
}

// An Evaluator runs one path, on one input at a time.
type Evaluator struct {
	path     *jsonpath.Path
	in       Input
	patterns map[*node]any // Compiled regular expressions and datetime templates.

	stack   []item
	made    int // Bytes of the items that were computed, and not found, since the run began.
	results []string
	steps   int

	current   item // The value of @.
	last      int  // The value of last.
	forgiving bool // An item of the wrong shape is skipped, not a fault.
	firstOnly bool // Only whether there is an item matters.
	objectIDs map[*byte]int
}

// An item is a jsonb value, or a datetime and its JSON string.
type item struct {
	text   string
	moment *moment
}

func (it item) is(kind jsontext.Kind) bool {
	return it.moment == nil && jsontext.KindOf(it.text) == kind
}

// fatal wraps an error that nothing may hide.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func isFatal(err error) bool {
	_, ok := errors.AsType[fatal](err)
	return ok
}

// errFound ends a search whose first item is enough.
var errFound = errors.New("found an item")

// New returns an evaluator of the path with this text.
func New(text string) (*Evaluator, error) {
	path, err := jsonpath.Parse(text)
	return &Evaluator{path: path, patterns: map[*node]any{}}, err
}

// compiled returns the pattern of n, which it compiles on first use.
func compiled[T any](e *Evaluator, n *node, compile func() (T, error)) (pattern T, err error) {
	pattern, ok := e.patterns[n].(T)
	if !ok {
		if pattern, err = compile(); err == nil {
			e.patterns[n] = pattern
		}
	}
	return pattern, err
}

func (e *Evaluator) start(in Input) item {
	e.in, e.stack, e.made, e.forgiving, e.firstOnly = in, e.stack[:0], 0, e.lax(), false
	clear(e.objectIDs)
	return item{text: in.Document}
}

func (e *Evaluator) lax() bool { return !e.path.Strict }

func (e *Evaluator) reported(err error) error {
	if e.in.Silent && !isFatal(err) {
		return nil
	}
	return err
}

// Query returns the items that the path yields. The slice lasts until the next call.
func (e *Evaluator) Query(in Input) ([]string, error) {
	err := e.eval(e.path.Root, e.start(in))
	e.results = e.results[:0]
	for _, it := range e.stack {
		e.results = append(e.results, it.text)
	}
	return e.results, e.reported(err)
}

// Exists reports whether the path yields any item. That is not known after a silenced fault.
func (e *Evaluator) Exists(in Input) (exists, known bool, err error) {
	exists, err = e.exists(e.path.Root, e.start(in))
	return exists, err == nil, e.reported(err)
}

// exists stops at the first item in lax mode. In strict mode a later fault counts.
func (e *Evaluator) exists(n *node, it item) (bool, error) {
	mark, outer := len(e.stack), e.firstOnly
	e.firstOnly = e.lax()
	err := e.eval(n, it)
	found := len(e.stack) > mark
	e.stack, e.firstOnly = e.stack[:mark], outer
	if errors.Is(err, errFound) {
		return true, nil
	}
	return found, err
}

// operand pushes the items of n and returns them. In lax mode, unwrap replaces arrays with their elements.
// The caller pops the stack.
func (e *Evaluator) operand(n *node, it item, unwrap bool) ([]item, error) {
	mark, outer := len(e.stack), e.firstOnly
	e.firstOnly = false
	err := e.eval(n, it)
	e.firstOnly = outer
	items := e.stack[mark:]
	if err != nil || !unwrap || !e.lax() || len(items) == 1 && !items[0].is(jsontext.Array) {
		return items, err
	}
	mark = len(e.stack)
	for _, it := range items {
		if !it.is(jsontext.Array) {
			e.stack = append(e.stack, it)
			continue
		}
		for element := range jsontext.Values(it.text) {
			if err := e.push(item{text: element}); err != nil {
				return nil, err
			}
		}
	}
	return e.stack[mark:], nil
}

func (e *Evaluator) pop(mark int) { e.stack = e.stack[:mark] }

func (e *Evaluator) push(it item) error {
	if len(e.stack) >= types.MaxArrayLen {
		return fatal{jsontext.ErrTooLarge}
	}
	e.stack = append(e.stack, it)
	return nil
}

// poll notices cancellation. Nested filters can take exponential time.
func (e *Evaluator) poll() error {
	const interval = 4096
	if e.steps++; e.steps%interval != 0 || e.in.Interrupted == nil {
		return nil
	}
	if err := e.in.Interrupted(); err != nil {
		return fatal{err}
	}
	return nil
}

// eval runs the chain that starts at n, and pushes the items that come out of its end.
func (e *Evaluator) eval(n *node, it item) error {
	switch {
	case n == nil && e.firstOnly:
		return errFound
	case n == nil:
		return e.push(it)
	case !e.lax() || !unwrapsInput(n.Op) || !it.is(jsontext.Array):
		return e.apply(n, it)
	}
	for element := range jsontext.Values(it.text) {
		if err := e.apply(n, item{text: element}); err != nil {
			return err
		}
	}
	return nil
}

func unwrapsInput(op jsonpath.Op) bool {
	return op == jsonpath.Member || op == jsonpath.AnyMember || op == jsonpath.Filter || op >= jsonpath.KeyValue
}

// yield passes on a value that n found.
func (e *Evaluator) yield(n *node, v string) error { return e.eval(n.Next, item{text: v}) }

// yieldNew passes on a value that n computed.
func (e *Evaluator) yieldNew(n *node, v string) error {
	if e.made += len(v); e.made > jsontext.MaxBytes {
		return fatal{jsontext.ErrTooLarge}
	}
	return e.yield(n, v)
}

func (e *Evaluator) apply(n *node, it item) error {
	if err := e.poll(); err != nil {
		return err
	}
	switch n.Op {
	case jsonpath.Literal:
		return e.yield(n, n.Text)
	case jsonpath.Root:
		return e.yield(n, e.in.Document)
	case jsonpath.Current:
		return e.eval(n.Next, e.current)
	case jsonpath.Last:
		return e.yield(n, strconv.Itoa(e.last))
	case jsonpath.Variable:
		if v, found := n.Key.In(e.in.Variables); found {
			return e.yieldVariable(n, v)
		}
		return fatal{pgerror.New(pgerror.UndefinedObject, `could not find jsonpath variable "%s"`, n.Text)}
	case jsonpath.Member:
		return e.member(n, it)
	case jsonpath.AnyMember:
		if !it.is(jsontext.Object) {
			return e.misshapen(errAnyMemberOfNonObject)
		}
		return e.descend(n, it.text, 1, 1)
	case jsonpath.AnyElement:
		return e.anyElement(n, it)
	case jsonpath.Index:
		return e.index(n, it)
	case jsonpath.Descendants:
		return e.descendants(n, it)
	case jsonpath.Filter:
		return e.filter(n, it)
	case jsonpath.Plus, jsonpath.Minus:
		return e.sign(n, it)
	case jsonpath.Add, jsonpath.Subtract, jsonpath.Multiply, jsonpath.Divide, jsonpath.Modulo:
		return e.arithmetic(n, it)
	}
	if !n.Op.IsPredicate() {
		return e.method(n, it)
	}
	result, err := e.test(n, it)
	if err != nil {
		return err
	}
	return e.yield(n, result.json())
}
