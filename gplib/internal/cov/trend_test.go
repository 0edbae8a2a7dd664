package cov

import (
	"math"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

type waves struct{}

func (waves) Len() int { return 2 }

func (waves) Fill(dst [][]float64, x Points) {
	for i, v := range x[1] {
		dst[0][i], dst[1][i] = math.Sincos(v)
	}
}

func TestATrendsFunctionsAndModesGiveItsCovariance(t *testing.T) {
	const n = 70
	x := Points{list.Floats(n), list.Make(n, func(i int) float64 { return math.Cos(float64(i * i)) })}
	c, err := Bind("noise(0)", []Column{{Name: "a"}, {Name: "b"}}, x, nil)
	if err != nil {
		t.Fatal(err)
	}
	trends := []Trend{{SD: 2}, {SD: 2, Columns: []int{1}, Basis: waves{}}}
	for degree := 1; degree <= 3; degree++ {
		trends = append(trends, Trend{Degree: degree, SD: 2, Columns: []int{0, 1}, Centres: []float64{30, 0}, Scales: []float64{20, 1}})
	}
	for _, trend := range trends {
		with := c.WithTrend(trend)
		k := linalg.New(n, n)
		e := with.Evaluator(linalg.NewWorker(1), x)
		e.Set([]float64{0})
		if err := e.Cross(t.Context(), x, k); err != nil {
			t.Fatal(err)
		}
		b := with.Trend().At(x)
		modes := with.TrendPart().Modes([]float64{0})
		for i := range n {
			j := (7*i + 3) % n
			var byFunctions, byModes float64
			for _, v := range b {
				byFunctions += v[i] * v[j]
			}
			for _, m := range modes {
				later, _ := m.Envelopes(x, i)
				_, earlier := m.Envelopes(x, j)
				byModes += m.Level() * later * earlier
			}
			if math.Abs(byFunctions-k.At(i, j)) > 1e-9 || math.Abs(byModes-k.At(i, j)) > 1e-9 {
				t.Fatalf("%+v at %d, %d: the functions give %v and the modes %v, want %v", trend, i, j, byFunctions, byModes, k.At(i, j))
			}
		}
	}
}
