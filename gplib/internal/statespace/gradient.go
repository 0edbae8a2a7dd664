package statespace

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// adjoints are the derivatives of the evidence in the numbers of a system.
type adjoints struct {
	ofP     []float64
	ofRate  []complex128 // by track: a change δ adds Re(δ·ofRate)
	ofPrior []float64    // by row of the chunk
	grad    []float64    // in theta

	h, v, row []float64
}

// Gradient writes Σᵢⱼ Wᵢⱼ ∂Kᵢⱼ/∂θ with W = ½(ααᵀ − K⁻¹), at the theta of the last Evidence.
func (e *Engine) Gradient(ctx context.Context, grad []float64) error {
	if e.root != nil {
		return e.filter.forRoot(e.filter.jitter).Gradient(ctx, e.worker, e.theta, grad)
	}
	f, d := e.filter, e.filter.size
	vector := func() []float64 { return make([]float64, d) }
	a := &adjoints{
		ofP: vector(), ofRate: make([]complex128, len(f.tracks)), ofPrior: make([]float64, chunkRows), grad: grad,
		h: vector(), v: vector(), row: vector(),
	}
	clear(grad)
	b := newState(d)
	for chunk := f.chunks() - 1; chunk >= 0; chunk-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch {
		case f.isSolo():
			f.soloGradient(chunk, e.starts.at(chunk), b, a)
		case f.isPair():
			f.pairGradient(chunk, e.starts.at(chunk), b, a)
		default:
			f.gradientOfChunk(chunk, e.starts.at(chunk), b, a)
		}
		f.contractNoise(a)
	}
	for i, t := range f.tracks {
		for _, s := range t.Slopes {
			grad[s.Param] += real(s.Rate * a.ofRate[i])
			for power, c := range s.Coef {
				of := a.ofP[t.first+power*t.width:]
				grad[s.Param] += factorial(power) * real(c) * of[0]
				if t.Turns {
					grad[s.Param] -= factorial(power) * imag(c) * of[1]
				}
			}
		}
	}
	for i, p := range f.Cov.Params {
		if !p.Role.Positive() && e.theta[i] != f.theta[i] { // a weight that Rescale moved
			grad[i] *= f.theta[i] / e.theta[i]
		}
	}
	return nil
}

// gradientOfChunk takes the backward state b over a chunk. With h = f − S r, the
// derivatives of the evidence at a row are
//
//	in Kᵢᵢ: ½(α² − κ),   in p: α h + S (κ p − c),   in q: α (r − α p) + c,
//
// and that in a rate is minus the lag times the trace of r hᵀ + N S over its track.
func (f *filter) gradientOfChunk(chunk int, start, b state, a *adjoints) {
	f.replay(chunk, start)
	d := f.size
	r := b[:d]
	for k := f.n - 1; k >= 0; k-- {
		f.back(k, b)
		s := f.before(k)
		p, q := f.rowVectors(k)
		a.ofPrior[k] = (f.alpha*f.alpha - f.precision) / 2
		diagonal := (1 + f.jitter) * a.ofPrior[k]
		for j := range d {
			a.v[j] = f.precision*p[j] - f.c[j]
		}
		s.times(r, a.h)
		s.times(a.v, a.row)
		for j := range d {
			a.h[j] = s[j] - a.h[j]
			a.row[j] += f.alpha*a.h[j] + diagonal*q[j]
		}
		cut := func(i, j int) float64 { return r[i]*a.h[j] + linalg.Dot(b[(i+1)*d:][:d], s[(j+1)*d:]) }
		lag := f.lagBefore(k)
		for i, t := range f.tracks {
			later, j := 1.0, t.first
			if !t.Stationary() {
				later, _ = t.Envelopes(f.X, f.lo+k)
				ofQ := f.alpha*(r[j]-f.alpha*p[j]) + f.c[j] + diagonal*p[j]
				t.ContractEnvelopes(f.X, f.lo+k, linalg.Dot(a.row[j:t.end], f.p[j:]), ofQ, a.grad)
			}
			linalg.Axpy(a.ofP[j:t.end], later, a.row[j:])
			for ; j < t.end && lag > 0; j += t.width {
				if t.Turns {
					a.ofRate[i] -= complex(lag*(cut(j, j)+cut(j+1, j+1)), lag*(cut(j, j+1)-cut(j+1, j)))
				} else if t.Rate != 0 {
					a.ofRate[i] -= complex(lag*cut(j, j), 0)
				}
			}
		}
	}
}

func (f *filter) lagBefore(k int) float64 {
	if k > 0 {
		return f.lags[k-1]
	}
	return f.times()[f.lo] - f.times()[max(0, f.lo-1)]
}

// contractNoise adds the share of the white modes in a chunk.
func (f *filter) contractNoise(a *adjoints) {
	for _, m := range f.white {
		total := 0.0
		if m.Stationary() {
			total = simd.Sum(a.ofPrior[:f.n])
		}
		for k := 0; k < f.n && !m.Stationary(); k++ {
			later, earlier := m.Envelopes(f.X, f.lo+k)
			total += a.ofPrior[k] * later * earlier
			w := a.ofPrior[k] * m.Level()
			m.ContractEnvelopes(f.X, f.lo+k, w*earlier, w*later, a.grad)
		}
		for _, s := range m.Slopes {
			a.grad[s.Param] += total * real(s.Coef[0])
		}
	}
}
