package figure

import (
	"fmt"
	"slices"
)

// A field is a function sampled on a grid: z[j][i] is its value at (xs[i], ys[j]).
// Both xs and ys rise.
type field struct {
	xs, ys []float64
	z      [][]float64
}

func newField(xs, ys []float64, z [][]float64) (field, error) {
	if len(z) != len(ys) {
		return field{}, fmt.Errorf("z has %d rows but ys has %d values; z needs a row for each y", len(z), len(ys))
	}
	f := field{xs: slices.Clone(xs), ys: slices.Clone(ys), z: make([][]float64, len(z))}
	xsFell, err := makeRising("xs", f.xs)
	if err != nil {
		return field{}, err
	}
	ysFell, err := makeRising("ys", f.ys)
	if err != nil {
		return field{}, err
	}
	for j, row := range z {
		if len(row) != len(xs) {
			return field{}, fmt.Errorf("z[%d] has %d values but xs has %d; z needs a column for each x", j, len(row), len(xs))
		}
		f.z[j] = slices.Clone(row)
		if xsFell {
			slices.Reverse(f.z[j])
		}
	}
	if ysFell {
		slices.Reverse(f.z)
	}
	return f, nil
}

// makeRising reverses coordinates that fall, and reports whether it did.
func makeRising(name string, values []float64) (fell bool, err error) {
	if len(values) < 2 {
		return false, fmt.Errorf("%s needs at least 2 values but has %d", name, len(values))
	}
	fell = values[1] < values[0]
	for i, v := range values {
		switch {
		case !finite(v):
			return false, fmt.Errorf("%s[%d] is %g; a grid needs finite coordinates", name, i, v)
		case i > 0 && (v == values[i-1] || v < values[i-1] != fell):
			return false, fmt.Errorf("%s must rise or fall throughout, but %s[%d] = %g follows %g", name, name, i, v, values[i-1])
		}
	}
	if fell {
		slices.Reverse(values)
	}
	return fell, nil
}

func (f field) extend(b *bounds) {
	b.field = true
	for _, x := range f.xs {
		b.x.addFlush(x)
	}
	for _, y := range f.ys {
		b.y.addFlush(y)
	}
}

// values returns the range of the finite values.
func (f field) values() (in interval) {
	for _, row := range f.z {
		for _, v := range row {
			if finite(v) {
				in.add(v)
			}
		}
	}
	return in
}
