package gplib

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// So many groups stay legible: as curves, and as pictures that need a legend each.
const mostCurves, mostPictures = 24, 6

// Plot draws small multiples, a panel for each group that has a model: up to 24
// with one input and a number for y, and else up to 6. [Groups.Select] chooses others.
//
// Options: [Range], [Level], [Latent].
func (g *Groups) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Plot", opts, "Range", "Level", "Latent")
	if err != nil {
		return nil, err
	}
	places := g.fitted()
	first := g.outlines[places[0]]
	if err := first.checkRanges(s.ranges); err != nil {
		return nil, err
	}
	curves := len(first.data.x) == 1 && len(first.numericColumns()) == 1 && first.traits().classes == nil
	if places = places[:min(len(places), mostCurves)]; !curves {
		places = places[:min(len(places), mostPictures)]
	}
	var title []string
	if len(places) < g.Len() {
		title = append(title, fmt.Sprintf("%d of %s", len(places), count(g.Len(), "group")))
	}

	defer progress.Report(ctx, progress.Update{Task: "plotting", Fraction: 1, Done: true})
	panels, legend := make([]*figure.Figure, len(places)), ""
	for i, k := range places {
		progress.Report(ctx, progress.Update{Task: "plotting", Fraction: float64(i) / float64(len(places))})
		quiet := progress.With(ctx, nil)
		m, err := g.saved.Groups[k].Fitted.Model.restore(quiet, g.functions)
		if err == nil && curves {
			panels[i], legend, err = m.plotSmall(quiet, s)
		} else if err == nil {
			panels[i], err = m.view().plotModel(quiet, m, s)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.about(k), err)
		}
		panels[i] = panels[i].Title(phrase.Short(g.saved.By) + " " + phrase.Short(g.saved.Groups[k].Name))
	}
	if !curves {
		return arrangePictures(panels).Title(strings.Join(title, "")), nil
	}
	columns := min(4, int(math.Ceil(math.Sqrt(float64(len(panels))))))
	if len(panels) == 3 {
		columns = 3
	}
	panels = apply(panels, func(p *figure.Figure) *figure.Figure { return p.Resize(min(640, 920/columns), 130+240/columns) })
	grid := along(figure.Grid(columns, panels...), first.cov.Columns[0]).YLabel(first.output)
	return grid.Title(strings.Join(append(title, legend), ": ")), nil
}

// plotSmall draws a model of one input with no labels, and returns the words of its legend.
func (m *Model) plotSmall(ctx context.Context, s settings) (_ *figure.Figure, legend string, err error) {
	grid := m.grid(s, 0, 0.05)
	p, _, err := m.predict(ctx, cov.Points{grid}, question{level: s.level, draws: plotDraws / 10})
	if err != nil {
		return nil, "", err
	}
	lower, upper, about := p.interval(s.latent || m.gaussian() && !m.cov.HasNoise())
	f := figure.New(figure.Band(grid, lower, upper).Color(0)).Add(m.dataLayers(sequence(m.Len()), 0, func(l figure.Layer) figure.Layer { return l.Dark().Thin() })...)
	return f.Add(figure.Line(grid, p.Mean).Color(0)).XRange(grid[0], grid[len(grid)-1]), "data, mean and " + percent(s.level) + " band of " + about, nil
}

// arrangePictures puts models' own plots two abreast, unless they are wide already.
func arrangePictures(pictures []*figure.Figure) *figure.Figure {
	const side = 460
	if width, _ := pictures[0].Size(); width > 1.5*side {
		return figure.Grid(1, pictures...)
	}
	return figure.Grid(2, apply(pictures, func(f *figure.Figure) *figure.Figure {
		_, height := f.Size()
		return f.Resize(side, height*9/10)
	})...)
}
