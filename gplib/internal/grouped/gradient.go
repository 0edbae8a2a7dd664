package grouped

import (
	"context"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// gradient sets grad to Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ, with W = ¼(abᵀ + baᵀ) − ½K⁻¹. For the evidence of Gaussian noise, a = b = K⁻¹y.
func (s *system) gradient(ctx context.Context, a, b *solution, v *inverse, grad []float64) error {
	clear(grad)
	ofBlock := make([]float64, len(s.cov.Params))
	err := s.invert(ctx, v, func(k int, w linalg.Matrix) error {
		lo := s.blocks[k].lo
		for i := range w.Rows {
			row := w.Row(i)[:i+1]
			simd.Axpby(row, a.alpha[lo+i]/4, b.alpha[lo:][:i+1], -0.5, row)
			simd.Axpy(row, b.alpha[lo+i]/4, a.alpha[lo:][:i+1])
		}
		err := s.evaluators[k].Contract(ctx, w, ofBlock)
		linalg.Axpy(grad[:len(ofBlock)], 1, ofBlock)
		return err
	})
	if err != nil {
		return err
	}
	for m := range s.basis {
		s.addBasisSlopes(m, a, b, v, grad)
	}
	for m := range s.white {
		s.addNoiseSlopes(&s.white[m], a, b, v, grad)
	}
	if s.knots != nil {
		return s.addKnotSlopes(ctx, a, b, v.shared, grad)
	}
	return nil
}

// addBasisSlopes contracts 2WF with the derivatives of one function's entries of F.
func (s *system) addBasisSlopes(m int, a, b *solution, v *inverse, grad []float64) {
	mode := &s.basis[m]
	sd, fitted := math.Sqrt(mode.Level()), mode.Fitted()
	if sd == 0 || !fitted && mode.Slopes == nil {
		return
	}
	total := 0.0
	for i := range a.alpha {
		at := i*s.functions + m
		k := s.weight[at]
		slope := (a.alpha[i]*b.weights[k]+b.alpha[i]*a.weights[k])/2 - v.timesF[at]
		total += slope * s.f[at]
		if fitted {
			mode.ContractEnvelopes(s.sorted, i, sd*slope, 0, grad)
		}
	}
	addLevelSlopes(mode, total/(2*mode.Level()), grad)
}

// addNoiseSlopes contracts W's diagonal with the derivatives of one white mode.
func (s *system) addNoiseSlopes(mode *cov.Mode, a, b *solution, v *inverse, grad []float64) {
	total := 0.0
	for i := range a.alpha {
		if s.floored(i) {
			continue
		}
		w := (a.alpha[i]*b.alpha[i] - v.diagonal[i]) / 2
		total += w * s.contractEnvelope(mode, i, w, grad)
	}
	addLevelSlopes(mode, total, grad)
}

// contractEnvelope adds w times the derivatives of a white mode's variance at row i, through
// its envelope alone. It returns the square of that.
func (s *system) contractEnvelope(mode *cov.Mode, i int, w float64, grad []float64) float64 {
	if mode.Stationary() {
		return 1
	}
	envelope, _ := mode.Envelopes(s.sorted, i)
	mode.ContractEnvelopes(s.sorted, i, 2*w*mode.Level()*envelope, 0, grad)
	return envelope * envelope
}

// floored reports whether the floor stands in for the noise of row i.
func (s *system) floored(i int) bool { return s.floor > 0 && s.precision[i] == 1/s.floor }

// addLevelSlopes adds w times the derivatives of a mode's level.
func addLevelSlopes(mode *cov.Mode, w float64, grad []float64) {
	for _, slope := range mode.Slopes {
		grad[slope.Param] += w * real(slope.Coef[0])
	}
}
