package axis

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func steps(n int, from float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = from + float64(i)
	}
	return x
}

func TestWildValuesAndClumps(t *testing.T) {
	zeros := make([]float64, 50)
	for name, c := range map[string]struct {
		values, wild []float64
		clumpSpan    float64
	}{
		"a grid":            {steps(30, 0), nil, 29},
		"one far value":     {append(steps(30, 0), 1e8), []float64{1e8}, 29},
		"not far enough":    {append(steps(30, 0), 250), nil, 250},
		"both ends":         {append(steps(30, 0), 1e8, -9999, 1e4, -9999), []float64{-9999, -9999, 1e4, 1e8}, 29},
		"two clusters":      {slices.Concat(steps(20, 0), steps(30, 1e8)), nil, 29},
		"a cluster too":     {slices.Concat(steps(20, 0), steps(30, 1e4), []float64{1e9}), []float64{1e9}, 29},
		"too few to say":    {[]float64{1, 2, 3, 1e8}, nil, 1e8 - 1},
		"mostly zero":       {slices.Concat(zeros, []float64{1, 50, 255}), nil, 255},
		"a flag miscoded":   {slices.Concat(zeros, []float64{1, 1, 99999}), []float64{99999}, 1},
		"all the same":      {zeros, nil, 1},
		"repeats, jittered": {[]float64{0, 1e-9, 2e-9, 1, 1 + 1e-9, 1 + 2e-9, 2 - 2e-9, 2 - 1e-9, 2}, nil, 2},
	} {
		wild, lo, hi := Wild(c.values, ForInputs(len(c.values)))
		bulk := New(c.values).Bulk()
		if !slices.Equal(wild, c.wild) || lo != bulk.Min() || hi != bulk.Max() || bulk.Clump().Span != c.clumpSpan {
			t.Errorf("%s: %v are wild, the rest go from %v to %v, and the clump spans %v", name, wild, lo, hi, bulk.Clump().Span)
		}
	}
}

func TestOrdinaryColumnsHaveNoWildValuesOrClumps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	skewed := func() float64 { return math.Exp(random.NormFloat64()) }
	for name, draw := range map[string]func() float64{"uniform": random.Float64, "normal": random.NormFloat64, "lognormal": skewed} {
		const columns = 500
		odd := 0
		for range columns {
			values := make([]float64, 15+random.IntN(200))
			for i := range values {
				values[i] = draw()
			}
			if a := New(values); a.Bulk().Clump().Span < a.Span {
				odd++
			}
		}
		if odd > columns/100 {
			t.Errorf("%d of %d %s columns have them", odd, columns, name)
		}
	}
}
