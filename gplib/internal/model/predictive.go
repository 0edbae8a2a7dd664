package model

import (
	"context"
	"fmt"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A Predictor is a fit, or a mixture of them.
type Predictor interface {
	// About returns the data and the parameters, by which predictions are labelled and drawn.
	About() *Estimate
	Predict(ctx context.Context, q Query) (*Predictive, error)
	// LeftOut predicts each row of the data from all the others.
	LeftOut(ctx context.Context, level float64) (*Predictive, error)
}

// About implements [Predictor].
func (f *Fit) About() *Estimate { return f.Estimate }

// DefaultLevel is the probability inside an interval, unless the user says.
const DefaultLevel = 0.95

// A Query asks for the posterior at some points.
type Query struct {
	X      cov.Points
	Extras obs.Extras // of new observations there; may be nil
	Y      []float64  // observations whose density is wanted; may be nil
	Level  float64
	Draws  int  // at most so many draws of the parameters; 0 for the usual number
	Brief  bool // costly intervals may be left out
	// Ask, if set, takes a number from the distribution of a new observation at each point, in place of its summary.
	Ask func(dist.Distribution) float64
}

// QueryOf asks how likely some rows are.
func QueryOf(rows obs.Rows, level float64) Query {
	return Query{X: rows.X, Extras: rows.Extras, Y: rows.Y, Level: level}
}

// A Predictive answers a query, point by point. It is plain data, and can travel.
type Predictive struct {
	X     cov.Points
	Level float64

	Latent   Band      // of the function; empty if there is one for each class
	Observed Band      // of a new observation; empty for classes
	Median   []float64 // of a new observation; 0 in a brief answer, unless y is transformed
	Unwarped Band      // the interval of the function in the units of y; empty unless y is transformed
	Classes  ClassPredictive

	Answers     []float64 // to the query's Ask
	OfTrials    bool      // a new share is of the query's trials, and not of endlessly many
	LogDensity  []float64 // of the query's Y
	Unexplained []float64 // the posterior's share of the prior variance
	Negative    float64   // the worst negative variance beyond rounding, or 0
	Doubts      []string
}

// A Band is a [dist.Summary] at each point.
type Band struct{ Mean, SD, Lower, Upper []float64 }

// NewBand returns n zeros.
func NewBand(n int) Band {
	return Band{Mean: make([]float64, n), SD: make([]float64, n), Lower: make([]float64, n), Upper: make([]float64, n)}
}

// Set fills in point i.
func (b Band) Set(i int, s dist.Summary) {
	b.Mean[i] = s.Mean
	b.SD[i] = s.SD
	b.Lower[i] = s.Lower
	b.Upper[i] = s.Upper
}

// A ClassPredictive is what there is to say of classes. It is empty for numbers.
type ClassPredictive struct {
	Likeliest                 []string
	Probability, Lower, Upper [][]float64 // by point and class
	// The latent functions at each point: one, or one for each class.
	Mean [][]float64
	Cov  [][][]float64
}

// NewNumeric returns a predictive of numbers that is yet to be filled in.
func NewNumeric(x cov.Points, level float64) *Predictive {
	n := x.Len()
	return &Predictive{
		X: x, Level: level, Latent: NewBand(n), Observed: NewBand(n), Median: make([]float64, n),
		LogDensity: make([]float64, n), Unexplained: make([]float64, n),
	}
}

// Warnings returns the reasons for doubt that arose on the way.
func (p *Predictive) Warnings() []string {
	if p.Negative == 0 {
		return p.Doubts
	}
	singular := fmt.Sprintf(`variances as low as %.2g were taken as 0: the covariance matrix is nearly singular; add "+noise"`, p.Negative)
	return append([]string{singular}, p.Doubts...)
}
