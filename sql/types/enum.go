package types

import (
	"math/big"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// An EnumLabel is one value of an enum.
type EnumLabel struct {
	Name string
	// Position is how the value is held, and never changes: stored values and keys outlast new and renamed labels.
	// It is a decimal numeral whose whole part has a fixed width. So positions order bytewise, and there is always room
	// between two.
	Position string
	// SortOrder is pg_enum.enumsortorder, which is renumbered when it runs out of digits.
	SortOrder float32
	// Uncommitted marks a label that the current transaction added to an enum that it did not create.
	Uncommitted bool `json:"-"`
}

// Value returns the label as a value of the enum t.
func (l EnumLabel) Value(t *Type) (Datum, error) {
	if l.Uncommitted {
		return Datum{}, pgerror.New(pgerror.UnsafeNewEnumValueUsage, `unsafe use of new value "%s" of enum type %s`, l.Name, t).
			WithHint("New enum values must be committed before they can be used.")
	}
	return Datum{Str: l.Position}, nil
}

// enumOrigin is the position before the first, far from where the width would change.
const enumOrigin = 5_000_000

func (l EnumLabel) number() *big.Rat {
	n, _ := new(big.Rat).SetString(l.Position)
	return n
}

// AddEnumLabel returns a copy of labels with a new one at the given index: len(labels) puts it last.
func AddEnumLabel(labels []EnumLabel, at int, name string) ([]EnumLabel, error) {
	if err := checkEnumLabel(labels, name); err != nil {
		return nil, err
	}
	n := big.NewRat(1, 1)
	switch {
	case len(labels) == 0:
		n.SetInt64(enumOrigin + 1)
	case at == 0:
		n.Sub(labels[0].number(), n)
	case at == len(labels):
		n.Add(labels[at-1].number(), n)
	default:
		n.Add(labels[at-1].number(), labels[at].number()).Mul(n, big.NewRat(1, 2))
	}
	digits, _ := n.FloatPrec()
	labels = slices.Clone(labels)
	added := EnumLabel{Name: name, Position: n.FloatString(digits), SortOrder: makeRoom(labels, at)}
	return slices.Insert(labels, at, added), nil
}

// makeRoom returns the SortOrder for a new label at an index. It renumbers the others if need be.
func makeRoom(labels []EnumLabel, at int) float32 {
	switch {
	case len(labels) == 0:
		return 1
	case at == 0:
		return labels[0].SortOrder - 1
	case at == len(labels):
		return labels[at-1].SortOrder + 1
	}
	before, after := labels[at-1].SortOrder, labels[at].SortOrder
	if middle := (before + after) / 2; before < middle && middle < after {
		return middle
	}
	for i := range labels {
		labels[i].SortOrder = float32(i + 1)
	}
	return float32(at) + 0.5
}

// RenameEnumLabel returns a copy of labels in which one has another name.
func RenameEnumLabel(labels []EnumLabel, from, to string) ([]EnumLabel, error) {
	i, err := FindEnumLabel(labels, from)
	if err == nil {
		err = checkEnumLabel(labels, to)
	}
	if err != nil {
		return nil, err
	}
	labels = slices.Clone(labels)
	labels[i].Name = to
	return labels, nil
}

// FindEnumLabel returns the index of the label that ALTER TYPE names.
func FindEnumLabel(labels []EnumLabel, name string) (int, error) {
	if i := indexOfLabel(labels, name); i >= 0 {
		return i, nil
	}
	return 0, pgerror.New(pgerror.InvalidParameterValue, `"%s" is not an existing enum label`, name)
}

func indexOfLabel(labels []EnumLabel, name string) int {
	return slices.IndexFunc(labels, func(l EnumLabel) bool { return l.Name == name })
}

func checkEnumLabel(labels []EnumLabel, name string) error {
	const maxBytes = 63
	if len(name) > maxBytes {
		return pgerror.New(pgerror.InvalidName, `invalid enum label "%s"`, name).WithDetail("Labels must be %d bytes or less.", maxBytes)
	}
	if indexOfLabel(labels, name) >= 0 {
		return pgerror.New(pgerror.DuplicateObject, `enum label "%s" already exists`, name)
	}
	return nil
}

// enumLabels maps a weak pointer to each enum type to its labels.
var enumLabels sync.Map

// Labels returns the labels of an enum, in order. The caller must not change them.
func (t *Type) Labels() []EnumLabel {
	found, _ := enumLabels.Load(weak.Make(t.Underlying()))
	labels, _ := found.([]EnumLabel)
	return labels
}

// NewEnum returns an enum type. Its labels are in order, as AddEnumLabel makes them.
func NewEnum(oid, arrayOID OID, name string, labels []EnumLabel) *Type {
	t := &Type{OID: oid, ArrayOID: arrayOID, Name: name, SQLName: name, Category: EnumCategory, Len: 4, Logical: vector.Text}
	byName := make(map[string]EnumLabel, len(labels))
	for _, l := range labels {
		byName[l.Name] = l
	}
	t.Parse = func(_ *Env, s string) (Datum, error) {
		if label, ok := byName[s]; ok {
			return label.Value(t)
		}
		if err := CheckEncoding(s); err != nil {
			return Datum{}, err
		}
		return Datum{}, pgerror.New(pgerror.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t, s)
	}
	t.Format = func(_ *Env, dst []byte, d Datum) []byte {
		if i, ok := slices.BinarySearchFunc(labels, d.Str, func(l EnumLabel, p string) int { return strings.Compare(l.Position, p) }); ok {
			return append(dst, labels[i].Name...)
		}
		return append(dst, d.Str...) // A label newer than t has no name yet.
	}
	t.Receive, t.Send = t.Parse, t.Format
	enumLabels.Store(weak.Make(t), labels)
	runtime.AddCleanup(t, func(key weak.Pointer[Type]) { enumLabels.Delete(key) }, weak.Make(t))
	return withArray(t)
}
