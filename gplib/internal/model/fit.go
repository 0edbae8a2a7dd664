package model

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Fit is an estimate with its posterior.
type Fit struct {
	*Estimate
	Solver    *infer.Solver
	Posterior infer.Posterior // at the best parameters

	fingerprint []float64       // what the user's Go functions gave when the posterior was made
	later       func() []string // warnings that are found when they are first read; may be nil
	kept        *keptPosteriors
}

// NewFit is the one constructor of a fit. It conditions on the data at the estimate's theta.
func NewFit(ctx context.Context, e *Estimate, s *infer.Solver) (*Fit, error) {
	posterior, err := s.Solve(ctx, linalg.NewWorker(0), e.Theta)
	if err != nil {
		return nil, err
	}
	return withPosterior(e, s, posterior)
}

func withPosterior(e *Estimate, s *infer.Solver, posterior infer.Posterior) (*Fit, error) {
	fingerprint, err := e.funcFingerprint()
	if err != nil {
		return nil, err
	}
	return &Fit{Estimate: e, Solver: s, Posterior: posterior, fingerprint: fingerprint, kept: newKeptPosteriors(e)}, nil
}

// Fit binds the request and fits it, with any chains on this machine.
func (r Request) Fit(ctx context.Context) (*Fit, error) {
	p, err := New(r)
	if err != nil {
		return nil, err
	}
	return p.Fit(ctx, nil)
}

// collectRows is the size from which a search's matrices are freed first, so that
// the posterior takes their memory and not more.
const collectRows = 1500

// checkedDraws is the most at which a custom term is tested.
const checkedDraws = 40

// Fit finds the parameters, and conditions on the data. Any chains run on the cluster.
func (p *Problem) Fit(ctx context.Context, on task.Cluster) (*Fit, error) {
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	copies := p.copies()
	if manyCopies(copies, p.Len()) {
		return p.fitWithout(ctx, copies, on)
	}
	o, err := p.maximise(ctx)
	if err != nil && ctx.Err() == nil && o.search.Cov != nil { // the search itself failed
		return nil, cmp.Or(p.Cov.CheckFormulas(fit.Typical(o.search), p.Rows.X), err)
	}
	if err != nil {
		return nil, err
	}
	p, solver, result := o.problem, o.solver, o.result
	if err := p.Cov.CheckFormulas(result.Theta, p.Rows.X); err != nil {
		return nil, err
	}
	e := &Estimate{Problem: p, Result: *result, Findings: Findings{Warnings: p.warnings}}
	if e.misledBy(copies) {
		return p.fitWithout(ctx, copies, on)
	}
	for _, other := range o.otherCurves {
		e.Findings.Warn("another curve is only %.1f nats behind, and may lead under another covariance: %s",
			max(0, e.Value-other.Value), e.MeanText(other.Theta, 4))
	}
	jitterShare := solver.Absorb(e.Theta)
	if jitterShare > 0.5 && !dist.Constant(p.Rows.Y) {
		e.Findings.Note("the noise is as small as rounding allows beside the prior sd; " +
			"to resolve less, subtract any large trend or offset from y first")
	}
	switch {
	case p.Spec.Bayes:
		e, err = e.sampled(ctx, solver, on)
	case !p.Spec.BestFit:
		e, err = e.averaged(ctx, solver)
	}
	if err != nil {
		return nil, err
	}
	for _, d := range e.Draws(checkedDraws) {
		if err := p.Cov.CheckFormulas(d.Theta, p.Rows.X); err != nil {
			return nil, err
		}
	}
	if p.Len() >= collectRows {
		reportSolving(ctx, p.Len(), e.Evaluations)
		runtime.GC()
	}
	e.Evaluations++
	f, err := NewFit(ctx, e, solver)
	if err != nil {
		return nil, err
	}
	return f.unlessSeparated(ctx, on)
}

// reportSolving shows a posterior that takes long, as the last of so many evaluations.
func reportSolving(ctx context.Context, rows, earlier int) {
	progress.Report(ctx, progress.Update{
		Task:     "fitting",
		Fraction: float64(earlier) / float64(earlier+1),
		Detail:   "conditioning on " + phrase.Count(rows, "row"),
	})
}

// At returns the best fit at the result of a search of the caller's own, through that solver.
func (p *Problem) At(ctx context.Context, s *infer.Solver, r fit.Result) (*Fit, error) {
	r.Theta = slices.Clone(r.Theta)
	s.Absorb(r.Theta)
	r.Evaluations++
	return NewFit(ctx, &Estimate{Problem: p, Result: r, Findings: Findings{Warnings: p.warnings}}, s)
}

// Resume returns the fit of an estimate whose search ended in that state.
func (e *Estimate) Resume(ctx context.Context, state infer.State) (*Fit, error) {
	s, err := infer.Resume(ctx, e.inference(), state, e.Theta)
	if err != nil {
		return nil, err
	}
	return NewFit(ctx, e, s)
}

// Moved returns the fit at other values, without its draws or its findings, which were about the old ones.
func (f *Fit) Moved(ctx context.Context, theta []float64) (*Fit, error) {
	return NewFit(ctx, &Estimate{Problem: f.Problem, Result: fit.Result{Optimum: fit.Optimum{Theta: theta}}}, f.Solver)
}

// With returns the fit with more findings.
func (f *Fit) With(more Findings) *Fit {
	e := *f.Estimate
	e.Findings = e.Findings.Join(more)
	with := *f
	with.Estimate = &e
	return &with
}

// WithLater returns the fit with warnings that are not looked for until they are read.
func (f *Fit) WithLater(warnings func() []string) *Fit {
	with := *f
	with.later = sync.OnceValue(warnings)
	return &with
}

// Found returns all the findings about the estimate.
func (f *Fit) Found() Findings {
	if f.later == nil {
		return f.Findings
	}
	return f.Findings.Join(Findings{Warnings: f.later()})
}

// LogEvidence returns log p(y | x). With chains, the parameters are integrated out.
func (f *Fit) LogEvidence() float64 {
	if f.Chains != nil {
		return f.Chains.LogEvidence
	}
	return f.BestLogEvidence()
}

// BestLogEvidence returns log p(y | x) at the best parameters.
func (f *Fit) BestLogEvidence() float64 { return f.Posterior.LogEvidence() + f.LogJacobian() }

// Evidence says whether LogEvidence is exact.
func (f *Fit) Evidence() infer.Evidence {
	if f.Chains != nil {
		return infer.Approximate
	}
	return f.Solver.Evidence()
}

// BIC charges for the parameters that were optimised.
func (f *Fit) BIC() float64 {
	if f.Chains != nil {
		return -2 * f.LogEvidence()
	}
	return -2*f.LogEvidence() + float64(len(f.Free()))*math.Log(float64(f.Len()))
}

// Warnings returns those of the estimate, and then those of its posterior.
func (f *Fit) Warnings() []string {
	return slices.Concat(f.Found().Warnings, f.Posterior.Describe().Doubts, f.Posterior.Warnings())
}

// Objective returns the free parameters and a new engine, to look at the evidence near the fit.
func (f *Fit) Objective() (*fit.Space, fit.Engine, error) {
	if err := f.Solver.CheckMemory(); err != nil {
		return nil, nil, err
	}
	search, err := f.Search(f.Solver)
	if err != nil {
		return nil, nil, err
	}
	return fit.NewSpace(search), search.Engine(linalg.NewWorker(0)), nil
}

// Whitened returns the standardised errors of predicting each row from those
// before it in x, for a conjugate likelihood.
func (f *Fit) Whitened(ctx context.Context) ([]float64, error) {
	return f.Solver.Whitened(ctx, f.Posterior, f.Theta, func() []int {
		grouped := list.Where(len(f.Rows.X), f.Cov.Grouped)
		return f.Rows.X.Order(slices.Concat(grouped, f.NumericColumns())...)
	})
}

// fitWithout fits the problem with each copied row counted once.
func (p *Problem) fitWithout(ctx context.Context, r obs.Repeats, on task.Cluster) (*Fit, error) {
	request := Request{Spec: p.Spec, Rows: p.Rows, Warnings: p.warnings}.without(r)
	distinct, err := New(request)
	if err != nil {
		return nil, err
	}
	distinct.warnings = request.Warnings // which has those of binding already
	return distinct.Fit(ctx, on)
}
