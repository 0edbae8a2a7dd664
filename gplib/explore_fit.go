package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// Beyond these sizes a redraw takes seconds.
const maxExploreRows, maxExploreLatentRows = 2000, 500

func exploreFit(ctx context.Context, covariance string, x, y any, opts []Option) (*Explorer, error) {
	output, err := toSeries(y, "y")
	if err != nil {
		return nil, err
	}
	if output[0].texts != nil || output[0].boolean {
		opts = slices.Insert(opts, 0, set("Likelihood", func(s *settings) { s.response = classResponse{} }))
	}
	s, err := newSettings("Explore", opts, "Range", "Level", "Term", "Seed", "Latent", "Likelihood", "Mean", "MeanFunc", "Errors")
	if err != nil {
		return nil, err
	}
	if err := checkExploreSize(covariance, x, len(output[0].values), s); err != nil {
		return nil, err
	}
	m, err := fitData(ctx, covariance, x, y, s)
	if err != nil {
		return nil, err
	}
	if err := m.checkRanges(s.ranges); err != nil {
		return nil, err
	}
	problem, err := m.problem()
	if err != nil {
		return nil, err
	}
	f := &fitScenes{start: m, settings: s}
	if err := f.fixAxes(ctx); err != nil {
		return nil, err
	}
	return newExplorer(ctx, problem, m.theta, f.draw)
}

// checkExploreSize refuses before the fit, which is the slow part. It leaves other faults to the fit.
func checkExploreSize(covariance string, x any, rows int, s settings) error {
	limit := maxExploreLatentRows
	if _, gaussian := s.response.(gaussianResponse); gaussian {
		limit = maxExploreRows
	}
	if rows > limit {
		return fmt.Errorf("y has %s, but sliders can keep up with only %s; explore a sample of them", count(rows, "row"), count(limit, "row"))
	}
	if p, err := (&Covariance{covariance, s.terms}).bind(x); err == nil {
		return checkSliderCount(p.cov)
	}
	return nil
}

// fitScenes draws a model at other values of its parameters.
type fitScenes struct {
	start    *Model
	settings settings
	heights  []float64 // the ends of the y axis, if the picture is of curves
}

// fixAxes keeps the data still while the curves move. It leaves room for the band
// to grow, and shows some of what happens beyond the data.
func (f *fitScenes) fixAxes(ctx context.Context) error {
	m := f.start
	levels := m.plotLevels()
	if levels == nil || m.Classes() != nil {
		return nil
	}
	lo, hi := slices.Min(m.data.y), slices.Max(m.data.y)
	grid := m.grid(f.settings, m.numericColumns()[0], 0.2)
	f.settings.ranges = [][2]float64{{grid[0], grid[len(grid)-1]}}
	for _, level := range levels {
		p, _, err := m.predict(ctx, m.curvePoints(grid, level), question{level: f.settings.level})
		if err != nil {
			return err
		}
		lower, upper, _ := p.interval(f.settings.latent)
		lo, hi = min(lo, slices.Min(lower)), max(hi, slices.Max(upper))
	}
	if reach := 2 * (slices.Max(m.data.y) - slices.Min(m.data.y)); reach > 0 && !m.gaussian() { // a rate's band can be vast
		hi = min(hi, slices.Max(m.data.y)+reach)
	}
	if room := 0.1 * (hi - lo); room > 1e-9*math.Abs(hi) {
		f.heights = []float64{lo - room, hi + room}
	}
	return nil
}

func (f *fitScenes) draw(ctx context.Context, theta []float64) (*scene, error) {
	m, moved := f.start, !slices.Equal(theta, f.start.theta)
	if moved {
		m = new(*f.start)
		m.warnings = nil // they judged the fitted values
		if err := m.condition(ctx, theta); err != nil {
			return nil, err
		}
	}
	if math.IsNaN(m.LogEvidence() - m.LogEvidence()) {
		return nil, fmt.Errorf("the evidence overflows under %s; move back towards the fit", m.format(theta, sceneDigits))
	}
	picture, err := m.view().plotModel(ctx, m, f.settings)
	if err != nil {
		return nil, err
	}
	evidence := fmt.Sprintf("log evidence %.2f", m.LogEvidence())
	line := fmt.Sprintf("%s (%s)", evidence, m.EvidenceKind())
	if moved {
		line += fmt.Sprintf(", %+.2f from the start", m.LogEvidence()-f.start.LogEvidence())
	}
	return &scene{
		theta: theta, cov: m.Cov(), figure: f.frame(picture, m.cov, theta, evidence),
		report: report{code: m.pasteable(theta, sceneDigits), lines: []string{line}, warnings: m.Warnings()},
	}, nil
}

func (f *fitScenes) frame(picture *figure.Figure, c *cov.Covariance, theta []float64, title string) *figure.Figure {
	if f.heights != nil {
		picture = picture.YRange(f.heights[0], f.heights[1])
	}
	if width, height := picture.Size(); width <= 640 { // panels side by side need all their width
		picture = picture.Resize(exploreWidth, height*exploreHeight/400)
	}
	if code := titleOfCov(c, theta); code != "" {
		title += " for " + code
	}
	return picture.Title(title)
}
