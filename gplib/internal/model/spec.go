package model

import (
	"fmt"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/optim"
)

// A Spec says what model to fit, and how.
type Spec struct {
	Cov        string
	Likelihood string // "" for the default
	Mean       string // "" for the default
	Transform  string `json:",omitempty"` // of y; "" for none

	Columns []cov.Column
	Output  string   // the name of y
	Classes []string // which y indexes, if it is a class

	Method    string
	Inducing  infer.Inducing
	Optimizer string // a key of Optimizers
	Thorough  bool
	BestFit   bool // predict at the optimum alone
	Bayes     bool
	Draws     int // from each chain; 0 for as many as suit the size
	Seed      uint64

	// SharedNoise is the correlation between the noise of a new row and that of a row with the same x.
	SharedNoise float64 `json:",omitempty"`
	// GivenRows is the length of the user's data, before any rows were dropped; 0 if that is not known.
	GivenRows int `json:"-"`
	// Unpinned names parameters that are fitted although a rule would pin them, as they were in a saved model.
	Unpinned []string `json:",omitempty"`

	Functions Functions `json:"-"`
}

// DefaultSpec returns the settings of a user who changes none.
func DefaultSpec() Spec { return Spec{Method: infer.Auto, Optimizer: "lbfgs", Seed: 1} }

// Optimizers are the ways to climb from a start.
var Optimizers = map[string]optim.Method{"lbfgs": optim.LBFGS, "cg": optim.ConjugateGradients, "neldermead": optim.NelderMead}

// MaxDraws is the most that a chain may be asked for.
const MaxDraws = 100_000

// Functions are the user's Go code in a model.
type Functions struct {
	Terms []*cov.Kind
	Mean  func(x []float64) float64
}

// Shared returns functions for tasks side by side: like a user's term, the mean
// is then called by one at a time.
func (f Functions) Shared() Functions {
	mean := f.Mean
	if mean == nil {
		return f
	}
	var oneAtATime sync.Mutex
	f.Mean = func(x []float64) float64 {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		return mean(x)
	}
	return f
}

// CheckPortable refuses functions. Even a job that has one compiled in lacks the state that it reads.
func (f Functions) CheckPortable() error {
	const why = "is a Go function, which may use any variable of this process and so cannot be sent to a cluster"
	switch {
	case len(f.Terms) > 0:
		return fmt.Errorf("the term %q %s; write it as a formula with custom(...), or leave out gp.On", f.Terms[0].Name, why)
	case f.Mean != nil:
		return fmt.Errorf("the mean function %s; subtract it from y first, use gp.Mean, or leave out gp.On", why)
	}
	return nil
}

// A Request is a model before its fit.
type Request struct {
	Spec     Spec
	Rows     obs.Rows
	Warnings []string // from reading the data
}

// On returns the request for other rows.
func (r Request) On(rows obs.Rows) Request { return Request{Spec: r.Spec, Rows: rows} }
