package explore

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
)

// Fit fits a request, and starts the sliders at its best values. Each picture is
// the model at the values that they show, so nothing is averaged.
func Fit(ctx context.Context, r model.Request, o chart.Options) (*Explorer, error) {
	r.Spec.BestFit = true
	p, err := model.New(r)
	if err != nil {
		return nil, err
	}
	if limit := infer.QuickRows(p.Likelihood.Kind); p.Len() > limit {
		return nil, fmt.Errorf("y has %s, but sliders can keep up with only %s; explore a sample of them",
			phrase.Count(p.Len(), "row"), phrase.Count(limit, "row"))
	}
	if err := cmp.Or(checkSliderCount(p.Cov), chart.CheckRanges(p, o.Ranges)); err != nil {
		return nil, err
	}
	f, err := p.Fit(ctx, nil)
	if err != nil {
		return nil, err
	}
	f, err = check.Review(ctx, f)
	if err != nil {
		return nil, err
	}
	search, err := f.Search(f.Solver)
	if err != nil {
		return nil, err
	}
	o, err = withFixedAxes(ctx, f, o)
	if err != nil {
		return nil, err
	}
	return newExplorer(ctx, search, f.Owner, f.Theta, fitScenes{start: f, options: o}.draw)
}

// withFixedAxes keeps the data still while the curves move. It leaves room for the
// band to grow, and shows some of what happens beyond the data.
func withFixedAxes(ctx context.Context, f *model.Fit, o chart.Options) (chart.Options, error) {
	levels := chart.Levels(f.Problem)
	if levels == nil || f.Classifies() || len(o.Ranges) > 1 || o.Chooses(f.Problem) {
		return o, nil
	}
	grid := chart.Grid(f.Estimate, o, f.NumericColumns()[0], 0.2)
	o.Ranges = [][2]float64{{grid[0], grid[len(grid)-1]}}
	least, most := slices.Min(f.Rows.Y), slices.Max(f.Rows.Y)
	lo, hi := least, most
	for _, level := range levels {
		p, err := f.Predict(ctx, model.Query{X: level.Points(f.Problem, grid), Level: o.Level})
		if err != nil {
			return o, err
		}
		lower, upper, _ := chart.Interval(f.Problem, p, o.Latent)
		lo = min(lo, slices.Min(lower))
		hi = max(hi, slices.Max(upper))
	}
	if most > least && (!f.Likelihood.Conjugate || f.Transform != nil) { // a rate's band can be vast
		hi = min(hi, most+2*(most-least))
	}
	if room := 0.1 * (hi - lo); room > 1e-9*math.Abs(hi) {
		o.Ranges = append(o.Ranges, [2]float64{lo - room, hi + room})
	}
	return o, nil
}

// fitScenes draws a model at other values of its parameters.
type fitScenes struct {
	start   *model.Fit
	options chart.Options
}

func (s fitScenes) draw(ctx context.Context, theta []float64) (_ *Scene, err error) {
	f := s.start
	moved := !slices.Equal(theta, f.Theta)
	if moved {
		f, err = f.Moved(ctx, theta)
		if err != nil {
			return nil, err
		}
	}
	if !dist.Finite(f.LogEvidence()) {
		return nil, fmt.Errorf("the evidence overflows under %s; move back towards the fit", f.Format(theta, sliderDigits))
	}
	picture, err := chart.Model(ctx, f, s.options)
	if err != nil {
		return nil, err
	}
	evidence := fmt.Sprintf("log evidence %.2f", f.LogEvidence())
	lines := []string{fmt.Sprintf("%s (%s)", evidence, f.Evidence())}
	if moved {
		lines[0] += fmt.Sprintf(", %+.2f from the start", f.LogEvidence()-s.start.LogEvidence())
	}
	if len(f.Likelihood.Kind.Params) > 0 { // the string alone would fit them again
		lines = append(lines, "likelihood: "+f.Likelihood.Format(theta[len(f.Cov.Params):], model.ShownDigits))
	}
	if len(f.Mean.Params) > 0 {
		lines = append(lines, "mean: "+report.ForCell(f.MeanText(theta, model.ShownDigits)))
	}
	if f.Transform != nil {
		lines = append(lines, "transform: "+f.Transform.Format(f.Transform.Psi(theta), model.ShownDigits))
	}
	return &Scene{
		Cov:    f.Format(theta, 0),
		Report: report.Report{Code: f.Pasteable(theta, sliderDigits), Lines: lines, Warnings: f.Warnings()},
		Figure: resized(picture).Title(evidence + titleOf(" for ", f.Cov, theta)),
		theta:  theta,
	}, nil
}

func resized(picture *figure.Figure) *figure.Figure {
	const usualWidth, usualHeight = 640, 400
	w, h := picture.Size()
	if w > usualWidth { // panels side by side need all their width
		return picture
	}
	return picture.Resize(width, h*height/usualHeight)
}
