// Package obs holds observations: complete rows of x and y.
package obs

import (
	"maps"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// MaxMagnitude keeps squares and products of the data inside float64.
const MaxMagnitude = 1e70

// Rows are observations. Their methods never change them.
type Rows struct {
	X      cov.Points
	Y      []float64
	Extras Extras
	Index  []int // the place of each row in the user's data
}

// Extras are further numbers that each row carries, by name. A likelihood says which it reads.
type Extras map[string][]float64

// The names of the extras.
const (
	Errors = "errors" // the known standard deviation of each y
	Trials = "trials" // of which y is a share
)

// Describe returns what a message calls the extra with that name.
func Describe(extra string) string {
	if extra == Errors {
		return "error bars"
	}
	return extra
}

// Names returns the names of the extras, sorted.
func (e Extras) Names() []string { return slices.Sorted(maps.Keys(e)) }

// Pick returns the extras of some rows.
func (e Extras) Pick(rows []int) Extras {
	if len(e) == 0 {
		return nil
	}
	picked := Extras{}
	for name, values := range e {
		picked[name] = cov.Pick(values, rows)
	}
	return picked
}

// With returns the extras with one more, or with other values for one.
func (e Extras) With(name string, values []float64) Extras {
	with := Extras{}
	maps.Copy(with, e)
	with[name] = values
	return with
}

// Variances returns the squares of the known errors, or nil.
func (e Extras) Variances() []float64 {
	if e[Errors] == nil {
		return nil
	}
	return list.Map(e[Errors], func(sd float64) float64 { return sd * sd })
}

// TrialsAt returns those of row i, or 0 if there are none.
func (e Extras) TrialsAt(i int) float64 {
	if e[Trials] == nil {
		return 0
	}
	return e[Trials][i]
}

// Trials returns those of each row, or nil.
func (r Rows) Trials() []float64 { return r.Extras[Trials] }

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.Y) }

// Errors returns the known standard deviations, or nil.
func (r Rows) Errors() []float64 { return r.Extras[Errors] }

// Pick returns some of the rows.
func (r Rows) Pick(rows []int) Rows {
	return Rows{X: r.X.Pick(rows), Y: cov.Pick(r.Y, rows), Extras: r.Extras.Pick(rows), Index: cov.Pick(r.Index, rows)}
}

// Sample returns at most so many rows, evenly spread.
func (r Rows) Sample(most int) Rows { return r.Pick(list.Even(r.Len(), most)) }

// Append returns r's rows followed by more, which are numbered on from r's last.
// An extra that only one side has is 0 on the other.
func (r Rows) Append(more Rows) Rows {
	next := slices.Max(r.Index) + 1
	all := Rows{
		X:     list.Make(len(r.X), func(j int) []float64 { return slices.Concat(r.X[j], more.X[j]) }),
		Y:     slices.Concat(r.Y, more.Y),
		Index: slices.Concat(r.Index, list.Map(more.Index, func(i int) int { return next + i })),
	}
	for _, name := range slices.Concat(r.Extras.Names(), more.Extras.Names()) {
		values := make([]float64, all.Len())
		copy(values, r.Extras[name])
		copy(values[r.Len():], more.Extras[name])
		if all.Extras == nil {
			all.Extras = Extras{}
		}
		all.Extras[name] = values
	}
	return all
}

// ByRow returns points row by row.
func ByRow(x cov.Points) [][]float64 {
	d := len(x)
	rows := make([][]float64, x.Len())
	all := make([]float64, d*x.Len())
	for i := range rows {
		rows[i] = all[i*d : (i+1)*d : (i+1)*d]
		for j, column := range x {
			rows[i][j] = column[i]
		}
	}
	return rows
}
