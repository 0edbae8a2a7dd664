package gplib_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
)

func firstLine(result fmt.Stringer) string {
	line, _, _ := strings.Cut(result.String(), "\n")
	return line
}

func wantSameModel(t *testing.T, what, printed string, evidence float64, x, y any, opts ...gp.Option) {
	t.Helper()
	if got := fit(t, printed, x, y, opts...).LogEvidence(); !(math.Abs(got-evidence) <= 0.01) {
		t.Errorf("%s: %s has the evidence %.3f, not %.3f", what, printed, got, evidence)
	}
}

// sharpCycle has so many cycles and so little noise that six digits do not hold its period.
func sharpCycle(n int) (x, y []float64) {
	for i := range n {
		v := 3 * (float64(i) + 0.4*math.Sin(float64(i*i)))
		x = append(x, v)
		y = append(y, math.Sin(2*math.Pi*v/10.0000449)+1e-3*math.Sin(float64(i*i*i)))
	}
	return x, y
}

func TestASummaryPastesBack(t *testing.T) {
	x, y := sharpCycle(120)
	longX, longY := sharpCycle(2500)
	smoothX, smoothY := roughSine(40)
	var instants []time.Time
	var step []float64
	for i, v := range smoothY {
		instants = append(instants, time.Unix(1.7e9, int64(i)*1.3e8))
		step = append(step, v/100+float64(i/23))
	}
	long := fit(t, "cosine(p~10.00004)+noise", longX, longY, gp.Inducing(4))
	wantSameModel(t, "too many rows to check", firstLine(long), long.LogEvidence(), longX, longY, gp.Inducing(long.InducingPoints()))
	for _, c := range []struct {
		what, cov string
		x, y      any
	}{
		{"a sharp period", "cosine(p~10)+noise", x, y},
		{"a long series", "cosine(p~10.00004)+noise", longX, longY},
		{"fixed values far from the best", "se(l=4.123456789,sf=1.23456789)+noise(sn=0.00123456789)", smoothX, smoothY},
		{"a change between close instants", "changepoint(const,const)+noise", instants, step},
	} {
		m := fit(t, c.cov, c.x, c.y)
		wantSameModel(t, c.what, firstLine(m), m.LogEvidence(), c.x, c.y)
		wantSameModel(t, c.what, m.Cov(), m.LogEvidence(), c.x, c.y)
	}
	if m := fit(t, "se+noise", smoothX, smoothY); len(firstLine(m)) > len("se(l=1.23456,sf=1.23456)+noise(sn=0.0123456)") {
		t.Errorf("%s has digits that it does not need", firstLine(m))
	}
}

func TestTheSlidersPanelPastesBack(t *testing.T) {
	x, y := sharpCycle(120)
	e := must(gp.Explore(t.Context(), "cosine(p~10)+noise", x, y))
	for _, values := range []map[string]float64{nil, {"0.p": 10.0012345678}, {"1.sn": 1 / 300.0}} {
		must(0, e.Move(t.Context(), values))
		wantSameModel(t, fmt.Sprint("at ", values), firstLine(e), fit(t, e.Cov(), x, y).LogEvidence(), x, y)
	}
}

func TestASearchsRowsPasteBack(t *testing.T) {
	x, y := sharpCycle(120)
	r := must(gp.Search(t.Context(), x, y, gp.Bases("cosine"), gp.Budget(4)))
	for k, row := range r.Rows {
		_, rest, _ := strings.Cut(r.String(), fmt.Sprintf("\n%2d  ", k+1))
		printed, _, _ := strings.Cut(rest, "\n")
		wantSameModel(t, row.Form, printed, row.LogEvidence, x, y)
		wantSameModel(t, row.Form, row.Cov, row.LogEvidence, x, y)
	}
}

func TestEveryMethodsStringPastesBack(t *testing.T) {
	x, y := roughSine(80)
	var counts []float64
	for _, v := range y {
		counts = append(counts, math.Round(math.Exp(3+2*v)))
	}
	for what, c := range map[string]struct {
		y    []float64
		opts []gp.Option
	}{
		"state space": {y, []gp.Option{gp.Method("statespace")}},
		"sparse":      {y, []gp.Option{gp.Inducing(12)}},
		"a trend":     {y, []gp.Option{gp.Mean("quadratic")}},
		"Student's t": {y, []gp.Option{gp.Likelihood("student")}},
		"counts":      {counts, []gp.Option{gp.Likelihood("poisson")}},
	} {
		m := fit(t, "matern52+noise", x, c.y, c.opts...)
		if what == "sparse" { // whose points are no part of the string
			c.opts = []gp.Option{gp.Inducing(m.InducingPoints())}
		}
		wantSameModel(t, what, firstLine(m), m.LogEvidence(), x, c.y, c.opts...)
	}
}
