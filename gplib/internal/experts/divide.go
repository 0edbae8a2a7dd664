package experts

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// Most is the most experts that a gate may have.
const Most = 8

// sampleRows is the most rows of a region on which its splits are compared.
const sampleRows = 800

// A Problem is data to share out.
type Problem struct {
	exact.Problem
	Theta   []float64 // of one GP for all the rows
	Free    int       // the numbers that each expert fits, its mean included
	Centred bool      // each expert has a constant mean of its own
	Columns []int     // that the gate may read
	Count   int       // the experts that are wanted; 0 for as many as pay their way
	Seed    uint64
	// Fit describes the fit of one expert to the optimiser.
	Fit func(exact.Problem) fit.Problem
}

// FewestRows is the least number of rows that an expert is given.
func (p Problem) FewestRows() int { return max(10, 3*p.Free) }

// Divide grows a gate, each time by the split that gains most. It has fewer
// experts than were wanted if no region has the rows for another split.
func Divide(ctx context.Context, p Problem) (Gate, error) {
	var gate Gate
	quiet := progress.With(ctx, nil)
	thetas, offers, known := [][]float64{p.Theta}, []*candidate{nil}, []bool{false}
	for len(thetas) < cmp.Or(p.Count, Most) {
		best := -1
		for k, rows := range gate.Rows(p.X) {
			if !known[k] {
				done := float64(len(gate)) + float64(k+1)/float64(len(thetas)+1)
				progress.Report(ctx, progress.Update{Task: "fitting", Fraction: done / (done + 2), Detail: "dividing " + phrase.Count(len(thetas), "expert")})
				offer, err := p.offer(quiet, rows, thetas[k])
				if err != nil {
					return nil, err
				}
				offers[k], known[k] = offer, true
			}
			if offers[k] != nil && (best < 0 || offers[k].value > offers[best].value) {
				best = k
			}
		}
		if best < 0 || p.Count == 0 && offers[best].value <= 0 {
			break
		}
		c := offers[best]
		c.Expert = best
		gate, thetas = append(gate, c.Split), slices.Replace(thetas, best, best+1, c.thetas[:]...)
		offers, known = slices.Replace(offers, best, best+1, nil, nil), slices.Replace(known, best, best+1, false, false)
	}
	return gate, nil
}

// offer returns the best split of an expert's rows, with its gain as its value, or nil if there is none.
func (p Problem) offer(ctx context.Context, rows []int, theta []float64) (*candidate, error) {
	if len(rows) < 2*p.FewestRows() {
		return nil, nil
	}
	r, w := p.region(rows), linalg.NewWorker(0)
	whole := r.centred(r.Problem)
	if len(r.Y) < len(rows) {
		best, err := fit.Maximise(ctx, p.Fit(whole))
		if err != nil {
			return nil, unlessSingular(err)
		}
		theta = best.Theta
	}
	posterior, err := exact.Solve(ctx, w, whole, theta)
	if err != nil {
		return nil, unlessSingular(err)
	}
	axes, err := r.axes(ctx, w, posterior)
	if err != nil {
		return nil, err
	}
	best, err := r.bestSplit(ctx, w, axes, theta)
	if best == nil {
		return nil, err
	}
	// The cut is integrated out, and the other new numbers are charged for as in BIC.
	best.value -= posterior.LogEvidence() + float64(p.Free)*math.Log(float64(len(r.Y)))/2 + math.Log(float64(len(axes)))
	if best.value <= 0 && p.Count == 0 {
		return best, nil
	}
	return best, p.sharpen(ctx, w, best, rows)
}

// sharpen places a cut that was found on a sample, by ever denser samples about it.
func (p Problem) sharpen(ctx context.Context, w *linalg.Worker, c *candidate, rows []int) error {
	const zoom = 6
	for len(rows) > sampleRows {
		ordered := sortAlong(c.Axis, p.X, rows)
		at, _ := slices.BinarySearchFunc(ordered, c.Cut, func(i int, cut float64) int { return cmp.Compare(c.at(p.X, i), cut) })
		reach := max(sampleRows, len(rows)/zoom) / 2
		rows = ordered[max(0, at-reach):min(len(rows), at+reach)]
		if c.at(p.X, rows[0]) > c.Cut-4*c.Width || c.at(p.X, rows[len(rows)-1]) < c.Cut+4*c.Width {
			break // the change is gradual, or near an end
		}
		closer := *c
		if err := p.region(rows).locate(ctx, w, &closer); err != nil || math.IsInf(closer.value, -1) {
			return err
		}
		c.Split = closer.Split
	}
	return nil
}

// region returns the problem on some rows, or on a sample of them if they are many.
func (p Problem) region(rows []int) region {
	if most := max(sampleRows, 4*p.FewestRows()); len(rows) > most {
		rows = cov.Pick(rows, rand.New(rand.NewPCG(p.Seed, uint64(len(rows)))).Perm(len(rows))[:most])
	}
	p.Problem = p.Pick(rows)
	return region(p)
}

// unlessSingular drops an error that only rules out one choice among others.
func unlessSingular(err error) error {
	if errors.Is(err, exact.ErrNotPositive) || errors.Is(err, fit.ErrNoStart) {
		return nil
	}
	return err
}
