package optim

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// valley is minus Rosenbrock's function, with no value where x < −2.
type valley struct {
	x, y   float64
	curved bool
}

func (f *valley) Value(_ context.Context, p []float64) (float64, error) {
	if f.x, f.y = p[0], p[1]; f.x < -2 {
		return math.Inf(-1), nil
	}
	return -(1-f.x)*(1-f.x) - 100*(f.y-f.x*f.x)*(f.y-f.x*f.x), nil
}

func (f *valley) Gradient(_ context.Context, g []float64) error {
	g[0], g[1] = 2*(1-f.x)+400*f.x*(f.y-f.x*f.x), -200*(f.y-f.x*f.x)
	return nil
}

// Curvature is Gauss and Newton's.
func (f *valley) Curvature(_ context.Context, h linalg.Matrix) (bool, error) {
	if f.curved {
		copy(h.Data, []float64{2 + 800*f.x*f.x, -400 * f.x, -400 * f.x, 200})
	}
	return f.curved, nil
}

func TestEveryMethodFindsTheTop(t *testing.T) {
	for name, method := range map[string]Method{"L-BFGS": LBFGS, "CG": ConjugateGradients, "Nelder–Mead": NelderMead} {
		for _, curved := range []bool{false, true} {
			for _, wall := range []float64{5, 0.5} {
				c := method([]float64{-1.9, 2}, Box{[]float64{-5, -5}, []float64{wall, 5}})
				for !c.State().Done {
					if err := c.Step(t.Context(), &valley{curved: curved}, 1e-12); err != nil {
						t.Fatal(err)
					}
				}
				top := min(1, wall)
				if st := c.State(); st.Stuck || !floats.EqualApprox(st.X, []float64{top, top * top}, 1e-4) {
					t.Errorf("%s, curved %v, wall at %v: ended at %+v", name, curved, wall, st)
				}
			}
		}
	}
}

func TestAStartWithNoValueEndsAtOnce(t *testing.T) {
	c := LBFGS([]float64{-3, 0}, Box{[]float64{-5, -5}, []float64{5, 5}})
	if err := c.Step(t.Context(), &valley{}, 1e-6); err != nil || !c.State().Done || !math.IsInf(c.State().Value, -1) {
		t.Errorf("got %+v, %v", c.State(), err)
	}
}
