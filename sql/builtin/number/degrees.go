package number

import (
	"math"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/number/libm"
)

// The functions in degrees are exact at 0, 30, 45, 60 and 90 where the true value is 0, 0.5 or 1. They get there by
// folding the angle into the first quadrant and dividing by what the C library gives at the nearest such point.

const radiansPerDegree = math.Pi / 180

var (
	sin30         = libm.Sin(toRadians(30))
	oneMinusCos60 = 1 - libm.Cos(toRadians(60))
	asinHalf      = libm.Asin(0.5)
	acosHalf      = libm.Acos(0.5)
	atanOne       = libm.Atan(1)
)

func degreeFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("degrees(float8) float8", builtin.Try1(func(x float64) (float64, error) { return float8.divide(x, radiansPerDegree) })),
		builtin.Fn("radians(float8) float8", builtin.Try1(func(x float64) (float64, error) { return float8.multiply(x, radiansPerDegree) })),
		builtin.Fn("sind(float8) float8", ofAngle(sind)),
		builtin.Fn("cosd(float8) float8", ofAngle(cosd)),
		builtin.Fn("tand(float8) float8", ofAngle(func(x float64) float64 { return unsignedZero(sind(x) / cosd(x)) })),
		builtin.Fn("cotd(float8) float8", ofAngle(func(x float64) float64 { return unsignedZero(cosd(x) / sind(x)) })),
		builtin.Fn("asind(float8) float8", within(-1, 1, asind)),
		builtin.Fn("acosd(float8) float8", within(-1, 1, acosd)),
		builtin.Fn("atand(float8) float8", builtin.Pure1(func(x float64) float64 { return libm.Atan(x) / atanOne * 45 })),
		builtin.Fn("atan2d(float8, float8) float8", builtin.Pure2(func(y, x float64) float64 { return libm.Atan2(y, x) / atanOne * 45 })),
	}
}

func toRadians(degrees float64) float64 { return degrees * radiansPerDegree }

func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

// firstQuadrant returns the angle in [0, 90] that has the sine and cosine of x, but for their signs.
func firstQuadrant(x float64) (angle, sinSign, cosSign float64) {
	angle, sinSign, cosSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sinSign = -angle, -sinSign
	}
	if angle > 180 {
		angle, sinSign = 360-angle, -sinSign
	}
	if angle > 90 {
		angle, cosSign = 180-angle, -cosSign
	}
	return angle, sinSign, cosSign
}

func sinUpTo30(x float64) float64 { return libm.Sin(toRadians(x)) / sin30 / 2 }

func cosUpTo60(x float64) float64 { return 1 - (1-libm.Cos(toRadians(x)))/oneMinusCos60/2 }

func sind(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	if angle <= 30 {
		return sign * sinUpTo30(angle)
	}
	return sign * cosUpTo60(90-angle)
}

func cosd(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	if angle <= 60 {
		return sign * cosUpTo60(angle)
	}
	return sign * sinUpTo30(90-angle)
}

func asind(x float64) float64 {
	switch {
	case x < 0:
		return -asind(-x)
	case x > 0.5:
		return 90 - acosd(x)
	}
	return libm.Asin(x) / asinHalf * 30
}

func acosd(x float64) float64 {
	if x > 0.5 {
		return libm.Acos(x) / acosHalf * 60
	}
	return 90 - asind(x)
}
