package forecast

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// A Prediction sums up the forecast at some points. It is plain data, and can travel.
type Prediction struct {
	X     cov.Points
	Level float64
	model.Band
	Median   []float64
	Warnings []string
}

// Predict forecasts some points after the last row.
func (f *Forecaster) Predict(ctx context.Context, x cov.Points, level float64) (*Prediction, error) {
	all, err := f.Distributions(ctx, x)
	if err != nil {
		return nil, err
	}
	p := &Prediction{X: x, Level: level, Band: model.NewBand(len(all)), Median: make([]float64, len(all))}
	z := dist.Z(level)
	for i, d := range all {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.Mean[i], p.SD[i] = d.Moments()
		p.Lower[i], p.Median[i], p.Upper[i] = d.Quantile(-z), d.Quantile(0), d.Quantile(z)
	}
	p.Warnings = f.doubts(p)
	return p, nil
}

func (f *Forecaster) doubts(p *Prediction) (doubts []string) {
	r := f.Request
	if slices.Max(p.X[0])-r.Last() > r.Last()-r.Times()[0]+1.5*r.Calendar().Step {
		doubts = append(doubts, "the forecast reaches further ahead than the series reaches back")
	}
	const usual = 0.9
	skewed := list.Where(len(p.Mean), func(i int) bool { return p.Mean[i] > p.Upper[i] && p.Median[i] > 0 })
	if len(skewed) > 0 && p.Level >= usual {
		doubts = append(doubts, fmt.Sprintf("from %s the mean and sd are ruled by rare, huge values; use the median and the band",
			r.TimeText(slices.Min(cov.Pick(p.X[0], skewed)))))
	}
	return doubts
}

// InOrder returns the prediction with its points in order of time.
func (p *Prediction) InOrder() *Prediction {
	order := kalman.Order(p.X[0])
	pick := func(v []float64) []float64 { return cov.Pick(v, order) }
	return &Prediction{
		X: p.X.Pick(order), Level: p.Level, Median: pick(p.Median), Warnings: p.Warnings,
		Band: model.Band{Mean: pick(p.Mean), SD: pick(p.SD), Lower: pick(p.Lower), Upper: pick(p.Upper)},
	}
}
