package gplib

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// observations are complete rows of x and y.
type observations struct {
	x      cov.Points
	y      []float64
	errors []float64 // known standard deviations, or nil
	rows   []int     // the place of each in the user's data
}

func (o observations) len() int { return len(o.y) }

func (o observations) pick(rows []int) observations {
	return observations{o.x.Pick(rows), cov.Pick(o.y, rows), cov.Pick(o.errors, rows), cov.Pick(o.rows, rows)}
}

// variances returns the squares of the known errors, or nil.
func (o observations) variances() []float64 {
	if o.errors == nil {
		return nil
	}
	return apply(o.errors, func(sd float64) float64 { return sd * sd })
}

// order returns the rows sorted by x, the first column first.
func (o observations) order(columns ...int) []int {
	rows := sequence(o.len())
	slices.SortStableFunc(rows, func(a, b int) int {
		for _, j := range columns {
			if c := cmp.Compare(o.x[j][a], o.x[j][b]); c != 0 {
				return c
			}
		}
		return 0
	})
	return rows
}

func sequence(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// complete checks that x, y and the errors agree in length, and drops the rows
// in which any of them is missing. It leaves the x of its result unset.
func complete(input []series, y series, errors []float64) (kept []series, o observations, warnings []string, err error) {
	n := len(y.values)
	if rows := len(input[0].values); rows != n {
		if len(input) == n && n > 1 {
			return nil, o, nil, fmt.Errorf("x has %s of %d but y has %d; x needs one row for each y, so transpose it", count(rows, "row"), n, n)
		}
		return nil, o, nil, fmt.Errorf("x has %s but y has %d", count(rows, "row"), n)
	}
	if len(errors) == 1 {
		errors = slices.Repeat(errors, n)
	}
	if errors != nil && len(errors) != n {
		return nil, o, nil, fmt.Errorf("y has %s but errors has %d", count(n, "row"), len(errors))
	}
	rows := slices.DeleteFunc(sequence(n), func(i int) bool {
		return math.IsNaN(y.values[i]) || errors != nil && math.IsNaN(errors[i]) ||
			slices.ContainsFunc(input, func(s series) bool { return math.IsNaN(s.values[i]) })
	})
	switch dropped := n - len(rows); {
	case dropped == n:
		return nil, o, nil, fmt.Errorf("every one of the %s has a missing value; leave out the column that is empty", count(n, "row"))
	case dropped > 0:
		warnings = append(warnings, count(dropped, "row")+" dropped: a value is missing (NaN or empty)")
	}
	kept = apply(input, func(s series) series {
		place := s.place
		s.values, s.texts, s.place = cov.Pick(s.values, rows), cov.Pick(s.texts, rows), func(i int) string { return place(rows[i]) }
		return s
	})
	return kept, observations{y: cov.Pick(y.values, rows), errors: cov.Pick(errors, rows), rows: rows}, warnings, nil
}

// newObservations converts further data for a model.
func (m *Model) newObservations(x, y any, errors []float64) (o observations, warnings []string, err error) {
	c := m.cov
	input, err := align(c.Columns, x)
	if err != nil {
		return o, nil, err
	}
	output, err := m.settings.response.read(y)
	if err != nil {
		return o, nil, err
	}
	if input, o, warnings, err = complete(input, output, errors); err != nil {
		return o, nil, err
	}
	if o.x, err = encode(c, input); err != nil {
		return o, nil, err
	}
	return o, warnings, c.CheckLevels(o.x)
}

// withoutRepeats serves a covariance that has no noise, under which an x has one
// y: it drops a row that repeats another, and refuses one that contradicts another.
func (o observations) withoutRepeats(c *cov.Covariance) (observations, []string, error) {
	noisy := func(p cov.Param) bool { return p.Term.Kind.White && (!p.Fixed || p.Value > 0) }
	if slices.ContainsFunc(c.Params, noisy) || o.errors != nil && !slices.Contains(o.errors, 0) {
		return o, nil, nil
	}
	repeat, last := make([]bool, o.len()), -1
	for _, i := range o.order(sequence(len(o.x))...) {
		if o.errors != nil && o.errors[i] > 0 {
			continue
		}
		if last < 0 || slices.ContainsFunc(o.x, func(column []float64) bool { return column[i] != column[last] }) {
			last = i
			continue
		}
		if repeat[i] = true; o.y[i] != o.y[last] {
			return o, nil, fmt.Errorf(`rows %d and %d (counting from 0) share %s but disagree in y (%g and %g), which a covariance with no noise cannot explain; add "+noise"`,
				o.rows[last], o.rows[i], pointText(c.Columns, o.x, i), o.y[last], o.y[i])
		}
	}
	rows := slices.DeleteFunc(sequence(o.len()), func(i int) bool { return repeat[i] })
	if len(rows) == o.len() {
		return o, nil, nil
	}
	return o.pick(rows), []string{count(o.len()-len(rows), "repeated row") + " dropped: without noise, a second reading adds nothing"}, nil
}
