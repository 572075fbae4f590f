package expr

import (
	"slices"

	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// anyElement tests each row's value against the elements of that row's array.
type anyElement struct {
	frame    *Frame
	operands List
	test     Evaluator
	pairs    *vector.Batch
	out      vector.Vector
}

func (c Compiler) anyElement(e *plan.Expr) (Evaluator, bool) {
	subject, fixedSubject := c.compile(e.Args[0])
	array, fixedArray := c.compile(e.Args[1])
	test := e.Args[2]
	if fixedArray && !fixedSubject && test.Comparison() == builtin.Equal {
		return &inSet{frame: c.Frame, subject: subject, array: array, subjectType: e.Args[0].Type, elemType: e.Args[1].Type.Elem}, false
	}
	return &anyElement{
		frame: c.Frame, operands: listOf([]Evaluator{subject, array}), test: c.Over([]plan.ColumnID{e.Column, e.Column + 1}).Compile(test),
		pairs: vector.NewBatch([]vector.Kind{e.Args[0].Type.Kind(), e.Args[1].Type.Elem.Kind()}),
	}, fixedSubject && fixedArray
}

func loadElements(v *vector.Vector, array vector.Datum) {
	v.Reset(0)
	for _, element := range types.ArrayElements(array).All() {
		v.Append(element)
	}
}

func (e *anyElement) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	operands, err := e.operands.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.Reset(operands.Rows)
	for i := range operands.Rows {
		array, result := operands.Cols[1].Get(i), vector.Null
		if !array.Null {
			loadElements(e.pairs.Cols[1], array)
			e.pairs.Rows = e.pairs.Cols[1].Len()
			e.pairs.Cols[0].Fill(operands.Cols[0].Get(i), e.pairs.Rows)
			if result, err = AnyTrue(e.test, e.pairs); err == nil {
				err = e.frame.Interrupted()
			}
			if err != nil {
				return nil, err
			}
		}
		e.out.Set(i, result)
	}
	return &e.out, nil
}

// AnyTrue is true if a test is for any row of b, else NULL if it is for any, else false.
func AnyTrue(test Evaluator, b *vector.Batch) (vector.Datum, error) {
	if b.Rows == 0 {
		return vector.BoolDatum(false), nil
	}
	v, err := test.Eval(b, nil)
	if err != nil {
		return vector.Null, err
	}
	for i, holds := range v.Ints {
		if holds != 0 && !v.IsNull(i) {
			return vector.BoolDatum(true), nil
		}
	}
	return vector.Datum{Null: slices.Contains(v.Nulls, true)}, nil
}

// inSet is = ANY of an array that is the same for all rows.
type inSet struct {
	frame                 *Frame
	subject, array        Evaluator
	subjectType, elemType *types.Type

	execution      uint64
	set            hashtable.Table
	prober         hashtable.Prober
	hasNull, isSet bool
	key            [1]*vector.Vector
	scratch, out   vector.Vector
}

func (e *inSet) load() error {
	array, err := Value(e.array)
	if err != nil {
		return err
	}
	e.execution, e.set, e.isSet = e.frame.Execution, hashtable.Table{}, !array.Null
	e.prober.Forget()
	if e.isSet {
		elements := vector.New(e.elemType.Kind())
		loadElements(elements, array)
		e.key[0], e.hasNull = e.elemType.ComparableVector(elements, &e.scratch), elements.HasNulls()
		e.set.Insert(e.key[:], elements.Len())
	}
	return nil
}

func (e *inSet) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.subject.Eval(b, rows)
	if err == nil && e.execution != e.frame.Execution {
		err = e.load()
	}
	if err != nil {
		return nil, err
	}
	if e.set.Len() == 0 {
		e.out.Fill(vector.Datum{Null: !e.isSet}, v.Len())
		return &e.out, nil
	}
	e.out.Reset(v.Len())
	e.out.AddNulls(v)
	e.key[0] = e.subjectType.ComparableVector(v, &e.scratch)
	for i, id := range e.prober.Find(&e.set, e.key[:], v.Len()) {
		if e.out.Ints[i] = vector.BoolInt(id != hashtable.Absent); e.hasNull && id == hashtable.Absent {
			e.out.SetNull(i)
		}
	}
	return &e.out, nil
}

// mapElements converts the elements of arrays.
type mapElements struct {
	frame          *Frame
	array, convert Evaluator
	from, to       *types.Type
	elements       *vector.Batch
	out            vector.Vector
}

func (c Compiler) mapElements(e *plan.Expr) (Evaluator, bool) {
	array, constant := c.compile(e.Args[0])
	from := e.Args[0].Type
	return &mapElements{
		frame: c.Frame, array: array, convert: c.Over([]plan.ColumnID{e.Column}).Compile(e.Args[1]), from: from, to: e.Type,
		elements: vector.NewBatch([]vector.Kind{from.Elem.Kind()}), out: vector.Vector{Kind: vector.Bytes},
	}, constant
}

func (e *mapElements) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	arrays, err := e.array.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.CopyRange(arrays, 0, arrays.Len())
	for i := range arrays.Len() {
		if arrays.IsNull(i) {
			continue
		}
		loadElements(e.elements.Cols[0], arrays.Get(i))
		if e.elements.Rows = e.elements.Cols[0].Len(); e.elements.Rows == 0 {
			continue
		}
		converted, err := e.convert.Eval(e.elements, nil)
		if err == nil {
			err = e.frame.Interrupted()
		}
		if err != nil {
			return nil, err
		}
		array := e.from.DecodeArray(arrays.Get(i))
		for j := range array.Elems {
			array.Elems[j] = converted.Get(j)
		}
		e.out.Set(i, e.to.EncodeArray(array))
	}
	return &e.out, nil
}
