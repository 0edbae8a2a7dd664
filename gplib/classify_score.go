package gplib

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
)

func (classView) judge(s *Score, p *Prediction) {
	s.Classes, s.Class, s.Probability, s.LogLoss = p.Classes, p.Class, p.Probability, -s.LogScore
	s.Confusion = apply(s.Classes, func(string) []int { return make([]int, len(s.Classes)) })
	n, right := float64(s.data.len()), 0.0
	for i, y := range s.data.y {
		truth, guess := int(y), slices.Index(s.Classes, s.Class[i])
		if s.Confusion[truth][guess]++; truth == guess {
			right++
		}
		for c, chance := range s.Probability[i] {
			if c == truth {
				chance--
			}
			s.Brier += chance * chance / n
		}
	}
	s.Accuracy = right / n
}

func (classView) scoreColumns(s *Score) (summary, rows []*table.Column) {
	number := func(name string, v float64) *table.Column { return table.Numbers(name, []float64{v}) }
	observed := apply(s.data.y, func(y float64) string { return s.Classes[int(y)] })
	return []*table.Column{number("rows", float64(s.data.len())), number("accuracy", s.Accuracy), number("log loss", s.LogLoss), number("Brier score", s.Brier)},
		slices.Concat([]*table.Column{table.Texts("observed", observed), table.Texts("class", s.Class)}, probabilityColumns(s.Classes, s.Probability))
}

// plotScore draws the confusion matrix and the calibration curve.
func (classView) plotScore(s *Score) *figure.Figure {
	counts := apply(s.Confusion, func(row []int) []float64 { return apply(row, func(n int) float64 { return float64(n) }) })
	confusion := figure.New(figure.Cells(s.Classes, s.Classes, counts)).XLabel(s.title + " " + s.model.output).YLabel("observed " + s.model.output)
	return figure.Grid(2, confusion, s.plotCalibration())
}

func (v classView) diagnose(_ context.Context, left *Score, _ settings) (*figure.Figure, error) {
	return v.plotScore(left), nil
}

// plotCalibration bins the probabilities, and draws how often those of each bin
// came true, with Wilson's interval. Of two classes it takes the second; of more, all.
func (s *Score) plotCalibration() *figure.Figure {
	first, about := 0, "a class"
	if len(s.Classes) == 2 {
		first, about = 1, s.Classes[1]
	}
	type bin struct{ n, stated, happened float64 }
	bins := make([]bin, max(5, min(10, s.data.len()/50)))
	for i, row := range s.Probability {
		for c := first; c < len(row); c++ {
			b := &bins[min(len(bins)-1, int(row[c]*float64(len(bins))))]
			if b.n, b.stated = b.n+1, b.stated+row[c]; c == int(s.data.y[i]) {
				b.happened++
			}
		}
	}
	var stated, happened, lower, upper []float64
	z := distuv.UnitNormal.Quantile((1 + s.level) / 2)
	for _, b := range slices.DeleteFunc(bins, func(b bin) bool { return b.n == 0 }) {
		centre, half := (b.happened+z*z/2)/(b.n+z*z), z*math.Sqrt(b.happened*(1-b.happened/b.n)+z*z/4)/(b.n+z*z)
		stated, happened = append(stated, b.stated/b.n), append(happened, b.happened/b.n)
		lower, upper = append(lower, centre-half), append(upper, centre+half)
	}
	return figure.New(
		figure.Diagonal().Dashed().Label("calibrated"), intervalBars(stated, lower, upper), figure.Line(stated, happened).Thin(),
		figure.Points(stated, happened).Label("bin and "+percent(s.level)+" interval"),
	).XLabel("stated probability of "+about).YLabel("share that came true").XRange(-0.04, 1.04).YRange(-0.04, 1.04)
}
