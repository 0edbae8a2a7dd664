package quadrature

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// ErrTooFine reports a covariance that changes too often to be followed.
var ErrTooFine = errors.New("the bounds and the data span millions of cycles or length scales, " +
	"too many to follow; check the units of the bounds")

const (
	panelNodes = 10 // of Gauss and Legendre; they reach rounding error over one step
	mostPanels = 1e7
)

// suitsLags reports whether a side is wide enough for a difference of two
// integrals from 0 to keep its digits. A narrower one is easy for a rule.
func suitsLags(width, step float64) bool { return width > 0.01*step }

// byLags averages a stationary covariance of one input. With G(t) = ∫₀ᵗ k(d) dd,
//
//	∫ k(u − x) du = G(hi − x) − G(lo − x),  ∬ k = 2 ∫₀ʷ (w − d) k(d) dd,
//
// so the cost is in proportion to the rows plus the cycles, not to their product.
func (a *averager) byLags(ctx context.Context, part *cov.Covariance, j int, step float64) (*cov.Functional, error) {
	width := a.box.Width(j)
	twice, err := a.alongLags(ctx, part, step, []float64{width}, func(d float64) float64 { return 1 - d/width })
	if err != nil {
		return nil, err
	}
	return &cov.Functional{Variance: 2 * twice[0] / width, Cross: func(ctx context.Context, x cov.Points) ([]float64, error) {
		lags := make([]float64, 0, 2*x.Len())
		for _, v := range x[j] {
			lags = append(lags, math.Abs(a.box.Lo[j]-v), math.Abs(a.box.Hi[j]-v))
		}
		slices.Sort(lags)
		integrals, err := a.alongLags(ctx, part, step, lags, func(float64) float64 { return 1 })
		if err != nil {
			return nil, err
		}
		upTo := func(t float64) float64 {
			k, _ := slices.BinarySearch(lags, math.Abs(t))
			return math.Copysign(1, t) * integrals[k]
		}
		z := make([]float64, x.Len())
		for i, v := range x[j] {
			z[i] = (upTo(a.box.Hi[j]-v) - upTo(a.box.Lo[j]-v)) / width
		}
		return z, nil
	}}, nil
}

// alongLags returns ∫₀ᵗ taper(d) k(d) dd for each t of some rising lags.
func (a *averager) alongLags(
	ctx context.Context, part *cov.Covariance, step float64, lags []float64, taper func(float64) float64,
) ([]float64, error) {
	if lags[len(lags)-1] > mostPanels*step {
		return nil, ErrTooFine
	}
	const batch = 1024 // panels
	var nodes, weights [panelNodes]float64
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], 0, 1)
	centred := *part
	centred.Columns = make([]cov.Column, len(part.Columns)) // lags have no origin to subtract
	ds := make([]float64, batch*panelNodes)
	ws := make([]float64, batch*panelNodes)
	k := linalg.New(1, batch*panelNodes)
	e := centred.Evaluator(a.worker, slices.Repeat(cov.Points{ds}, len(part.Columns)))
	zero := slices.Repeat(cov.Points{{0}}, len(part.Columns))

	integrals, owners := make([]float64, len(lags)), make([]int, 0, batch)
	for at, next := 0.0, 0; next < len(lags); {
		for owners = owners[:0]; len(owners) < batch && next < len(lags); {
			end := min(lags[next], at+step)
			for n, u := range nodes {
				i := len(owners)*panelNodes + n
				ds[i] = at + u*(end-at)
				ws[i] = weights[n] * (end - at) * taper(ds[i])
			}
			at, owners = end, append(owners, next)
			if end == lags[next] {
				next++
			}
		}
		e.Set(a.theta)
		if err := e.Cross(ctx, zero, k); err != nil {
			return nil, err
		}
		for i, v := range k.Row(0)[:len(owners)*panelNodes] {
			integrals[owners[i/panelNodes]] += ws[i] * v
		}
	}
	for i := range integrals[1:] {
		integrals[i+1] += integrals[i]
	}
	return integrals, nil
}
