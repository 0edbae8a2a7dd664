package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// Student is y = f + scale·t, where t has Student's distribution. Its heavy
// tails let a fit ignore outliers.
type Student struct {
	df, logConstant float64
	least           float64 // of a fitted df; 0 for a fixed one
}

// The range of fitted degrees of freedom. Outliers swamp the scale once they are
// 1/(df + 1) of the rows, so the least allows half.
const MinDF, MaxDF = 1, 100

// NewStudent returns the likelihood with df degrees of freedom or, for 0, with as many as suit the data.
func NewStudent(df float64) Student {
	if df == 0 {
		return Student{least: MinDF}.with(MinDF)
	}
	return Student{}.with(df)
}

func (s Student) with(df float64) Student {
	return Student{df, distuv.StudentsT{Sigma: 1, Nu: df}.LogProb(0), s.least}
}

// DF returns the degrees of freedom, and whether they are fitted.
func (s Student) DF() (df float64, fitted bool) { return s.df, s.least > 0 }

// LeastDF returns the lower limit of fitted degrees of freedom, and 0 for fixed ones.
func (s Student) LeastDF() float64 { return s.least }

// Tied returns the likelihood for data in which that share of the rows have one value.
// As the scale falls to 0 each of them gains log(1/scale) and each other row loses df
// times that, so the evidence has no maximum unless df > share/(1 − share). A fitted
// df stays above twice that.
func (s Student) Tied(share float64) Student {
	if s.least == 0 {
		return s
	}
	s.least = max(MinDF, min(MaxDF, 2*share/(1-share)))
	return s.with(s.least)
}

// Reshape implements [Scaled], by false position with the Illinois rule on the bound's slope in df.
func (s Student) Reshape(data []Datum, mean, variance []float64) Scaled {
	if s.least == 0 {
		return s
	}
	squares, logs := make([]float64, len(data)), make([]float64, len(data))
	for i, d := range data {
		squares[i] = ((d.Y-mean[i])*(d.Y-mean[i]) + variance[i]) / (d.Scale * d.Scale)
	}
	slope := func(df float64) float64 {
		slope := float64(len(data)) * (mathext.Digamma((df+1)/2) - mathext.Digamma(df/2) - 1/df)
		simd.Affine(logs, 1/df, squares, 0)
		for _, q := range logs {
			slope += (df + 1) / df * q / (1 + q)
		}
		simd.Log1p(logs, logs)
		return (slope - simd.Sum(logs)) * df * df // which is nearer to a straight line
	}
	lo, hi := s.least, float64(MaxDF)
	rise, fall := slope(lo), slope(hi)
	if !(rise > 0) {
		return s.with(lo)
	}
	df := hi
	for k, rose := 0, false; k < 100 && fall < 0; k++ {
		last := df
		df = lo + (hi-lo)*rise/(rise-fall)
		at := slope(df)
		if k > 0 && rose == (at > 0) {
			rise, fall = rise/2, fall/2
		}
		if rose = at > 0; rose {
			lo, rise = df, at
		} else {
			hi, fall = df, at
		}
		if math.Abs(df-last) < 1e-11*df {
			break
		}
	}
	return s.with(df)
}

// at returns the log density at a squared residual, and the precision of the
// Gaussian that touches it there from below.
func (s Student) at(d Datum, square float64) (value, weight float64) {
	spread := s.df * d.Scale * d.Scale
	return s.logConstant - math.Log(d.Scale) - (s.df+1)/2*math.Log1p(square/spread), (s.df + 1) / (spread + square)
}

// Log implements [Likelihood].
func (s Student) Log(d Datum, f float64) Taylor {
	r := d.Y - f
	value, w := s.at(d, r*r)
	pull := 2 * w * r / (s.df + 1) // ∂ log w/∂f
	return Taylor{value, w * r, w * (r*pull - 1), w * pull * (2*r*pull - 3)}
}

// Knee implements [Likelihood].
func (s Student) Knee(d Datum) (centre, width float64) { return d.Y, 1.5 * d.Scale }

// Guess implements [Likelihood].
func (Student) Guess(d Datum) (f, precision float64) { return d.Y, 1 / (d.Scale * d.Scale) }

// expect is a lower bound: the log density is convex in the squared residual, so
// Jensen's inequality moves the expectation inside. Its precision is positive
// even where the density is not log-concave (Tipping and Lawrence 2005).
func (s Student) expect(d Datum, mean, variance float64) Expected {
	r := d.Y - mean
	value, w := s.at(d, r*r+variance)
	return Expected{value, w * r, w}
}

// ScaleSlope implements [Scaled].
func (s Student) ScaleSlope(d Datum, mean, variance float64) float64 {
	square := (d.Y-mean)*(d.Y-mean) + variance
	_, w := s.at(d, square)
	return (w*square - 1) / (2 * d.Scale * d.Scale)
}

// Check implements [Numeric].
func (Student) Check(float64) error { return nil }

// Centre is the median, which no outlier can drag.
func (Student) Centre(y []float64) float64 {
	sorted := slices.Sorted(slices.Values(y))
	return sorted[(len(y)-1)/2]/2 + sorted[len(y)/2]/2
}

// Level implements [Numeric].
func (Student) Level(f float64) float64 { return f }

// Moments implements [Numeric]. The variance of t soars below 3 degrees of freedom
// and is infinite from 2 down, so there it is taken as for 3.
func (s Student) Moments(mean, variance, scale float64) (float64, float64) {
	return mean, variance + scale*scale/(1-2/max(3, s.df))
}

// CDF implements [Numeric].
func (s Student) CDF(d Datum, f float64) float64 {
	t := (d.Y - f) / d.Scale
	if s.df == 1 {
		return 0.5 + math.Atan(t)/math.Pi
	}
	return distuv.StudentsT{Sigma: 1, Nu: s.df}.CDF(t)
}

// Whole implements [Numeric].
func (Student) Whole() bool { return false }
