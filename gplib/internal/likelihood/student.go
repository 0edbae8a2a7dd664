package likelihood

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Outliers swamp the scale once they are 1/(df + 1) of the rows, so the least df allows half.
const minDF, maxDF = 1, 100

var student = Kind{
	Name:           "student",
	Doc:            "f plus Student's t, scaled by the covariance's noise, so that outliers are ignored",
	Link:           identityLink,
	Params:         []Spec{{Name: "df", Doc: "degrees of freedom", Start: 4, Lo: minDF, Hi: maxDF, Least: leastDF, Note: noteOnDF}},
	Extras:         []string{obs.Errors},
	ScaleFromNoise: true,
	Centre:         additiveCentre("the median of y", dist.Median),
	Method:         always("variational"),
	Collapsed:      "fix the noise or give student a larger df",
	New: func(psi []float64) Density {
		return studentDensity{df: psi[0], logConstant: distuv.StudentsT{Sigma: 1, Nu: psi[0]}.LogProb(0)}
	},
}

func noteOnDF(df float64, _ []float64) string {
	if df < maxDF/2 {
		return ""
	}
	return `the noise has no outliers to speak of, so "gaussian" would serve`
}

// leastDF serves data in which a share of the rows have one value. As the scale falls
// to 0 each of them gains log(1/scale) and each other row loses df times that, so the
// evidence has no maximum unless df > share/(1 − share). A fitted df stays above twice that.
func leastDF(y []float64, output string) (least float64, warning string) {
	value, share := dist.Mode(y)
	least = min(maxDF, 2*share/(1-share))
	if share <= 0.5 || share == 1 {
		return least, ""
	}
	return least, fmt.Sprintf("%s is exactly %g in %s of the rows. Student's t would collapse onto them, "+
		`so its df was kept at %.3g or more, and outliers weigh more; for counts use "poisson", and to ignore the other rows, "student(df=1)"`,
		output, cmp.Or(value, 0), phrase.Percent(math.Round(100*share)/100), least)
}

// studentDensity is y = f + scale·t, where t has Student's distribution.
type studentDensity struct{ df, logConstant float64 }

// at returns the log density at a squared residual, and the precision of the
// Gaussian that touches it there from below.
func (s studentDensity) at(d Datum, square float64) (value, weight float64) {
	spread := s.df * d.Scale * d.Scale
	return s.logConstant - math.Log(d.Scale) - (s.df+1)/2*math.Log1p(square/spread), (s.df + 1) / (spread + square)
}

func (s studentDensity) Log(d Datum, f float64) Taylor {
	r := d.Y - f
	value, w := s.at(d, r*r)
	pull := 2 * w * r / (s.df + 1) // ∂ log w/∂f
	return Taylor{Value: value, D1: w * r, D2: w * (r*pull - 1), D3: w * pull * (2*r*pull - 3)}
}

func (studentDensity) Knee(d Datum) (centre, width float64) { return d.Y, 1.5 * d.Scale }

func (studentDensity) Guess(d Datum) (f, precision float64) { return d.Y, 1 / (d.Scale * d.Scale) }

// expect is a lower bound: the log density is convex in the squared residual, so
// Jensen's inequality moves the expectation inside. Its precision is positive
// even where the density is not log-concave (Tipping and Lawrence 2005).
func (s studentDensity) expect(d Datum, mean, variance float64) Expected {
	r := d.Y - mean
	value, w := s.at(d, r*r+variance)
	return Expected{Value: value, Slope: w * r, Precision: w}
}

// Moments takes the variance of t as for 3 degrees of freedom where there are
// fewer: it soars below 3, and is infinite from 2 down.
func (s studentDensity) Moments(d Datum, mean, variance float64) (float64, float64) {
	return mean, variance + d.Scale*d.Scale/(1-2/max(3, s.df))
}

func (s studentDensity) CDF(d Datum, f float64) float64 {
	t := (d.Y - f) / d.Scale
	if s.df == 1 {
		return 0.5 + math.Atan(t)/math.Pi
	}
	return distuv.StudentsT{Sigma: 1, Nu: s.df}.CDF(t)
}

func (s studentDensity) Rand(d Datum, f float64, random *rand.Rand) float64 {
	return distuv.StudentsT{Mu: f, Sigma: d.Scale, Nu: s.df, Src: random}.Rand()
}
