// Package libm calls the C library's transcendental functions.
//
// Those of package math often differ from them in the last bit, and a float prints with all its bits: there,
// log10(1000) is 2.9999999999999996. PostgreSQL calls the C library, so this gives its answers on the same system.
package libm

/*
#cgo LDFLAGS: -lm
#include <math.h>

// lgamma itself writes the sign to a global.
static double log_gamma(double x) { int sign; return lgamma_r(x, &sign); }
*/
import "C"

// Exp is e^x.
func Exp(x float64) float64 { return float64(C.exp(C.double(x))) }

// Log is the natural logarithm.
func Log(x float64) float64 { return float64(C.log(C.double(x))) }

// Log10 is the decimal logarithm.
func Log10(x float64) float64 { return float64(C.log10(C.double(x))) }

// Cbrt is the cube root.
func Cbrt(x float64) float64 { return float64(C.cbrt(C.double(x))) }

// Sin is the sine.
func Sin(x float64) float64 { return float64(C.sin(C.double(x))) }

// Cos is the cosine.
func Cos(x float64) float64 { return float64(C.cos(C.double(x))) }

// Tan is the tangent.
func Tan(x float64) float64 { return float64(C.tan(C.double(x))) }

// Asin is the inverse sine.
func Asin(x float64) float64 { return float64(C.asin(C.double(x))) }

// Acos is the inverse cosine.
func Acos(x float64) float64 { return float64(C.acos(C.double(x))) }

// Atan is the inverse tangent.
func Atan(x float64) float64 { return float64(C.atan(C.double(x))) }

// Sinh is the hyperbolic sine.
func Sinh(x float64) float64 { return float64(C.sinh(C.double(x))) }

// Cosh is the hyperbolic cosine.
func Cosh(x float64) float64 { return float64(C.cosh(C.double(x))) }

// Tanh is the hyperbolic tangent.
func Tanh(x float64) float64 { return float64(C.tanh(C.double(x))) }

// Asinh is the inverse hyperbolic sine.
func Asinh(x float64) float64 { return float64(C.asinh(C.double(x))) }

// Acosh is the inverse hyperbolic cosine.
func Acosh(x float64) float64 { return float64(C.acosh(C.double(x))) }

// Atanh is the inverse hyperbolic tangent.
func Atanh(x float64) float64 { return float64(C.atanh(C.double(x))) }

// Erf is the error function.
func Erf(x float64) float64 { return float64(C.erf(C.double(x))) }

// Erfc is 1 - Erf(x), without the loss of precision.
func Erfc(x float64) float64 { return float64(C.erfc(C.double(x))) }

// Gamma is the gamma function.
func Gamma(x float64) float64 { return float64(C.tgamma(C.double(x))) }

// LogGamma is the natural logarithm of |Gamma(x)|.
func LogGamma(x float64) float64 { return float64(C.log_gamma(C.double(x))) }

// Pow is x^y.
func Pow(x, y float64) float64 { return float64(C.pow(C.double(x), C.double(y))) }

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 { return float64(C.atan2(C.double(y), C.double(x))) }
