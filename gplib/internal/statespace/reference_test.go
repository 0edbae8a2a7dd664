package statespace

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// A formula is a covariance along one column: its string, and its value from the textbook.
type formula struct {
	source string
	k      func(a, b wide) wide
}

func (f formula) plus(g formula) formula {
	return formula{f.source + "+" + g.source, func(a, b wide) wide { return f.k(a, b).plus(g.k(a, b)) }}
}

func (f formula) times(g formula) formula {
	return formula{f.source + "*" + g.source, func(a, b wide) wide { return f.k(a, b).times(g.k(a, b)) }}
}

func term(start string, sf float64, k func(a, b wide) wide) formula {
	variance := widen(sf).times(widen(sf))
	return formula{fmt.Sprintf("%ssf=%g)", start, sf), func(a, b wide) wide { return variance.times(k(a, b)) }}
}

func matern(order int, l, sf float64) formula {
	rate := widen(float64(order)).sqrt().over(widen(l))
	return term(fmt.Sprintf("matern%d2(l=%g,", order, l), sf, func(a, b wide) wide {
		r := a.minus(b).abs().times(rate)
		powers := []wide{widen(1), r, r.times(r).over(widen(3))}
		polynomial := widen(0)
		for _, power := range powers[:(order+1)/2] {
			polynomial = polynomial.plus(power)
		}
		return polynomial.times(widen(0).minus(r).exp())
	})
}

// drawPower draws 10ᵘ, with u spread evenly from lo to hi.
func drawPower(t *rapid.T, label string, lo, hi float64) float64 {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, label), 7))
	return math.Pow(10, lo+(hi-lo)*random.Float64())
}

// drawTerm draws a term whose sd is about sf on rows from 0 to 10.
func drawTerm(t *rapid.T, sf float64) formula {
	switch rapid.SampledFrom([]string{"matern", "matern", "matern", "cosine", "linear", "brownian", "damped"}).Draw(t, "term") {
	case "cosine":
		nu := drawPower(t, "nu", -4, 0)
		return term(fmt.Sprintf("cosine(nu=%g,", nu), sf, func(a, b wide) wide {
			return a.minus(b).times(widen(2 * math.Pi * nu)).cos()
		})
	case "linear":
		c := widen(-3)
		return term("linear(c=-3,", sf/10, func(a, b wide) wide { return a.minus(c).times(b.minus(c)) })
	case "damped":
		length := drawPower(t, "l", -0.5, 3)
		return term(fmt.Sprintf("damped(l=%g,c=-1,", length), sf/10, func(a, b wide) wide {
			l, one := widen(length), widen(1)
			age := func(x float64) wide { return widen(max(-1, x)).plus(one).over(l) }
			early, late := age(min(a.float(), b.float())), age(max(a.float(), b.float()))
			fade := func(x wide) wide { return widen(0).minus(x).exp() }
			return early.plus(early).minus(one).plus(fade(early)).plus(fade(late)).minus(fade(late.minus(early))).times(l).times(l)
		})
	case "brownian":
		return term("brownian(c=-1,", sf/3, func(a, b wide) wide {
			return widen(max(-1, min(a.float(), b.float()))).plus(widen(1))
		})
	}
	return matern(rapid.SampledFrom([]int{5, 3, 1}).Draw(t, "order"), drawPower(t, "l", -0.5, 7), sf)
}

// A reference is a problem solved in wide numbers.
type reference struct {
	exact.Problem
	theta    []float64
	k        func(a, b wide) wide
	l        wideFactor
	whitened []wide
}

// drawReference draws a model whose prior sd is up to 10⁹ times its noise, and data from that model.
func drawReference(t *rapid.T) reference {
	f := drawTerm(t, drawPower(t, "sf", 0, 7))
	switch rapid.SampledFrom([]string{"alone", "sum", "product"}).Draw(t, "form") {
	case "sum":
		f = f.plus(drawTerm(t, drawPower(t, "sf", -1, 7)))
	case "product":
		if g := drawTerm(t, 1); !strings.Contains(f.source+g.source, "damped") {
			f = f.times(g)
		}
	}
	sn := drawPower(t, "sn", -2, 0)
	source := fmt.Sprintf("%s+noise(sn=%g)", f.source, sn)
	t.Log(source)

	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
	n := rapid.SampledFrom([]int{16, 10, 2}).Draw(t, "rows")
	r := reference{k: f.k}
	r.X = points(random, n, 0, 10)[:1]
	r.Cov = must(cov.Bind(source, []cov.Column{{Name: "t"}}, r.X, nil))
	for _, param := range r.Cov.Params {
		r.theta = append(r.theta, param.Value)
	}
	if degree := rapid.IntRange(-1, 2).Draw(t, "degree"); degree >= 0 {
		r.addTrend(degree, drawPower(t, "trend", 0, 7))
	}
	known := make([]float64, n)
	if rapid.Bool().Draw(t, "error bars") {
		for i := range known {
			known[i] = random.Float64()
		}
		r.Known = known
	}
	r.l = wideCholesky(n, func(i, j int) wide {
		k := r.k(widen(r.X[0][i]), widen(r.X[0][j]))
		if i == j {
			return k.plus(widen(sn * sn)).plus(widen(known[i]))
		}
		return k
	})
	var z []wide
	for _, row := range r.l {
		z = append(z, widen(random.NormFloat64()))
		r.Y = append(r.Y, wideDot(row, z).float())
	}
	r.whitened = r.l.solve(func(i int) wide { return widen(r.Y[i]) })
	return r
}

func (r *reference) addTrend(degree int, sd float64) {
	const centre, scale = 5, 4
	trend := cov.Trend{Degree: degree, SD: sd, Columns: []int{0}, Centres: []float64{centre}, Scales: []float64{scale}}
	r.Cov = r.Cov.WithTrend(trend)
	rest := r.k
	r.k = func(a, b wide) wide {
		product := a.minus(widen(centre)).times(b.minus(widen(centre))).over(widen(scale * scale))
		sum := widen(1)
		for range degree {
			sum = sum.times(product).plus(widen(1))
		}
		return rest(a, b).plus(sum.times(widen(sd)).times(widen(sd)))
	}
}

func (r reference) evidence() float64 {
	sum := -wideDot(r.whitened, r.whitened).float() / 2
	for i, row := range r.l {
		sum -= math.Log(row[i].float() * math.Sqrt(2*math.Pi))
	}
	return sum
}

func (r reference) joint(at []float64) (mean []float64, covariance linalg.Matrix) {
	covariance = linalg.New(len(at), len(at))
	var projected [][]wide
	for i, a := range at {
		v := r.l.solve(func(row int) wide { return r.k(widen(a), widen(r.X[0][row])) })
		projected = append(projected, v)
		mean = append(mean, wideDot(v, r.whitened).float())
		for j, other := range projected {
			covariance.Set(i, j, r.k(widen(a), widen(at[j])).minus(wideDot(v, other)).float())
		}
	}
	covariance.MirrorLower()
	return mean, covariance
}

func (r reference) leaveOneOut() (mean, variance []float64) {
	for i, y := range r.Y {
		unit := make([]float64, len(r.Y))
		unit[i] = 1
		column := r.l.solve(func(row int) wide { return widen(unit[row]) })
		precision := wideDot(column, column)
		mean = append(mean, y-wideDot(column, r.whitened).over(precision).float())
		variance = append(variance, 1/precision.float())
	}
	return mean, variance
}

type posterior interface {
	LogEvidence() float64
	Marginals(context.Context, *linalg.Worker, cov.Target) (cov.Marginals, error)
	Joint(context.Context, *linalg.Worker, cov.Points) ([]float64, linalg.Matrix, error)
	LeaveOneOut(context.Context, *linalg.Worker) (mean, variance []float64, err error)
}

// referenceTolerance is in nats, in sds for a mean, and as a share of a variance.
const referenceTolerance = 1e-4

func within(t tester, what string, got, want, unit float64) {
	t.Helper()
	if !(math.Abs(got-want) <= referenceTolerance*unit) {
		t.Fatalf("%s is %.13g, want %.13g to within %.3g", what, got, want, referenceTolerance*unit)
	}
}

func sameMoments(t tester, what string, mean, variance, wantMean, wantVariance []float64) {
	t.Helper()
	for i, v := range wantVariance {
		within(t, fmt.Sprint(what, " variance ", i), variance[i], v, v)
		within(t, fmt.Sprint(what, " mean ", i), mean[i], wantMean[i], math.Sqrt(v))
	}
}

func TestBadlyConditionedModelsEqualTheReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, w := t.Context(), linalg.NewWorker(1)
		r := drawReference(t)
		at := cov.Points{{-0.5, 25, r.X[0][1], 3.3, 3.31, 10.2, -0.9, slices.Min(r.X[0]) + 0.01}}
		wantMean, wantJoint := r.joint(at[0])
		var wantVariance []float64
		for i := range wantMean {
			wantVariance = append(wantVariance, wantJoint.At(i, i))
		}
		wantLeftMean, wantLeftVariance := r.leaveOneOut()
		sn := r.theta[len(r.theta)-1]

		check := func(name string, p posterior) {
			within(t, name+" evidence", p.LogEvidence(), r.evidence(), 1)
			marginals := must(p.Marginals(ctx, w, cov.Target{Cov: r.Cov, X: at}))
			sameMoments(t, name, marginals.Mean, marginals.Variance, wantMean, wantVariance)
			mean, joint, err := p.Joint(ctx, w, at)
			must(0, err)
			for i, v := range wantVariance {
				within(t, name+" noise", marginals.Noise[i], sn*sn, sn*sn+v)
				within(t, name+" joint mean", mean[i], wantMean[i], math.Sqrt(v))
				for j, other := range wantVariance {
					within(t, name+" covariance", joint.At(i, j), wantJoint.At(i, j), math.Sqrt(v*other))
				}
			}
			mean, variance, err := p.LeaveOneOut(ctx, w)
			must(0, err)
			sameMoments(t, name+" leave-one-out", mean, variance, wantLeftMean, wantLeftVariance)
		}
		s := series(r.Problem)
		check("state space", must(Solve(ctx, w, s, r.theta)))
		check("exact", must(exact.Solve(ctx, w, r.Problem, r.theta)))
		check("square root", must(kalman.Solve(ctx, *s.forRoot(0), r.theta)))
		within(t, "the searched evidence", must(New(s, w).Evidence(ctx, r.theta)), r.evidence(), 1)
		within(t, "the searched dense evidence", must(exact.New(r.Problem, w).Evidence(ctx, r.theta)), r.evidence(), 1)
	})
}

// Over a long memory, rounding adds up even though no one row loses much.
func TestLongMemoriesKeepTheirDigits(t *testing.T) {
	const n = 50_000
	ctx, w := t.Context(), linalg.NewWorker(0)
	random := rand.New(rand.NewPCG(1, 1))
	p := exact.Problem{X: make(cov.Points, 1)}
	for i := range n {
		p.X[0] = append(p.X[0], float64(i))
		p.Y = append(p.Y, 10*float64(i)/n+random.NormFloat64())
	}
	at := cov.Target{X: cov.Points{{-100, 0, 3.5, n / 2, n + 100}}}
	for _, f := range []formula{matern(3, 1e6, 30), matern(3, 1e7, 300), matern(5, 3e5, 10), matern(5, 1e6, 300)} {
		p.Cov = must(cov.Bind(f.source+"+noise(sn=1)", []cov.Column{{Name: "t"}}, p.X, nil))
		theta := []float64{p.Cov.Params[0].Value, p.Cov.Params[1].Value, 1}
		at.Cov = p.Cov
		got := must(Solve(ctx, w, series(p), theta))
		want := must(kalman.Solve(ctx, *series(p).forRoot(0), theta))
		within(t, f.source+" evidence", got.LogEvidence(), want.LogEvidence(), 10)
		a, b := must(got.Marginals(ctx, w, at)), must(want.Marginals(ctx, w, at))
		sameMoments(t, f.source, a.Mean, a.Variance, b.Mean, b.Variance)
	}
}
