package statespace

import (
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/simd"
)

// A lone Matérn is the commonest system, and its state fits in registers. The
// passes here are those of filter.go and gradient.go, written out for it.
// A line that assigns three numbers is one vector, or one row of a matrix.

// isSolo reports whether there is one stationary, real track of at most three numbers.
func (s *system) isSolo() bool {
	return len(s.tracks) == 1 && !s.varies && !s.tracks[0].Turns && s.tracks[0].end <= 3
}

// A soloState is a vector and the upper triangle of a matrix.
type soloState struct{ v0, v1, v2, m00, m01, m02, m11, m12, m22 float64 }

// A soloRow is the state before a row, and its g.
type soloRow struct {
	soloState
	g0, g1, g2 float64
}

func (s state) toSolo() soloState {
	if len(s) == 2*3 {
		return soloState{v0: s[0], v1: s[1], m00: s[2], m01: s[3], m11: s[5]}
	}
	return soloState{s[0], s[1], s[2], s[4], s[5], s[6], s[9], s[10], s[14]}
}

// setSolo keeps only the first order numbers. The others never reach them.
func (s state) setSolo(o soloState, d, order int) {
	full := [4][3]float64{{o.v0, o.v1, o.v2}, {o.m00, o.m01, o.m02}, {o.m01, o.m11, o.m12}, {o.m02, o.m12, o.m22}}
	for i := range order + 1 {
		copy(s[i*d:], full[i][:order])
	}
}

func (f *filter) soloP() (p0, p1, p2 float64) {
	var p [3]float64
	copy(p[:], f.p)
	return p[0], p[1], p[2]
}

// soloForward leaves the decays in f.scratch.
func (f *filter) soloForward(s state, record bool) {
	decays := f.scratch
	simd.Affine(decays, -real(f.tracks[0].Rate), f.lags, 0)
	simd.Exp(decays, decays)
	if record {
		f.solo = resized(f.solo, f.n)
	}
	o := s.toSolo()
	f0, f1, f2, s00, s01, s02, s11, s12, s22 := o.v0, o.v1, o.v2, o.m00, o.m01, o.m02, o.m11, o.m12, o.m22
	p0, p1, p2 := f.soloP()
	n := len(decays)
	y, prior, lags, errs, variances := f.y[:n], f.prior[:n], f.lags[:n], f.errs[:n], f.variances[:n]
	for k, decay := range decays {
		u0, u1, u2 := p0*s00+p1*s01+p2*s02, p0*s01+p1*s11+p2*s12, p0*s02+p1*s12+p2*s22
		e, variance := y[k]-p0*f0-p1*f1-p2*f2, (prior[k]-p0*u0)-(p1*u1+p2*u2)
		errs[k], variances[k] = e, variance
		if record {
			f.solo[k] = soloRow{soloState{f0, f1, f2, s00, s01, s02, s11, s12, s22}, 1 - u0, -u1, -u2}
		}
		// The state and g are moved apart, so that neither waits for the division.
		inverse, d, square := 1/variance, lags[k], decay*decay
		h := d * d / 2
		g0 := 1 - u0
		g0, g1, g2 := decay*g0, decay*(d*g0-u1), decay*(h*g0-d*u1-u2)
		t10, t11 := s01+d*s00, s11+d*s01
		t20, t21, t22 := s02+d*s01+h*s00, s12+d*s11+h*s01, s22+d*s12+h*s02
		s00, s01, s02 = square*s00+g0*g0*inverse, square*t10+g0*g1*inverse, square*t20+g0*g2*inverse
		s11, s12 = square*(t11+d*t10)+g1*g1*inverse, square*(t21+d*t20)+g1*g2*inverse
		s22 = square*(t22+d*t21+h*t20) + g2*g2*inverse
		e *= inverse
		f0, f1, f2 = decay*f0+g0*e, decay*(f1+d*f0)+g1*e, decay*(f2+d*f1+h*f0)+g2*e
	}
	s.setSolo(soloState{f0, f1, f2, s00, s01, s02, s11, s12, s22}, f.size, f.tracks[0].end)
}

// soloGradient is gradientOfChunk.
func (f *filter) soloGradient(chunk int, start, b state, a *adjoints) {
	var room [4 * 5]float64
	f.load(chunk)
	f.soloForward(append(room[:0], start...), true)
	o := b.toSolo()
	r0, r1, r2, n00, n01, n02, n11, n12, n22 := o.v0, o.v1, o.v2, o.m00, o.m01, o.m02, o.m11, o.m12, o.m22
	p0, p1, p2 := f.soloP()
	var of0, of1, of2, ofRate float64
	for k := f.n - 1; k >= 0; k-- {
		s, decay, d, inverse := &f.solo[k], f.scratch[k], f.lags[k], 1/f.variances[k]
		h, square := d*d/2, decay*decay
		r0, r1, r2 = decay*(r0+d*r1+h*r2), decay*(r1+d*r2), decay*r2
		t00, t01, t02 := n00+d*n01+h*n02, n01+d*n11+h*n12, n02+d*n12+h*n22
		t11, t12 := n11+d*n12, n12+d*n22
		n00, n01, n02 = square*(t00+d*t01+h*t02), square*(t01+d*t02), square*t02
		n11, n12, n22 = square*(t11+d*t12), square*t12, square*n22

		w0, w1, w2 := s.g0*inverse, s.g1*inverse, s.g2*inverse
		c0, c1, c2 := n00*w0+n01*w1+n02*w2, n01*w0+n11*w1+n12*w2, n02*w0+n12*w1+n22*w2
		alpha, kappa := f.errs[k]*inverse-w0*r0-w1*r1-w2*r2, inverse+w0*c0+w1*c1+w2*c2
		r0, r1, r2 = r0+alpha*p0, r1+alpha*p1, r2+alpha*p2
		v0, v1, v2 := kappa*p0-c0, kappa*p1-c1, kappa*p2-c2
		n00, n01, n02 = n00+p0*(v0-c0), n01+p0*v1-c0*p1, n02+p0*v2-c0*p2
		n11, n12, n22 = n11+p1*(v1-c1), n12+p1*v2-c1*p2, n22+p2*(v2-c2)

		h0, h1, h2 := s.v0-s.m00*r0-s.m01*r1-s.m02*r2, s.v1-s.m01*r0-s.m11*r1-s.m12*r2, s.v2-s.m02*r0-s.m12*r1-s.m22*r2
		a.ofPrior[k] = (alpha*alpha - kappa) / 2
		of0 += alpha*h0 + s.m00*v0 + s.m01*v1 + s.m02*v2 + (1+f.jitter)*a.ofPrior[k]
		of1 += alpha*h1 + s.m01*v0 + s.m11*v1 + s.m12*v2
		of2 += alpha*h2 + s.m02*v0 + s.m12*v1 + s.m22*v2
		offDiagonal := n01*s.m01 + n02*s.m02 + n12*s.m12
		ofRate -= f.lagBefore(k) * (r0*h0 + r1*h1 + r2*h2 + n00*s.m00 + n11*s.m11 + n22*s.m22 + 2*offDiagonal)
	}
	linalg.Axpy(a.ofP[:f.tracks[0].end], 1, []float64{of0, of1, of2})
	a.ofRate[0] += complex(ofRate, 0)
	b.setSolo(soloState{r0, r1, r2, n00, n01, n02, n11, n12, n22}, f.size, f.tracks[0].end)
}
