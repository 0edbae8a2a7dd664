package gplib

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/table"
)

// Table returns the points with their mean, sd, latent sd, lower and upper. For
// classes it has the likeliest class, a probability under each label, and the
// interval of the likeliest class's probability.
func (p *Prediction) Table() *table.Table {
	return tabulate(inputColumns(p.model.cov.Columns, p.x), p.model.view().predictionColumns(p)...)
}

// numberView shows numbers and their intervals.
type numberView struct{}

func (numberView) outcome(p *Prediction) ([]float64, float64) {
	if m := p.model; m.traits().function == "" {
		return p.Mean, m.functionSpread()
	}
	return p.Mean, spread(p.model.data.y)
}

func (numberView) predictionColumns(p *Prediction) []*table.Column {
	return []*table.Column{
		table.Numbers("mean", p.Mean), table.Numbers("sd", p.SD), table.Numbers("latent sd", p.LatentSD),
		table.Numbers("lower", p.Lower), table.Numbers("upper", p.Upper),
	}
}

func (p *Prediction) report() report {
	r := report{table: p.Table(), warnings: p.warnings}
	if p.level != defaultLevel {
		r.lines = []string{"the intervals hold " + percent(p.level)}
	}
	if p.Class != nil {
		r.lines = append(r.lines, "the last two columns bound the probability of the likeliest class")
	}
	if p.Mean == nil || !(floats.Norm(p.Mean, math.Inf(1)) > 1e3*slices.Min(p.SD) && slices.Min(p.SD) > 0) {
		return r
	}
	// A table gives a column five digits of its largest value. That would hide the
	// interval of a value that is known to six, and counts span too much for it.
	columns := p.model.view().predictionColumns(p)
	for j, c := range columns {
		values, _ := c.Floats()
		switch name := c.Name(); {
		case p.model.traits().discrete && (name == "mean" || name == "sd"):
			columns[j] = table.Texts(name, alignPoints(apply(values, fiveDigits)))
		case !p.model.traits().discrete && !strings.HasSuffix(name, "sd"):
			columns[j] = table.Texts(name, alignPoints(toThirdDigit(values, p.SD)))
		}
	}
	r.table = tabulate(inputColumns(p.model.cov.Columns, p.x), columns...)
	return r
}

// fiveDigits writes v ≥ 0 to five digits, or whole if it has from five to twelve.
func fiveDigits(v float64) string {
	if v >= 1e4 && v < 1e12 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 5, 64)
}

// alignPoints pads numbers so that their decimal points are in line.
func alignPoints(texts []string) []string {
	whole := func(text string) int { return strings.IndexAny(text+".", ".e") }
	widest := slices.Max(apply(texts, whole))
	return apply(texts, func(text string) string { return strings.Repeat(" ", widest-whole(text)) + text })
}

// toThirdDigit writes each value as far as the third digit of its sd. Values whose
// sds are within a factor of 100 of the least get the same decimals.
func toThirdDigit(values, sds []float64) []string {
	place := func(v float64) int { return int(math.Floor(math.Log10(v))) }
	least := slices.Min(sds)
	return apply(sequence(len(values)), func(i int) string {
		v, sd := values[i], sds[i]
		if sd < 100*least {
			sd = least
		}
		size := max(math.Abs(v), sd)
		last := max(place(sd)-2, place(size)-14) // the place of the last digit
		if size >= 1e15 || size < 1e-5 && last < -10 {
			return strconv.FormatFloat(v, 'e', place(size)-last, 64)
		}
		return strconv.FormatFloat(v, 'f', max(0, -last), 64)
	})
}

// String returns the table as text, with any warnings.
func (p *Prediction) String() string { return p.report().text() }

// HTML returns the table as a notebook shows it.
func (p *Prediction) HTML() string { return p.report().html() }
