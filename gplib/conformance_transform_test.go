package gplib_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// eachTransform runs a test for every transform with every likelihood and method that take it.
func eachTransform(t *testing.T, m testedMean, test func(t *testing.T, c combination, k *warp.Kind)) {
	for _, k := range warp.Catalog {
		t.Run(k.Name, func(t *testing.T) {
			eachMethod(t, m, 12, func(t *testing.T, c combination) {
				c.transform = gp.Transform(k.Name)
				if c.likelihood.Support != likelihood.Reals {
					_, err := gp.Fit(t.Context(), c.cov("l=1.5,sf=1"), c.x, c.y, c.options(true)...)
					wantError(t, err, "transform", c.likelihood.Name)
					return
				}
				c.y = each(c.y, warp.Logit{}.Back)
				test(t, c, k)
			})
		})
	}
}

func TestEveryVerbServesEveryTransform(t *testing.T) {
	eachTransform(t, meanNamed("centre"), func(t *testing.T, c combination, k *warp.Kind) {
		t.Parallel()
		m := fit(t, c.cov("l=1.5,sf~1"), c.x, c.y, c.quickly(c.options(false))...)
		for name, v := range verbs {
			slow := name == "Surface" || !c.likelihood.Conjugate && name == "Plot"
			if slow || v.dear && (k.Params == nil || !c.likelihood.Conjugate) {
				continue
			}
			result, err := v.run(t, c, m)
			switch {
			case name == "Integral":
				wantError(t, err, k.Name+" transform")
			case v.refusal != nil && v.refusal(c.likelihood) != "":
				wantError(t, err, v.refusal(c.likelihood))
			case err != nil:
				t.Errorf("%s: %v", name, err)
			case strings.Contains(fmt.Sprint(result), "NaN"):
				t.Errorf("%s gives\n%v", name, result)
			}
		}
	})
}

// A transformed fit is the plain fit of the transformed y, with the Jacobian.
func TestEveryTransformIsAPlainFitOfZ(t *testing.T) {
	for _, name := range []string{"constant", hill} {
		eachTransform(t, meanNamed(name), func(t *testing.T, c combination, k *warp.Kind) {
			var psi []float64
			for range k.Params {
				psi = append(psi, 0.3)
			}
			g := k.New(c.y)(psi)
			c.transform = gp.Transform(k.Format(psi, -1))
			m := fit(t, c.cov("l=1.5,sf=1"), c.x, c.y, append(c.options(true), gp.BestFit())...)
			c.transform = gp.Option{}
			plain := fit(t, c.cov("l=1.5,sf=1"), c.x, each(c.y, g.Forward), append(c.options(true), gp.BestFit())...)

			jacobian := 0.0
			for _, y := range c.y {
				jacobian += math.Log((g.Forward(y+1e-6) - g.Forward(y-1e-6)) / 2e-6)
			}
			near(t, "the evidence", m.LogEvidence(), plain.LogEvidence()+jacobian, 1e-6)
			got, want := must(m.Predict(t.Context(), 1.1)), must(plain.Predict(t.Context(), 1.1))
			allNear(t, "the quantiles", []float64{got.Lower[0], got.Median[0], got.Upper[0]},
				each([]float64{want.Lower[0], want.Mean[0], want.Upper[0]}, g.Back), 1e-3)
			scores := must(plain.LeaveOneOut(t.Context())).LogScore + jacobian/float64(len(c.y))
			near(t, "the log score", must(m.LeaveOneOut(t.Context())).LogScore, scores, 1e-3)
		})
	}
}
