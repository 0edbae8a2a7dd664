package sensitivity

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/internal/progress"
)

// A Share is a part of the function's variance, with an interval.
type Share struct{ Estimate, Lower, Upper float64 }

// An Index is the share that one input explains alone, and with all its interactions.
type Index struct{ First, Total Share }

// A pickFreeze design is two independent sets of points.
type pickFreeze struct{ a, b cov.Points }

func newPickFreeze(inputs []Quantile, n int, seed uint64) pickFreeze {
	d := len(inputs)
	random := dist.Random(seed)
	fill := design.Halton
	if d > 50 { // where its points are no more even than chance
		fill = design.Uniform
	}
	us := fill(n, 2*d, random)
	half := func(offset int) cov.Points {
		return list.Make(d, func(j int) []float64 { return list.Map(list.Column(us, 2*j+offset), inputs[j]) })
	}
	return pickFreeze{a: half(0), b: half(1)}
}

// crossed returns a with input j from b.
func (p pickFreeze) crossed(j int) cov.Points {
	x := slices.Clone(p.a)
	x[j] = p.b[j]
	return x
}

// shares estimates both indices from the function at a, at b, and at a crossed
// with one input of b (Saltelli and others 2010):
//
//	first = E (f(b) − E f)(f(crossed) − f(a)) / V,  total = E (f(crossed) − f(a))² / 2V.
func shares(a, b, crossed []float64) (first, total float64) {
	mean, variance := stat.PopMeanVariance(slices.Concat(a, b), nil)
	if !(variance > 1e-26*mean*mean) {
		return 0, 0
	}
	for i, v := range crossed {
		first += (b[i] - mean) * (v - a[i])
		total += (v - a[i]) * (v - a[i]) / 2
	}
	scale := variance * float64(len(a))
	return first / scale, total / scale
}

// Sobol returns the indices of the posterior mean, for independent inputs. The intervals allow
// for the error of the averages, and for how far sampled functions' indices stray from the mean's.
func Sobol(ctx context.Context, f *model.Fit, inputs []Quantile, level float64, seed uint64) ([]Index, error) {
	const replicates, fewPoints = 4, 128
	d := len(inputs)
	if d == 1 {
		return []Index{{First: Share{1, 1, 1}, Total: Share{1, 1, 1}}}, nil
	}
	defer progress.Report(ctx, progress.Update{Task: "sharing out the variance", Fraction: 1, Done: true})
	quiet := progress.With(ctx, nil)
	firsts, totals := make([][]float64, d), make([][]float64, d)
	for r := range uint64(replicates) {
		progress.Report(ctx, progress.Update{Task: "sharing out the variance", Fraction: float64(r) / replicates / 2})
		p := newPickFreeze(inputs, f.BySize(2048, 1024, 256), seed*(replicates+1)+r)
		var values [][]float64
		for _, x := range slices.Concat([]cov.Points{p.a, p.b}, list.Make(d, p.crossed)) {
			path, err := centralPath(quiet, f, x)
			if err != nil {
				return nil, err
			}
			values = append(values, path)
		}
		for j := range d {
			first, total := shares(values[0], values[1], values[2+j])
			firsts[j] = append(firsts[j], first)
			totals[j] = append(totals[j], total)
		}
	}
	few := newPickFreeze(inputs, fewPoints, seed*(replicates+1)+replicates)
	indices := make([]Index, d)
	for j := range indices {
		progress.Report(ctx, progress.Update{Task: "sharing out the variance", Fraction: 0.5 + float64(j)/float64(2*d)})
		firstStrays, totalStrays, err := strays(quiet, f, few, j, seed)
		if err != nil {
			return nil, err
		}
		first, total := newShare(firsts[j], firstStrays, level), newShare(totals[j], totalStrays, level)
		first = Share{min(first.Estimate, total.Estimate), min(first.Lower, total.Estimate), min(first.Upper, total.Upper)}
		indices[j] = Index{First: first, Total: total}
	}
	return indices, nil
}

func centralPath(ctx context.Context, f *model.Fit, x cov.Points) ([]float64, error) {
	if err := f.CheckPoints(x); err != nil {
		return nil, fmt.Errorf("inside the bounds: %w", err)
	}
	return f.CentralPath(ctx, x)
}

// strays returns by how much the indices of input j in sampled functions exceed those in the mean, on one design.
func strays(ctx context.Context, f *model.Fit, p pickFreeze, j int, seed uint64) (firsts, totals []float64, err error) {
	const samples = 200
	n, crossed := p.a.Len(), p.crossed(j)
	x := list.Make(len(p.a), func(k int) []float64 { return slices.Concat(p.a[k], p.b[k], crossed[k]) })
	central, err := centralPath(ctx, f, x)
	if err != nil {
		return nil, nil, err
	}
	paths, err := f.Paths(ctx, x, samples, seed)
	of := func(v []float64) (first, total float64) { return shares(v[:n], v[n:2*n], v[2*n:]) }
	centralFirst, centralTotal := of(central)
	for _, path := range paths {
		first, total := of(path)
		firsts = append(firsts, first-centralFirst)
		totals = append(totals, total-centralTotal)
	}
	return firsts, totals, err
}

func newShare(replicates, strays []float64, level float64) Share {
	mean, sd := stat.MeanStdDev(replicates, nil)
	averaging := dist.Z(level) * stat.StdErr(sd, float64(len(replicates)))
	strays = dist.Sorted(strays)
	below := min(0, stat.Quantile((1-level)/2, stat.Empirical, strays, nil))
	above := max(0, stat.Quantile((1+level)/2, stat.Empirical, strays, nil))
	clamp := func(v float64) float64 { return max(0, min(1, v)) }
	return Share{Estimate: clamp(mean), Lower: clamp(mean - math.Hypot(below, averaging)), Upper: clamp(mean + math.Hypot(above, averaging))}
}
