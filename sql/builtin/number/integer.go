package number

import (
	"math"
	"strconv"

	"github.com/tarn/tarn/sql/builtin"
)

// An intType is one width of integer. All are held in an int64, so they differ only in the results that they refuse.
type intType struct {
	name     string
	bits     uint
	errRange error
}

var (
	smallint = &intType{"int2", 16, outOfRange("smallint out of range")}
	integer  = &intType{"int4", 32, outOfRange("integer out of range")}
	bigint   = &intType{"int8", 64, outOfRange("bigint out of range")}
	intTypes = []*intType{smallint, integer, bigint}
)

func integerFuncs() (funcs []builtin.Func) {
	for i, x := range intTypes {
		for j, y := range intTypes {
			funcs = append(funcs, intTypes[max(i, j)].arithmeticFuncs(x.name, y.name)...)
		}
		funcs = append(funcs, x.sameWidthFuncs()...)
	}
	for _, t := range []*intType{integer, bigint} {
		funcs = append(funcs,
			fn(builtin.Try2(t.gcd), "gcd(%s, %[1]s) %[1]s", t.name),
			fn(builtin.Try2(t.lcm), "lcm(%s, %[1]s) %[1]s", t.name),
			fn(t.inBase(2), "to_bin(%s) text", t.name),
			fn(t.inBase(8), "to_oct(%s) text", t.name),
			fn(t.inBase(16), "to_hex(%s) text", t.name),
		)
	}
	return funcs
}

// binaryOperator declares an operator of two integer or two float types under its function's name, such as int4pl or
// float48div.
func binaryOperator(symbol, suffix, x, y, result string, impl builtin.Impl) builtin.Func {
	prefix := x
	if x != y {
		prefix += y[len(y)-1:]
	}
	return fn(impl, "%s%s(%s, %s) %s", prefix, suffix, x, y, result).Operator(symbol)
}

// arithmeticFuncs declares the operators on x and y, of which t is the wider.
func (t *intType) arithmeticFuncs(x, y string) []builtin.Func {
	return []builtin.Func{
		binaryOperator("+", "pl", x, y, t.name, t.kernel(addInts).Before(builtin.Try2(t.add))),
		binaryOperator("-", "mi", x, y, t.name, t.kernel(subtractInts).Before(builtin.Try2(t.subtract))),
		binaryOperator("*", "mul", x, y, t.name, t.kernel(multiplyInts).Before(builtin.Try2(t.multiply))),
		binaryOperator("/", "div", x, y, t.name, t.kernel(divideInts).Before(builtin.Try2(t.divide))),
	}
}

func (t *intType) sameWidthFuncs() []builtin.Func {
	mod, abs := t.kernel(moduloInts).Before(builtin.Try2(modulo)), kernel(t.absolute).Before(builtin.Try1(t.abs))
	shiftMask := int64(max(t.bits, 32) - 1) // As the processor does, which shifts a smallint as an integer.
	return []builtin.Func{
		fn(mod, "%smod(%[1]s, %[1]s) %[1]s", t.name).Operator("%"),
		fn(mod, "mod(%s, %[1]s) %[1]s", t.name),
		fn(abs, "%sabs(%[1]s) %[1]s", t.name).Operator("@"),
		fn(abs, "abs(%s) %[1]s", t.name),
		fn(builtin.Try1(t.negate), "%sum(%[1]s) %[1]s", t.name).Operator("-"),
		fn(builtin.Pure1(identity[int64]), "%sup(%[1]s) %[1]s", t.name).Operator("+"),
		fn(builtin.Pure1(func(x int64) int64 { return ^x }), "%snot(%[1]s) %[1]s", t.name).Operator("~"),
		fn(builtin.Pure2(func(x, y int64) int64 { return x & y }), "%sand(%[1]s, %[1]s) %[1]s", t.name).Operator("&"),
		fn(builtin.Pure2(func(x, y int64) int64 { return x | y }), "%sor(%[1]s, %[1]s) %[1]s", t.name).Operator("|"),
		fn(builtin.Pure2(func(x, y int64) int64 { return x ^ y }), "%sxor(%[1]s, %[1]s) %[1]s", t.name).Operator("#"),
		fn(builtin.Pure2(func(x, n int64) int64 { return t.wrap(x << (n & shiftMask)) }), "%sshl(%[1]s, int4) %[1]s", t.name).Operator("<<"),
		fn(builtin.Pure2(func(x, n int64) int64 { return x >> (n & shiftMask) }), "%sshr(%[1]s, int4) %[1]s", t.name).Operator(">>"),
	}
}

// wrap keeps the low bits of x.
func (t *intType) wrap(x int64) int64 { return x << (64 - t.bits) >> (64 - t.bits) }

// check refuses an x that overflowed 64 bits or that t cannot hold.
func (t *intType) check(x int64, overflowed bool) (int64, error) {
	if overflowed || t.wrap(x) != x {
		return 0, t.errRange
	}
	return x, nil
}

func (t *intType) add(x, y int64) (int64, error) { return t.check(x+y, (x+y < x) != (y < 0)) }

func (t *intType) subtract(x, y int64) (int64, error) { return t.check(x-y, (x-y > x) != (y < 0)) }

func (t *intType) negate(x int64) (int64, error) { return t.subtract(0, x) }

func (t *intType) abs(x int64) (int64, error) { return t.check(max(x, -x), x == math.MinInt64) }

func (t *intType) multiply(x, y int64) (int64, error) {
	if x == -1 {
		return t.negate(y)
	}
	return t.check(x*y, x != 0 && x*y/x != y)
}

func (t *intType) divide(x, y int64) (int64, error) {
	switch y {
	case 0:
		return 0, errDivisionByZero
	case -1:
		return t.negate(x)
	}
	return x / y, nil
}

func modulo(x, y int64) (int64, error) {
	if y == 0 {
		return 0, errDivisionByZero
	}
	return x % y, nil
}

func (t *intType) gcd(x, y int64) (int64, error) {
	for y != 0 {
		x, y = y, x%y
	}
	return t.abs(x)
}

func (t *intType) lcm(x, y int64) (int64, error) {
	if x == 0 || y == 0 {
		return 0, nil
	}
	divisor, err := t.gcd(x, y)
	if err != nil {
		return 0, err
	}
	multiple, err := t.multiply(x/divisor, y)
	if err != nil {
		return 0, err
	}
	return t.abs(multiple)
}

// inBase prints the two's complement bits.
func (t *intType) inBase(base int) builtin.Impl {
	return builtin.Pure1(func(x int64) string { return strconv.FormatUint(uint64(x)&(1<<t.bits-1), base) })
}
