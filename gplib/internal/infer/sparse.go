package infer

import (
	"context"

	"github.com/gpnb/gpnb/gplib/internal/budget"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

var sparseKind = Kind{
	Name:  "sparse",
	Doc:   "a variational bound through inducing points",
	Takes: needsLogConcave,
	Serves: func(p Problem) error {
		b := p.bound()
		if err := checkLevels(p, b.limit()); err != nil {
			return err
		}
		work := "the sparse method with " + phrase.Count(b.limit(), "inducing point")
		return budget.Reserve(b.bytes(), work, "give gp.Inducing a smaller number")
	},
	// It is the only variational method for Gaussian noise, and the only one with inducing points.
	StandsIn: func(p Problem) bool {
		return p.Method == variationalKind.Name && (p.Likelihood.Conjugate || p.Inducing.Given())
	},
	New: func(p Problem, inducing cov.Points) Engine { return p.bound().engine(inducing) },
	Place: func(ctx context.Context, p Problem, theta []float64) (cov.Points, error) {
		return p.bound().place(progress.With(ctx, nil), theta)
	},
	Maximise: func(ctx context.Context, p Problem, f fit.Problem) (r *fit.Result, inducing cov.Points, err error) {
		defer progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 1, Done: true})
		b := p.bound()
		r = p.start
		if r == nil {
			r, err = startOnStandIn(ctx, b.engine(nil), f)
		}
		if err != nil {
			return nil, nil, err
		}
		inducing, err = b.climbInTurns(ctx, f, r)
		return r, inducing, err
	},
}

func (p Problem) bound() bound {
	if p.Likelihood.Conjugate {
		return gaussianBound{p}
	}
	return latentBound{p}
}
