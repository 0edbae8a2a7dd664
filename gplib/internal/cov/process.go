package cov

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A Process is a stationary Gauss–Markov process of unit variance: f = hᵀx, where
// over a lag the state moves by x ← A x + G w, for standard normal w. One
// goroutine may use it at a time.
type Process interface {
	// Loading returns h.
	Loading() []float64
	// Step writes A and a lower triangular G. An infinite lag gives A = 0 and a
	// root of the stationary covariance. For a negative lag only A has a meaning.
	Step(lag float64, a, g linalg.Matrix)
}

// A Started process is one that begins at some place, and so is not stationary. It takes no infinite lag.
type Started interface {
	// Between is Step from one place to another. From −Inf it gives A = 0 and a root of the covariance at to.
	Between(from, to float64, a, g linalg.Matrix)
	// Variance returns that of f at a place.
	Variance(t float64) float64
}

// A markov formula is a term whose past is summed up in a state. It has a
// state-space form of each kind.
type markov interface {
	waves(theta []float64) []Mode
	process(theta []float64) Process
}

// forgotten is the number of decay times after which nothing is left of a state,
// and before which no product of its numbers is subnormal.
const forgotten = 150

// Process returns the process whose covariance is that of one of the
// [Covariance.Components], apart from its level, its envelope and its clock.
func (m *Mode) Process(theta []float64) Process {
	var factors []Process
	for _, term := range m.markovs {
		factors = append(factors, term.process(theta))
	}
	if m.Turns {
		factors = append(factors, rotation(imag(m.Rate)))
	}
	if len(factors) == 0 {
		return still{}
	}
	p := factors[0]
	for _, factor := range factors[1:] {
		p = newProductProcess(p, factor)
	}
	return p
}

// ProcessSize returns the size of that process's state without making it. Past
// [MaxModes] it may count too few.
func (m *Mode) ProcessSize(theta []float64) int {
	size := 1
	if m.Turns {
		size = 2
	}
	for _, term := range m.markovs {
		size = min(size*len(term.process(theta).Loading()), MaxModes+1)
	}
	return size
}

// still is the process that keeps its first value.
type still struct{}

func (still) Loading() []float64 { return []float64{1} }

func (still) Step(lag float64, a, g linalg.Matrix) {
	kept := 1.0
	if math.IsInf(lag, 1) {
		kept = 0
	}
	a.Set(0, 0, kept)
	g.Set(0, 0, 1-kept)
}

// A rotation is a sine wave of that angular frequency, and of random size and phase.
type rotation float64

func (rotation) Loading() []float64 { return []float64{1, 0} }

func (omega rotation) Step(lag float64, a, g linalg.Matrix) {
	g.Zero()
	if math.IsInf(lag, 1) {
		a.Zero()
		g.Set(0, 0, 1)
		g.Set(1, 1, 1)
		return
	}
	sin, cos := math.Sincos(float64(omega) * lag)
	setComplex(a, 0, complex(cos, sin))
}

// setComplex writes at (i, i) the 2×2 block that multiplies a real and an imaginary part by z.
func setComplex(a linalg.Matrix, i int, z complex128) {
	a.Set(i, i, real(z))
	a.Set(i, i+1, -imag(z))
	a.Set(i+1, i, imag(z))
	a.Set(i+1, i+1, real(z))
}

// A productProcess has the product of two covariances. With L the stationary root,
//
//	A = A₁ ⊗ A₂,  G Gᵀ = G₁G₁ᵀ ⊗ L₂L₂ᵀ + (A₁L₁)(A₁L₁)ᵀ ⊗ G₂G₂ᵀ.
type productProcess struct {
	first, second processStep
	kept, more    linalg.Matrix // A₁L₁, and the root of the second summand
}

type processStep struct {
	Process
	a, g, l linalg.Matrix
}

func newProcessStep(p Process) processStep {
	d := len(p.Loading())
	s := processStep{Process: p, a: linalg.New(d, d), g: linalg.New(d, d), l: linalg.New(d, d)}
	p.Step(math.Inf(1), s.a, s.l)
	return s
}

func newProductProcess(first, second Process) Process {
	p := &productProcess{first: newProcessStep(first), second: newProcessStep(second)}
	d := p.first.a.Rows * p.second.a.Rows
	p.kept = linalg.New(p.first.a.Rows, p.first.a.Rows)
	p.more = linalg.New(d, d)
	return p
}

func (p *productProcess) Loading() []float64 {
	var h []float64
	for _, u := range p.first.Loading() {
		for _, v := range p.second.Loading() {
			h = append(h, u*v)
		}
	}
	return h
}

func (p *productProcess) Step(lag float64, a, g linalg.Matrix) {
	p.first.Step(lag, p.first.a, p.first.g)
	p.second.Step(lag, p.second.a, p.second.g)
	kronecker(a, p.first.a, p.second.a)
	kronecker(g, p.first.g, p.second.l)
	linalg.MulSmall(p.kept, p.first.a, p.first.l)
	kronecker(p.more, p.kept, p.second.g)
	linalg.Triangularize(g, p.more)
}

func kronecker(c, a, b linalg.Matrix) {
	for i := range c.Rows {
		row := c.Row(i)
		right := b.Row(i % b.Rows)
		for j, u := range a.Row(i / b.Rows) {
			for k, v := range right {
				row[j*b.Cols+k] = u * v
			}
		}
	}
}
