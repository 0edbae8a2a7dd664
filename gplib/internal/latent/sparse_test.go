package latent

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func eachSparseProblem(t *testing.T, n int, source string, test func(t *testing.T, p Problem, theta []float64)) {
	eachProblem(t, n, source, func(t *testing.T, p Problem, theta []float64) {
		if p.Likelihood.SuitsAnySites() && p.Method == Variational {
			test(t, p, theta)
		}
	})
}

func TestSparseAtEveryRowIsDense(t *testing.T) {
	eachSparseProblem(t, 20, "matern32(l=1.2,sf=2)", func(t *testing.T, p Problem, theta []float64) {
		p = withShares(p)
		ctx, w, at := t.Context(), linalg.NewWorker(1), cov.Points{{0.5, 3, 8}}
		dense, sparse := must(Solve(ctx, w, p, theta)), must(SolveSparse(ctx, w, p, p.X, theta))
		near(t, "the bound", sparse.LogEvidence(), dense.LogEvidence(), 1e-6)
		near(t, "the loss", sparse.Loss(), 0, 1e-6)
		flat := func(vectors []Vector, err error) (all []float64) {
			for _, v := range must(vectors, err) {
				all = slices.Concat(all, v.Mean, v.Cov)
			}
			return all
		}
		got, want := append(flat(sparse.Vectors(ctx, w, at)), flat(sparse.LeftOutVectors(ctx, w))...), append(flat(dense.Vectors(ctx, w, at)), flat(dense.LeftOutVectors(ctx, w))...)
		if !p.coupled() {
			target := cov.Target{Cov: p.Covs[0], X: at}
			_, a, _ := sparse.Joint(ctx, w, at)
			_, b, _ := dense.Joint(ctx, w, at)
			got, want = slices.Concat(got, a.Row(0), must(sparse.Marginals(ctx, w, target)).Variance), slices.Concat(want, b.Row(0), must(dense.Marginals(ctx, w, target)).Variance)
		}
		for i := range want {
			near(t, "a moment", got[i], want[i], 3e-3)
		}
	})
}

func TestSparseGradient(t *testing.T) {
	eachSparseProblem(t, blockRows+20, "se(l=1.2,sf=2)+noise(sn=0.4)", func(t *testing.T, p Problem, theta []float64) {
		s, grad := NewSparse(withShares(p), cov.Points{{0.5, 2, 3, 4, 5.5}}, linalg.NewWorker(1)), make([]float64, len(theta))
		s.Precise()
		must(s.Evidence(t.Context(), theta))
		must(0, s.Gradient(t.Context(), grad))
		for i := range theta {
			const h = 1e-4
			at := func(step float64) float64 {
				moved := slices.Clone(theta)
				moved[i] *= math.Exp(step)
				return must(s.Evidence(t.Context(), moved))
			}
			near(t, fmt.Sprint("slope ", i), grad[i], (at(h)-at(-h))/(2*h), 1e-3)
		}
	})
}

func TestSitesSuitOtherInducingPoints(t *testing.T) {
	eachSparseProblem(t, 40, "se(l=1.2,sf=2)", func(t *testing.T, p Problem, theta []float64) {
		w, z := linalg.NewWorker(1), cov.Points{{0.5, 1.5, 2.5, 3.5, 4.5, 5.5}}
		fewer, cold, warm := NewSparse(p, z.Slice(0, 5), w), NewSparse(p, z, w), NewSparse(p, z, w)
		must(fewer.Evidence(t.Context(), theta))
		warm.StartFrom(fewer)
		near(t, "the bound", must(warm.Evidence(t.Context(), theta)), must(cold.Evidence(t.Context(), theta)), 1e-6)
	})
}

func TestMinibatchesReachTheSameBound(t *testing.T) {
	eachSparseProblem(t, 4*firstBatch, "se(l=1.2,sf=2)", func(t *testing.T, p Problem, theta []float64) {
		s := NewSparse(p, cov.Points{{0.5, 1.5, 2.5, 3.5, 4.5, 5.5}}, linalg.NewWorker(1))
		cold := must(s.Evidence(t.Context(), theta))
		if near(t, "the bound", must(s.Evidence(t.Context(), theta)), cold, 1e-6); !s.converged {
			t.Error("it did not converge")
		}
	})
}
