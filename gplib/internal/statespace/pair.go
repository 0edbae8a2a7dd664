package statespace

// A lone oscillator has a state of two numbers, which fits in registers as a lone
// Matérn's does. The passes here are those of filter.go and gradient.go, written out for it.

// isPair reports whether the whole transition is one turn, under no envelope.
func (s *system) isPair() bool { return s.size == 2 && len(s.shears) == 0 && !s.varies }

// apply returns A v.
func (u turn) apply(v0, v1 float64) (float64, float64) { return u.a*v0 - u.s*v1, u.s*v0 + u.b*v1 }

// sandwich returns the upper triangle of A M Aᵀ.
func (u turn) sandwich(m00, m01, m11 float64) (float64, float64, float64) {
	t00, t10 := u.a*m00-u.s*m01, u.s*m00+u.b*m01
	t01, t11 := u.a*m01-u.s*m11, u.s*m01+u.b*m11
	return u.a*t00 - u.s*t01, u.s*t00 + u.b*t01, u.s*t10 + u.b*t11
}

func (f *filter) pairForward(s state, record bool) {
	f.fillTurns(f.lags, f.turns, f.waves)
	if record {
		f.solo = resized(f.solo, f.n)
	}
	f0, f1, s00, s01, s11 := s[0], s[1], s[2], s[3], s[5]
	p0, p1, q0, q1 := f.p[0], f.p[1], f.q[0], f.q[1]
	y, prior, errs, variances := f.y[:f.n], f.prior[:f.n], f.errs[:f.n], f.variances[:f.n]
	for k, u := range f.turns[:f.n] {
		u0, u1 := p0*s00+p1*s01, p0*s01+p1*s11
		e, variance := y[k]-p0*f0-p1*f1, prior[k]-p0*u0-p1*u1
		errs[k], variances[k] = e, variance
		g0, g1 := q0-u0, q1-u1
		if record {
			f.solo[k] = soloRow{soloState{v0: f0, v1: f1, m00: s00, m01: s01, m11: s11}, g0, g1, 0}
		}
		inverse := 1 / variance
		g0, g1 = u.apply(g0, g1)
		f0, f1 = u.apply(f0, f1)
		s00, s01, s11 = u.sandwich(s00, s01, s11)
		s00, s01, s11 = s00+g0*g0*inverse, s01+g0*g1*inverse, s11+g1*g1*inverse
		e *= inverse
		f0, f1 = f0+g0*e, f1+g1*e
	}
	s[0], s[1], s[2], s[3], s[4], s[5] = f0, f1, s00, s01, s01, s11
}

// pairGradient is gradientOfChunk.
func (f *filter) pairGradient(chunk int, start, b state, a *adjoints) {
	var room [2 * 3]float64
	f.load(chunk)
	f.pairForward(append(room[:0], start...), true)
	r0, r1, n00, n01, n11 := b[0], b[1], b[2], b[3], b[5]
	p0, p1, q0, q1 := f.p[0], f.p[1], f.q[0], f.q[1]
	var of0, of1, cut00, cut11, twist float64
	for k := f.n - 1; k >= 0; k-- {
		s, u, inverse := &f.solo[k], f.turns[k], 1/f.variances[k]
		u.s = -u.s
		r0, r1 = u.apply(r0, r1)
		n00, n01, n11 = u.sandwich(n00, n01, n11)

		w0, w1 := s.g0*inverse, s.g1*inverse
		c0, c1 := n00*w0+n01*w1, n01*w0+n11*w1
		alpha, kappa := f.errs[k]*inverse-w0*r0-w1*r1, inverse+w0*c0+w1*c1
		r0, r1 = r0+alpha*p0, r1+alpha*p1
		v0, v1 := kappa*p0-c0, kappa*p1-c1
		n00, n01, n11 = n00+p0*(v0-c0), n01+p0*v1-c0*p1, n11+p1*(v1-c1)

		h0, h1 := s.v0-s.m00*r0-s.m01*r1, s.v1-s.m01*r0-s.m11*r1
		a.ofPrior[k] = (alpha*alpha - kappa) / 2
		diagonal := (1 + f.jitter) * a.ofPrior[k]
		of0 += alpha*h0 + s.m00*v0 + s.m01*v1 + diagonal*q0
		of1 += alpha*h1 + s.m01*v0 + s.m11*v1 + diagonal*q1
		lag := f.lagBefore(k)
		cut00 += lag * (r0*h0 + n00*s.m00 + n01*s.m01)
		cut11 += lag * (r1*h1 + n01*s.m01 + n11*s.m11)
		twist += lag * (r0*h1 - r1*h0 + (n00-n11)*s.m01 + n01*(s.m11-s.m00))
	}
	a.ofP[0] += of0
	a.ofP[1] += of1
	for i, t := range f.tracks {
		if t.Turns {
			a.ofRate[i] -= complex(cut00+cut11, twist)
		} else {
			a.ofRate[i] -= complex([]float64{cut00, cut11}[i], 0)
		}
	}
	b[0], b[1], b[2], b[3], b[4], b[5] = r0, r1, n00, n01, n01, n11
}
