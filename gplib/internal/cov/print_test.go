package cov

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// roundTrip checks that the printed covariance binds to the same values, all fixed.
func roundTrip(t *testing.T, c *Covariance, x Points, theta []float64) {
	t.Helper()
	text := c.Format(theta, 0)
	again, err := Bind(text, c.Columns, x, userTerms())
	if err != nil {
		t.Fatalf("%s prints as %s: %v", c.Source, text, err)
	}
	for i, p := range again.Params {
		if !p.Fixed || p.Value != theta[i] {
			t.Errorf("%s reads %s back as %v, want it fixed at %v", text, p, p.Value, theta[i])
		}
	}
}

func TestPrintingRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, source := range append([]string{"changepoint[day](se[day],periodic[day](p))*cosine[day]+linear[day]", "group[day]"}, sources...) {
		c, x := bound(t, source, 9)
		for range 50 {
			theta := randomTheta(c, random)
			for i := range theta {
				theta[i] *= math.Exp(8 * (2*random.Float64() - 1))
			}
			roundTrip(t, c, x, theta)
		}
	}
}

func TestTimesPrintInReadableUnits(t *testing.T) {
	c, _ := bound(t, "changepoint[day](se[day],periodic[day](p))+cosine[day]", 9)
	got := c.Format([]float64{18001.5, 0.25, 913.125, 1, 30, 1, 1, 2 / 365.25, 1}, 4)
	want := "changepoint[day](se[day](l=2.5y,sf=1),periodic[day](p=30d,l=1,sf=1),at=2019-04-15T12:00:00,width=6h)+cosine[day](nu=0.005476/d,sf=1)"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLaTeX(t *testing.T) {
	c, _ := bound(t, `2*(const+linear["blood pressure"])+noise`, 9)
	want := `k(x,x')=\mathrm{2}\cdot \left[\sigma_{0}^2\,+\sigma_{1}^2\,({x_{1}}-c_{1})\cdot({x_{1}}'-c_{1})\right]+\sigma_{2}^2\,\delta`
	if got := c.LaTeX(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, source := range sources {
		c, _ := bound(t, source, 9)
		if s := c.LaTeX(); strings.ContainsAny(s, "#@%¹²") || strings.Count(s, "{") != strings.Count(s, "}") {
			t.Errorf("%s gives %s", source, s)
		}
	}
}

func FuzzBind(f *testing.F) {
	for _, source := range sources {
		f.Add(source)
	}
	for _, c := range bindMistakes {
		f.Add(c.source)
	}
	columns, x := testData(6, 1)
	f.Fuzz(func(t *testing.T, source string) {
		c, err := Bind(source, columns, x, userTerms())
		if err != nil {
			return
		}
		theta := randomTheta(c, rand.New(rand.NewPCG(6, 6)))
		kernelMatrix(t, c, x, theta)
		if roundTrip(t, c, x, theta); c.LaTeX() == "" {
			t.Error("no formula")
		}
	})
}
