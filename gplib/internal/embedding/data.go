package embedding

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
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// Data are the complete rows of what is embedded.
type Data struct {
	Columns []cov.Column
	Values  cov.Points // in the user's units
	Rows    []int      // the place of each in the user's data
	Given   int        // how many rows that had
	Scaled  bool

	LabelName string
	Labels    []string // nil if there are none

	// These follow from the above.
	Varying         []int         // the columns that are not constant
	Y               linalg.Matrix // those columns, centred and scaled
	centres, scales []float64
}

// Len returns the number of rows.
func (d *Data) Len() int { return len(d.Rows) }

func defaultName(j int) string { return fmt.Sprint("y", j) }

// readData converts the user's data.
func readData(y any, o Options) (d *Data, found model.Findings, err error) {
	given, err := input.Columns(y, "y")
	if err != nil {
		return nil, found, err
	}
	for j := range given {
		given[j].Name = cmp.Or(given[j].Name, defaultName(j))
	}
	d = &Data{Scaled: !o.NoScale, Given: given[0].Len()}
	given, err = d.takeLabels(given, o.Labels)
	if err != nil {
		return nil, found, err
	}
	numeric := d.takeTexts(given, &found)
	if len(numeric) == 0 {
		return nil, found, errors.New("y has no column of numbers to embed")
	}
	numeric, kept, dropped, err := input.Complete(numeric, numeric[0], nil)
	if err != nil {
		return nil, found, err
	}
	found.Warnings = append(found.Warnings, dropped...)
	d.Rows = kept.Index
	d.Labels = cov.Pick(d.Labels, kept.Index)
	for _, c := range numeric {
		d.Columns = append(d.Columns, cov.Column{Name: c.Name, Time: c.Time, Zone: c.Zone})
		d.Values = append(d.Values, c.Values)
	}
	if err := d.standardise(); err != nil {
		return nil, found, err
	}
	var constant []string
	for j, c := range d.Columns {
		if d.scales[j] == 0 {
			constant = append(constant, fmt.Sprintf("%.40q", c.Name))
		}
	}
	if constant != nil {
		found.Warn("%s left out of the fit: %.200s", phrase.Count(len(constant), "constant column"), strings.Join(constant, ", "))
	}
	return d, found, nil
}

// takeLabels sets any labels that the user gave, and returns the other columns.
func (d *Data) takeLabels(given []input.Column, labels *input.Column) ([]input.Column, error) {
	if labels == nil {
		return given, nil
	}
	names := input.Names(given)
	j := cov.FindColumn(names, labels.Name)
	switch n := labels.Len(); {
	case n == 0 && j < 0:
		return nil, fmt.Errorf("y has no column %.40q for the labels; it has %.200s", labels.Name, strings.Join(names, ", "))
	case n == 0:
		labels = &given[j]
	case n != d.Given:
		return nil, fmt.Errorf("y has %s but labels has %d", phrase.Count(d.Given, "row"), n)
	}
	d.LabelName = cmp.Or(labels.Name, "label")
	d.Labels = labels.Labels()
	if j >= 0 {
		given = slices.Delete(given, j, j+1)
	}
	return given, nil
}

// takeTexts returns the columns of numbers. Without other labels, the first column of text serves.
func (d *Data) takeTexts(given []input.Column, found *model.Findings) (numeric []input.Column) {
	for _, c := range given {
		switch {
		case c.Texts == nil:
			numeric = append(numeric, c)
		case d.Labels == nil:
			d.LabelName = c.Name
			d.Labels = c.Texts
			found.Warn("column %.40q holds text, so it labels the rows and is not embedded", c.Name)
		default:
			found.Warn("column %.40q holds text, so it was left out", c.Name)
		}
	}
	return numeric
}

// standardise derives Y from the values.
func (d *Data) standardise() error {
	d.centres = make([]float64, len(d.Values))
	d.scales = make([]float64, len(d.Values))
	for j, column := range d.Values {
		width := slices.Max(column) - slices.Min(column)
		if width == 0 {
			d.centres[j] = column[0]
			continue
		}
		if width < 1/obs.MaxMagnitude {
			return fmt.Errorf("column %.40q varies by only %.2g, below the limit of %g; use smaller units",
				d.Columns[j].Name, width, 1/obs.MaxMagnitude)
		}
		d.centres[j], d.scales[j] = stat.PopMeanStdDev(column, nil)
		if !d.Scaled {
			d.scales[j] = 1
		}
		d.Varying = append(d.Varying, j)
	}
	d.Y = d.encode(d.Values)
	return nil
}

// encode centres and scales rows as the model sees them. Missing cells stay NaN.
func (d *Data) encode(values cov.Points) linalg.Matrix {
	y := linalg.New(values.Len(), len(d.Varying))
	for k, j := range d.Varying {
		for i, v := range values[j] {
			y.Set(i, k, (v-d.centres[j])/d.scales[j])
		}
	}
	return y
}

// distinct returns the first of each set of equal rows and, for every row, the place of its set.
func (d *Data) distinct() (firsts, set []int) {
	places := map[string]int{}
	var key []byte
	for i := range d.Y.Rows {
		key = key[:0]
		for _, v := range d.Y.Row(i) {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 is 0
		}
		place, seen := places[string(key)]
		if !seen {
			place = len(firsts)
			places[string(key)] = place
			firsts = append(firsts, i)
		}
		set = append(set, place)
	}
	return firsts, set
}

// LabelsFor returns the labels that a plot was given, or else the data's own.
func (d *Data) LabelsFor(given *input.Column) (name string, labels []string, err error) {
	switch {
	case given == nil || given.Values == nil && cov.FindColumn([]string{d.LabelName}, given.Name) == 0:
		return d.LabelName, d.Labels, nil
	case given.Values == nil:
		j := cov.FindColumn(obs.Names(d.Columns), given.Name)
		if j < 0 {
			return "", nil, fmt.Errorf("the embedding has no column %.40q; give the labels themselves", given.Name)
		}
		return d.Columns[j].Name, input.Column{Values: d.Values[j]}.Labels(), nil
	}
	name = cmp.Or(given.Name, "label")
	switch given.Len() {
	case d.Len():
		return name, given.Labels(), nil
	case d.Given:
		return name, cov.Pick(given.Labels(), d.Rows), nil
	}
	return "", nil, fmt.Errorf("the embedding has %s but labels has %d", phrase.Count(d.Len(), "row"), given.Len())
}
