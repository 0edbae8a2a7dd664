package chart

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/groups"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// Groups draws small multiples, a panel for each of the first groups that have a model.
func Groups(ctx context.Context, s *groups.Set, o Options) (*figure.Figure, error) {
	// So many groups stay legible: as curves, and as pictures that need a legend each.
	const mostCurves, mostPictures = 24, 6
	first := s.First()
	asCurves := first.Numeric(1) && !first.Classifies() && !o.Chooses(first.Problem)
	places := list.First(s.Fitted(), mostPictures)
	if asCurves {
		if err := CheckRanges(first.Problem, o.Ranges); err != nil {
			return nil, err
		}
		places = list.First(s.Fitted(), mostCurves)
	}
	var title []string
	if len(places) < s.Len() {
		title = append(title, fmt.Sprintf("%d of %s", len(places), phrase.Count(s.Len(), "group")))
	}

	defer progress.Report(ctx, progress.Update{Task: "plotting", Fraction: 1, Done: true})
	quiet := progress.With(ctx, nil)
	panels := make([]*figure.Figure, len(places))
	legend := ""
	for i, k := range places {
		progress.Report(ctx, progress.Update{Task: "plotting", Fraction: float64(i) / float64(len(places))})
		f, err := s.Restore(quiet, k)
		if err == nil && asCurves {
			panels[i], legend, err = smallCurve(quiet, f, o)
		} else if err == nil {
			panels[i], err = Model(quiet, f, o)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.About(k), err)
		}
		panels[i] = panels[i].Title(phrase.Short(s.Saved.By) + " " + phrase.Short(s.Saved.Groups[k].Name))
	}
	if !asCurves {
		return arrangePictures(panels).Title(strings.Join(title, "")), nil
	}
	grid := Along(arrangeCurves(panels), first.Cov.Columns[0]).YLabel(first.OutputLabel())
	return grid.Title(strings.Join(append(title, legend), ": ")), nil
}

// smallCurve draws a model of one input with no labels, and returns the words of its legend.
func smallCurve(ctx context.Context, f *model.Fit, o Options) (_ *figure.Figure, legend string, err error) {
	grid := Grid(f.Estimate, o, 0, margin)
	p, err := f.Predict(ctx, model.Query{X: cov.Points{grid}, Level: o.Level, Draws: model.CurveDraws / 10})
	if err != nil {
		return nil, "", err
	}
	shade, label := band(f.Problem, p, grid, o.Latent)
	data := dataLayers(f.Rows, 0, func(l figure.Layer) figure.Layer { return l.Dark().Thin() })
	middle, name := f.Middle(p)
	picture := figure.New(shade.Color(0)).Add(data...).Add(figure.Line(grid, middle).Color(0))
	return o.withHeights(spanning(picture, grid)), "data, " + name + " and " + label, nil
}

func arrangeCurves(panels []*figure.Figure) *figure.Figure {
	columns := min(4, int(math.Ceil(math.Sqrt(float64(len(panels))))))
	if len(panels) == 3 {
		columns = 3
	}
	width, height := min(640, 920/columns), 130+240/columns
	return figure.Grid(columns, list.Map(panels, func(p *figure.Figure) *figure.Figure { return p.Resize(width, height) })...)
}

// arrangePictures puts models' own plots two abreast, unless they are wide already.
func arrangePictures(pictures []*figure.Figure) *figure.Figure {
	const side = 460
	if width, _ := pictures[0].Size(); width > 1.5*side {
		return figure.Grid(1, pictures...)
	}
	return figure.Grid(2, list.Map(pictures, func(f *figure.Figure) *figure.Figure {
		_, height := f.Size()
		return f.Resize(side, height*9/10)
	})...)
}
