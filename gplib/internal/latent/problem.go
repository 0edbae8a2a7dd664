package latent

import (
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

// A Method chooses the sites.
type Method int

// The methods.
const (
	Laplace Method = iota
	EP
	Variational
)

// A Problem is data under a likelihood and a covariance.
type Problem struct {
	Method Method
	// Likelihood has its parameters in theta, after those of the covariance.
	Likelihood *likelihood.Kind
	// Covs has the covariance of each latent function. All take the same theta.
	Covs []*cov.Covariance
	X    cov.Points
	Y    []float64 // a number, or the index of a class
	Mean []float64 // the prior mean at each row
	// Shares, if set, adds a level to the prior mean of each function.
	Shares *Shares
	// Known is the variance of each row's known error, or nil. It adds to the
	// squared scale of a likelihood that takes its scale from the noise.
	Known []float64
	// Trials has those of which each y is a share, or is nil.
	Trials []float64

	levels []float64 // of Shares, at the last theta
}

// Pick returns the problem on some of its rows.
func (p Problem) Pick(rows []int) Problem {
	p.X, p.Y, p.Mean, p.Known = p.X.Pick(rows), cov.Pick(p.Y, rows), cov.Pick(p.Mean, rows), cov.Pick(p.Known, rows)
	p.Trials = cov.Pick(p.Trials, rows)
	return p
}

// Bytes is the memory that an engine for the problem holds.
func (p Problem) Bytes() float64 {
	matrices := 3
	if p.coupled() {
		matrices = 2*len(p.Covs) + 3
		if !p.shared() {
			matrices += len(p.Covs) - 1
		}
	}
	return 8 * float64(matrices) * float64(len(p.Y)) * float64(len(p.Y))
}

func (p Problem) coupled() bool { return len(p.Covs) > 1 }

func (p Problem) shared() bool { return p.Covs[0] == p.Covs[len(p.Covs)-1] }

// Data returns the observation behind each site.
func (p Problem) Data() []likelihood.Datum {
	n := len(p.Y)
	data := make([]likelihood.Datum, n*len(p.Covs))
	for k := range data {
		data[k] = p.datum(k%n, k/n)
	}
	return data
}

// datum returns what row i says of function c.
func (p Problem) datum(i, c int) (d likelihood.Datum) {
	if !p.coupled() {
		d.Y = p.Y[i]
	} else if int(p.Y[i]) == c {
		d.Y = 1
	}
	if p.Trials != nil {
		d.Trials = p.Trials[i]
	}
	return d
}

// psi returns the place in theta of the likelihood's first parameter.
func (p Problem) psi() int { return len(p.Covs[0].Params) }

// LikelihoodAt returns the likelihood with its parameters as theta has them.
func (p Problem) LikelihoodAt(theta []float64) likelihood.Likelihood {
	return p.Likelihood.At(theta[p.psi():])
}

// shiftGap is the part of the evidence that the method loses to the softmax's shifts.
func (p Problem) shiftGap() float64 {
	if !p.coupled() || p.Method == EP {
		return 0
	}
	return likelihood.ShiftGap * float64(len(p.Y))
}
