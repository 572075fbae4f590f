package libm

/*
#include <math.h>

#define COLUMN(f) static void f##_all(double *out, double *xs, long n) { for (long i = 0; i < n; i++) out[i] = f(xs[i]); }
COLUMN(exp) COLUMN(log) COLUMN(log10) COLUMN(sin) COLUMN(cos) COLUMN(asin) COLUMN(acos)

static void pow_all(double *out, double *xs, double *ys, long n) { for (long i = 0; i < n; i++) out[i] = pow(xs[i], ys[i]); }
*/
import "C"

import "unsafe"

// A call into C costs several times what these functions do, so the common ones also take a column, as long as out.

func first(xs []float64) *C.double { return (*C.double)(unsafe.SliceData(xs)) }

// ExpAll is Exp.
func ExpAll(out, xs []float64) { C.exp_all(first(out), first(xs[:len(out)]), C.long(len(out))) }

// LogAll is Log.
func LogAll(out, xs []float64) { C.log_all(first(out), first(xs[:len(out)]), C.long(len(out))) }

// Log10All is Log10.
func Log10All(out, xs []float64) { C.log10_all(first(out), first(xs[:len(out)]), C.long(len(out))) }

// SinAll is Sin.
func SinAll(out, xs []float64) { C.sin_all(first(out), first(xs[:len(out)]), C.long(len(out))) }

// CosAll is Cos.
func CosAll(out, xs []float64) { C.cos_all(first(out), first(xs[:len(out)]), C.long(len(out))) }

// AsinAll is Asin.
func AsinAll(out, xs []float64) { C.asin_all(first(out), first(xs[:len(out)]), C.long(len(out))) }

// AcosAll is Acos.
func AcosAll(out, xs []float64) { C.acos_all(first(out), first(xs[:len(out)]), C.long(len(out))) }

// PowAll is Pow.
func PowAll(out, xs, ys []float64) {
	C.pow_all(first(out), first(xs[:len(out)]), first(ys[:len(out)]), C.long(len(out)))
}
