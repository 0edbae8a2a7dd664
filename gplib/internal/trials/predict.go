package trials

import (
	"context"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// Median returns the result's median, in its own units. It consults one model, where an interval consults several.
func (s *Surrogate) Median(ctx context.Context, x cov.Points) ([]float64, error) {
	p, err := s.fit.Predict(ctx, model.Query{X: s.features(obs.ByRow(x)), Level: model.DefaultLevel})
	if err != nil {
		return nil, err
	}
	return list.Map(p.Latent.Mean, s.warp.back), nil
}

// At returns the result's median and its interval, in its own units.
func (s *Surrogate) At(ctx context.Context, x cov.Points, level float64) (middle, lower, upper []float64, err error) {
	return s.span(ctx, x, level, func(p *model.Predictive) model.Band { return p.Latent })
}

// expect returns the median of a new result at points that a search chose, and an interval that holds it
// about 95 times in 100. That takes a higher level, since a search goes where its model flatters.
func (s *Surrogate) expect(ctx context.Context, x cov.Points) (middle, lower, upper []float64, err error) {
	return s.span(ctx, x, 0.99, func(p *model.Predictive) model.Band { return p.Observed })
}

// span returns the surrogate's median, and an interval that spans those of all the plausible models.
// Its own would be too sure: it is the best fit of the best of several forms.
func (s *Surrogate) span(
	ctx context.Context, x cov.Points, level float64, band func(*model.Predictive) model.Band,
) (middle, lower, upper []float64, err error) {
	query := model.Query{X: s.features(obs.ByRow(x)), Level: level}
	lower = slices.Repeat([]float64{math.Inf(1)}, x.Len())
	upper = slices.Repeat([]float64{math.Inf(-1)}, x.Len())
	for _, e := range s.plausible {
		p, err := e.fit.Predict(ctx, query)
		if err != nil {
			return nil, nil, nil, err
		}
		median, from, to := e.warp.backBand(band(p))
		if e.fit == s.fit {
			middle = median
		}
		for i := range median {
			lower[i] = min(lower[i], from[i])
			upper[i] = max(upper[i], to[i])
		}
	}
	return middle, lower, upper, nil
}

func (w warp) backBand(b model.Band) (middle, lower, upper []float64) {
	middle = list.Map(b.Mean, w.back)
	lower = list.Map(b.Lower, w.back)
	upper = list.Map(b.Upper, w.back)
	if w.unit < 0 {
		lower, upper = upper, lower
	}
	return middle, lower, upper
}
