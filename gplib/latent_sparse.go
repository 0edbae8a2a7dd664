package gplib

import (
	"context"
	"fmt"
	"math"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/latent"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/sparse"
	"github.com/gpnb/gpnb/internal/progress"
)

const (
	// The most inducing points that are chosen unasked: for a function, and over all of them.
	mostForOne, mostForAll = 512, 1024
	fewestInducing         = 32
	// batchSites bounds the rows times functions on which the parameters are climbed.
	batchSites = 12_000
)

// A sparseLatentEngine sees classes or counts through inducing points. It chooses
// them while its model is being made, and does not change after that.
type sparseLatentEngine struct {
	latentEngine
	inducingSet
	cov *cov.Covariance
}

func newSparseLatentEngine(m *Model, dense latentEngine) (engine, error) {
	if err := m.settings.inducing.resolve(m.cov); err != nil {
		return nil, err
	}
	e := &sparseLatentEngine{dense, inducingSet{m.settings.inducing, m.settings.inducing.points}, m.cov}
	return e, reserve(e.SparseBytes(e.limit()), "the sparse method with "+count(e.limit(), "inducing point"), "give gp.Inducing a smaller number")
}

func (e *sparseLatentEngine) limit() int {
	switch {
	case e.asked.points != nil:
		return e.asked.points.Len()
	case e.asked.count > 0:
		return min(len(e.Y), e.asked.count)
	}
	return min(len(e.Y), mostForOne, max(fewestInducing, mostForAll/len(e.Covs)))
}

func (*sparseLatentEngine) name() string       { return "sparse" }
func (*sparseLatentEngine) kind() EvidenceKind { return LowerBound }

func (e *sparseLatentEngine) equip(p *fit.Problem) {
	e.latentEngine.equip(p)
	p.Engine = func(w *linalg.Worker) fit.Engine { return latent.NewSparse(e.Problem, e.z, w) }
}

// batch returns the rows on which the parameters are climbed, and a gain there that is not worth more work.
func (e *sparseLatentEngine) batch() (batch latent.Problem, settled float64) {
	rows := max(batchSites/4, batchSites/len(e.Covs))
	if e.thorough {
		rows *= 5
	}
	batch = sampleRows(e.Problem, rows)
	return batch, max(settledFloor, settledPerRow*float64(len(batch.Y)))
}

// search starts at the optimum of the dense stand-in. On one minibatch, it then
// chooses inducing points and climbs the bound in turns, while new points help.
func (e *sparseLatentEngine) search(ctx context.Context, p fit.Problem) (*fit.Result, error) {
	defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
	rough := p
	rough.Engine, rough.Screen = p.Screen, nil
	start, err := fit.Maximise(progress.With(ctx, func(u progress.Update) {
		progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.2 * u.Fraction, Detail: "choosing a start"})
	}), rough)
	if err != nil {
		return nil, err
	}
	r, w, space := &fit.Result{Optimum: start.Optimum, Converged: true}, linalg.NewWorker(0), fit.NewSpace(p)
	_, settled := e.batch()
	const turns = 3
	var engine *latent.Sparse // each starts from the sites of the last
	for turn, reached := 0, math.Inf(-1); ; turn++ {
		earlier := e.z
		bound, chosen, err := e.choose(ctx, w, r.Theta, engine)
		if bound < reached {
			e.z = earlier
		}
		if err != nil || space.Len() == 0 || turn == turns || bound < reached+settled {
			return r, err
		}
		engine = chosen
		f, climber := space.Objective(engine, false), p.Method(space.Point(r.Theta), space.Box)
		st := climber.State()
		for !st.Done {
			if err := climber.Step(ctx, f, settled/50); err != nil {
				return nil, err
			}
			done := float64(r.Evaluations + f.Evaluations)
			progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.2 + 0.8*done/(done+20), Detail: "with " + count(e.z.Len(), "inducing point")})
		}
		if math.IsInf(st.Value, -1) {
			return nil, fit.ErrNoStart
		}
		r.Theta, r.Value, r.Converged, r.Evaluations = space.Theta(st.X), st.Value, !st.Stuck, r.Evaluations+f.Evaluations
		if reached, err = engine.Evidence(ctx, r.Theta); err != nil {
			return nil, err
		}
	}
}

// choose sets the inducing points for theta, and returns the minibatch's bound and engine
// with them. Unless their number is given, it doubles it until they miss little.
func (e *sparseLatentEngine) choose(ctx context.Context, w *linalg.Worker, theta []float64, last *latent.Sparse) (float64, *latent.Sparse, error) {
	batch, settled := e.batch()
	selector, limit, first := sparse.NewSelector(w, e.cov, theta, e.X), e.limit(), fewestInducing
	if last != nil {
		first = max(first, e.z.Len()/2)
	}
	for m := first; ; m *= 2 {
		if e.asked.given() || m > limit*3/4 {
			m = limit
		}
		if e.asked.points == nil {
			rows, err := selector.Grow(ctx, m)
			if err != nil {
				return 0, nil, err
			}
			e.z = e.X.Pick(rows)
		}
		engine := latent.NewSparse(batch, e.z, w)
		engine.Rough()
		engine.StartFrom(last)
		bound, err := engine.Evidence(ctx, theta)
		if last = engine; err != nil || m == limit || e.z.Len() < m {
			return bound, engine, err
		}
		if !math.IsInf(bound, -1) {
			if loss, err := engine.Loss(ctx); err != nil || loss < settled/2 {
				return bound, engine, err
			}
		}
	}
}

func (e *sparseLatentEngine) solve(ctx context.Context, w *linalg.Worker, theta []float64) (posterior, error) {
	return latent.SolveSparse(ctx, w, e.Problem, e.z, theta)
}

// extend chooses the inducing points again, as the new rows may lie far from the old ones.
func (e *sparseLatentEngine) extend(ctx context.Context, w *linalg.Worker, _ posterior, theta []float64) (posterior, error) {
	if _, _, err := e.choose(ctx, w, theta, nil); err != nil {
		return nil, err
	}
	return e.solve(ctx, w, theta)
}

func (e *sparseLatentEngine) describe(p posterior, asked bool) (line string, warnings []string) {
	n, m, loss := len(e.Y), e.z.Len(), p.(*latent.SparsePosterior).Loss()
	line = fmt.Sprintf("method: %s; what they miss costs the bound about %.3g nats (%.2g a row)", count(m, "inducing point"), loss, loss/float64(n))
	if batch, _ := e.batch(); len(batch.Y) < n {
		line += "; the parameters are those that suit a minibatch of " + count(len(batch.Y), "row")
	}
	if !asked {
		warnings = append(warnings, fmt.Sprintf("a dense method is slow on %s, so the sparse one was used", count(n, "row")))
	}
	if _, counts := e.Likelihood.(likelihood.Poisson); counts && e.cov.HasNoise() {
		warnings = append(warnings, `the sparse method does not infer each row's noise, so it understates the noise of counts and shortens the lengths instead; fit a sample of the rows with gp.Method("variational") to check them`)
	}
	if loss > wideGapPerRow*float64(n) {
		warnings = append(warnings, fmt.Sprintf("the function has more detail than %s can hold; try gp.Inducing(%d)", count(m, "inducing point"), min(n, 2*m)))
	}
	return line, warnings
}
