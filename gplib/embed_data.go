package gplib

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// embedData are the complete rows of the data that is embedded.
type embedData struct {
	columns []cov.Column
	values  cov.Points // in the user's units
	rows    []int      // the place of each in the user's data
	given   int        // how many rows that had
	scaled  bool

	labelName string
	labels    []string // nil if there are none

	// These follow from the above.
	centres, scales []float64
	varying         []int         // the columns that are not constant
	y               linalg.Matrix // those columns, centred and scaled
}

// newEmbedData converts the user's data.
func newEmbedData(data any, s embedSettings) (d *embedData, warnings []string, err error) {
	input, err := toSeries(data, "y")
	if err != nil {
		return nil, nil, err
	}
	d = &embedData{scaled: !s.noScale, given: len(input[0].values)}
	for j := range input {
		input[j].name = cmp.Or(input[j].name, fmt.Sprint("y", j))
	}
	if input, warnings, err = d.takeLabels(input, s.labels); err != nil {
		return nil, nil, err
	}
	if len(input) == 0 {
		return nil, nil, errors.New("y has no column of numbers to embed")
	}
	input, kept, dropped, err := complete(input, input[0], nil)
	if err != nil {
		return nil, nil, err
	}
	d.rows, d.labels = kept.rows, cov.Pick(d.labels, kept.rows)
	for _, c := range input {
		d.columns, d.values = append(d.columns, cov.Column{Name: c.name, Time: c.time}), append(d.values, c.values)
	}
	if err := d.standardise(); err != nil {
		return nil, nil, err
	}
	var constant []string
	for j, c := range d.columns {
		if d.scales[j] == 0 {
			constant = append(constant, fmt.Sprintf("%.40q", c.Name))
		}
	}
	if warnings = append(warnings, dropped...); constant != nil {
		warnings = append(warnings, fmt.Sprintf("%s left out of the fit: %.200s", count(len(constant), "constant column"), strings.Join(constant, ", ")))
	}
	return d, warnings, nil
}

// takeLabels sets the labels, and returns the columns that remain to be embedded.
// Without other labels, the first column of text serves.
func (d *embedData) takeLabels(input []series, labels *series) (numeric []series, warnings []string, err error) {
	if labels != nil {
		names := apply(input, func(c series) string { return c.name })
		j := cov.FindColumn(names, labels.name)
		switch n := len(labels.values); {
		case n == 0 && j < 0:
			return nil, nil, fmt.Errorf("y has no column %.40q for the labels; it has %.200s", labels.name, strings.Join(names, ", "))
		case n == 0:
			labels = &input[j]
		case n != len(input[0].values):
			return nil, nil, fmt.Errorf("y has %s but labels has %d", count(len(input[0].values), "row"), n)
		}
		if d.labelName, d.labels = cmp.Or(labels.name, "label"), labelTexts(*labels); j >= 0 {
			input = slices.Delete(input, j, j+1)
		}
	}
	for _, c := range input {
		switch {
		case c.texts == nil:
			numeric = append(numeric, c)
		case d.labels == nil:
			d.labelName, d.labels = c.name, c.texts
			warnings = append(warnings, fmt.Sprintf("column %.40q holds text, so it labels the rows and is not embedded", c.name))
		default:
			warnings = append(warnings, fmt.Sprintf("column %.40q holds text, so it was left out", c.name))
		}
	}
	return numeric, warnings, nil
}

// standardise derives y from the values.
func (d *embedData) standardise() error {
	d.centres, d.scales = make([]float64, len(d.values)), make([]float64, len(d.values))
	for j, column := range d.values {
		lo, hi := slices.Min(column), slices.Max(column)
		if d.centres[j] = lo; lo == hi {
			continue
		}
		if hi-lo < 1/maxMagnitude {
			return fmt.Errorf("column %.40q varies by only %.2g, below the limit of %g; use smaller units", d.columns[j].Name, hi-lo, 1/maxMagnitude)
		}
		if d.centres[j], d.scales[j] = stat.PopMeanStdDev(column, nil); !d.scaled {
			d.scales[j] = 1
		}
		d.varying = append(d.varying, j)
	}
	d.y = d.encode(d.values)
	return nil
}

// encode centres and scales rows as the model sees them. Missing cells stay NaN.
func (d *embedData) encode(values cov.Points) linalg.Matrix {
	y := linalg.New(values.Len(), len(d.varying))
	for k, j := range d.varying {
		for i, v := range values[j] {
			y.Set(i, k, (v-d.centres[j])/d.scales[j])
		}
	}
	return y
}

// distinct returns the first of each set of equal rows and, for every row, the place of its set.
func (d *embedData) distinct() (firsts, set []int) {
	places := map[string]int{}
	var key []byte
	for i := range d.y.Rows {
		key = key[:0]
		for _, v := range d.y.Row(i) {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 is 0
		}
		place, seen := places[string(key)]
		if !seen {
			place, firsts = len(firsts), append(firsts, i)
			places[string(key)] = place
		}
		set = append(set, place)
	}
	return firsts, set
}

// newRows converts rows to be placed: by name if they have names, else by position.
func (d *embedData) newRows(data any) (linalg.Matrix, error) {
	input, err := toSeries(data, "y")
	if err != nil {
		return linalg.Matrix{}, err
	}
	names := apply(input, func(c series) string { return c.name })
	values, named := make(cov.Points, len(d.columns)), d.columns[0].Name != "y0" && !slices.Contains(names, "")
	switch {
	case named:
		var used []series
		for j, c := range d.columns {
			if values[j] = slices.Repeat([]float64{math.NaN()}, len(input[0].values)); cov.FindColumn(names, c.Name) < 0 {
				return linalg.Matrix{}, fmt.Errorf("y has no column %.40q; if its values are unknown, add it with empty cells or NaN", c.Name)
			}
			if given := input[cov.FindColumn(names, c.Name)]; slices.ContainsFunc(given.values, isKnown) {
				values[j], used = given.values, append(used, given)
			}
		}
		input = used
	case len(input) == len(d.columns):
		values = apply(input, func(c series) []float64 { return c.values })
	case len(input) == 1 && len(input[0].values) == len(d.columns):
		values = apply(input[0].values, func(v float64) []float64 { return []float64{v} })
	default:
		return linalg.Matrix{}, fmt.Errorf("the embedding takes rows of %s, but y has %s of %d; write NaN for a missing cell",
			count(len(d.columns), "value"), count(len(input[0].values), "row"), len(input))
	}
	if err := requireNumbers(input); err != nil {
		return linalg.Matrix{}, err
	}
	y := d.encode(values)
	for i := range y.Rows {
		if !slices.ContainsFunc(y.Row(i), isKnown) {
			return y, fmt.Errorf("y, row %d (counting from 0): every cell is missing, so there is nothing to place it by", i)
		}
	}
	return y, nil
}

func isKnown(v float64) bool { return !math.IsNaN(v) }
