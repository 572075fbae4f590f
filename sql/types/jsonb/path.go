package jsonb

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// A Step is one element of a path: a key when it meets an object, and a position when it meets an array.
type Step struct {
	Null    bool
	Name    string
	Key     Key
	Index   int
	IsIndex bool
}

// NewStep prepares a path element that is not NULL.
func NewStep(name string) Step {
	index, err := strconv.ParseInt(strings.TrimLeft(name, " \t\n\r\v\f"), 10, 32)
	return Step{Name: name, Key: NewKey(name), Index: int(index), IsIndex: err == nil}
}

// Get returns the value at a path.
func Get(v string, path []Step) (value string, found bool) {
	for i := range path {
		switch step := &path[i]; {
		case step.Null:
			return "", false
		case step.IsIndex && jsontext.KindOf(v) == jsontext.Array:
			v, found = jsontext.Element(v, step.Index)
		default:
			v, found = step.Key.In(v)
		}
		if !found {
			return "", false
		}
	}
	return v, true
}

// An Action is what Edit does at the end of a path.
type Action uint8

// The actions. Those from Create on add the last step's entry if it is missing.
const (
	Delete Action = iota
	Replace
	Create
	InsertBefore
	InsertAfter
	// Assign is assignment to a subscript: it creates all missing steps, and pads arrays with nulls.
	Assign
)

// Edit returns v changed at a path. Delete ignores value.
func Edit(v string, path []Step, action Action, value string) (string, error) {
	switch scalar := jsontext.KindOf(v).IsScalar(); {
	case scalar && action == Delete:
		return "", pgerror.New(pgerror.InvalidParameterValue, "cannot delete path in scalar")
	case scalar && action != Assign:
		return "", pgerror.New(pgerror.InvalidParameterValue, "cannot set path in scalar")
	case len(path) == 0 || action < Create && (v == "[]" || v == "{}"):
		return v, nil
	case action == Assign && len(path) > jsontext.MaxDepth:
		return "", jsontext.ErrTooDeep
	}
	v, err := (&editor{path, action, value}).edit(v, 0)
	if err != nil {
		return "", err
	}
	return v, jsontext.CheckLimits(v)
}

var errExistingKey = pgerror.New(pgerror.InvalidParameterValue, "cannot replace existing key")

type editor struct {
	path   []Step
	action Action
	value  string
}

// edit returns what becomes of v, which the first level steps lead to.
func (e *editor) edit(v string, level int) (string, error) {
	switch {
	case level == len(e.path):
		return e.value, nil
	case e.path[level].Null:
		return "", pgerror.New(pgerror.NullValueNotAllowed, "path element at position %d is null", level+1)
	case jsontext.KindOf(v) == jsontext.Object:
		return e.object(membersOf(v), level)
	case jsontext.KindOf(v) == jsontext.Array:
		return e.array(slices.Collect(jsontext.Values(v)), level)
	case e.action == Assign:
		return "", errExistingKey.WithDetail("The path assumes key is a composite object, but it is a scalar value.")
	}
	return v, nil
}

func (e *editor) isLast(level int) bool { return level == len(e.path)-1 }

// creates reports whether a missing entry is added at this level.
func (e *editor) creates(level int) bool {
	return e.action == Assign || e.action >= Create && e.isLast(level)
}

func (e *editor) object(members []member, level int) (_ string, err error) {
	key := e.path[level].Key.quoted
	switch at, found := findMember(members, key); {
	case !found && e.creates(level):
		members = slices.Insert(members, at, member{key: key})
		members[at].value, err = e.build(level + 1)
	case !found:
	case e.isLast(level) && e.action == Delete:
		members = slices.Delete(members, at, at+1)
	case e.isLast(level) && (e.action == InsertBefore || e.action == InsertAfter):
		err = errExistingKey.WithHint("Try using the function jsonb_set to replace key value.")
	default:
		members[at].value, err = e.edit(members[at].value, level+1)
	}
	return objectOf(members), err
}

func (e *editor) array(elements []string, level int) (_ string, err error) {
	step := e.path[level]
	if !step.IsIndex {
		return "", pgerror.New(pgerror.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step.Name)
	}
	at := step.Index
	if at < 0 {
		at += len(elements)
	}
	switch found := at >= 0 && at < len(elements); {
	case at < 0 && e.action == Assign:
		err = pgerror.New(pgerror.InvalidParameterValue, "path element at position %d is out of range: %d", level+1, step.Index)
	case !found && e.action == Assign:
		var padded string
		padded, err = e.buildAfterNulls(at-len(elements), level+1)
		elements = append(elements, padded)
	case !found && e.creates(level):
		elements = slices.Insert(elements, min(max(at, 0), len(elements)), e.value)
	case !found:
	case e.isLast(level) && e.action == Delete:
		elements = slices.Delete(elements, at, at+1)
	case e.isLast(level) && e.action == InsertBefore:
		elements = slices.Insert(elements, at, e.value)
	case e.isLast(level) && e.action == InsertAfter:
		elements = slices.Insert(elements, at+1, e.value)
	default:
		elements[at], err = e.edit(elements[at], level+1)
	}
	if err != nil {
		return "", err
	}
	return ArrayOf(elements)
}

// build returns the new value inside the containers that the steps from level on call for.
func (e *editor) build(level int) (string, error) {
	if level == len(e.path) {
		return e.value, nil
	}
	step := e.path[level]
	if step.IsIndex {
		elements, err := e.buildAfterNulls(max(step.Index, 0), level+1)
		return "[" + elements + "]", err
	}
	return e.object(nil, level)
}

func (e *editor) buildAfterNulls(nulls, level int) (string, error) {
	const padding = "null, "
	v, err := e.build(level)
	if nulls*len(padding)+len(v) > jsontext.MaxBytes {
		return "", jsontext.ErrTooLarge
	}
	return strings.Repeat(padding, nulls) + v, err
}
