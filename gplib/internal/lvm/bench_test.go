package lvm

import (
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func BenchmarkEvaluate(b *testing.B) {
	x, y := sheet(1000)
	for _, c := range []struct {
		name, source string
		inducing     int
	}{
		{"exact", "se(l=0.2,sf=1)+noise(sn=0.1)", 0},
		{"gaussians", "se(l=0.5,sf=1)+noise(sn=0.1)", 40},
		{"cubature", "matern52(l=0.5,sf=1)+noise(sn=0.1)", 40},
	} {
		b.Run(c.name, func(b *testing.B) {
			bound, theta := bind(c.source, x)
			s := Solution{Theta: theta, X: x}
			if c.inducing > 0 {
				s = uncertain(x, theta, c.inducing, 0.1)
			}
			f := released(linalg.NewWorker(0), bound, y, s)
			at := f.vector(theta)
			grad := slices.Clone(at)
			for b.Loop() {
				must(f.evaluate(b.Context(), at, grad))
			}
		})
	}
}
