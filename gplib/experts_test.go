package gplib_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
)

func ExampleMix() {
	ctx := context.Background()
	x, y := dataset("mcycle", []string{"times"}, "accel")
	mix := must(gp.Mix(ctx, "se+noise", x, y, gp.BestFit()))
	fmt.Printf("%q\n", mix.Regions())
	fmt.Printf("%.2f\n", must(mix.Gate(ctx, []float64{5, 30})).Weights)
	fmt.Printf("%.0f\n", must(mix.Predict(ctx, []float64{5, 30})).SD)
	// Output:
	// ["times < 14" "times ≥ 14"]
	// [[1.00 0.00] [0.00 1.00]]
	// [1 25]
}

func TestMixtureBeatsOneGPOnTheMotorcycle(t *testing.T) {
	x, y := dataset("mcycle", []string{"times"}, "accel")
	mix := must(gp.Mix(t.Context(), "se+noise", x, y))
	// These folds part two rows of one time, where an expert might take its noise for a function.
	mixed, single := must(mix.CrossValidate(t.Context(), gp.Seed(3))), must(mix.Single().CrossValidate(t.Context(), gp.Seed(3)))
	if mixed.LogScore < single.LogScore+0.2 || !slices.Equal(mixed.Fold, single.Fold) {
		t.Errorf("the mixture scores\n%v\nand one GP\n%v", mixed, single)
	}
}

// louder is a sine whose noise grows tenfold at x = 5.
func louder(n int) (x, y []float64) {
	random := rand.New(rand.NewPCG(3, uint64(n)))
	x = steps(n, 10/float64(n))
	return x, each(x, func(v float64) float64 { return math.Sin(v) + 0.05*math.Pow(10, math.Floor(v/5))*random.NormFloat64() })
}

func TestMixtureGivesItsTrueDensity(t *testing.T) {
	ctx := t.Context()
	x, y := louder(60)
	mix, at := must(gp.Mix(ctx, "se+noise", x, y)), []float64{2, 4.9, 8}
	gate, p := must(mix.Gate(ctx, at)), must(mix.Predict(ctx, at, gp.Level(0.8), gp.Errors(0.02)))
	if len(mix.Experts()) != 2 || gate.Weights[0][0] < 0.999 || slices.Min(gate.Weights[1]) < 0.02 || gate.Expert[2] != 1 {
		t.Fatalf("got\n%v\n%v", mix, gate)
	}
	const observed = -0.8
	var mean, square, below, above, density float64
	for k, expert := range mix.Experts() {
		q, w := must(expert.Predict(ctx, at[1], gp.Errors(0.02))), gate.Weights[1][k]
		normal := distuv.Normal{Mu: q.Mean[0], Sigma: q.SD[0]}
		mean, square = mean+w*normal.Mu, square+w*(normal.Mu*normal.Mu+normal.Variance())
		below, above, density = below+w*normal.CDF(p.Lower[1]), above+w*normal.Survival(p.Upper[1]), density+w*normal.Prob(observed)
	}
	score := must(mix.Score(ctx, at[1], observed, gp.Errors(0.02)))
	allNear(t, "the mean, sd, tails and log score", []float64{p.Mean[1], p.SD[1], 0.1, 0.1, score.LogScore},
		[]float64{mean, math.Sqrt(square - mean*mean), below, above, math.Log(density)}, 1e-8)

	left, own := must(mix.LeaveOneOut(ctx)), must(mix.Experts()[0].LeaveOneOut(ctx))
	allNear(t, "leave-one-out, deep in a region", left.SD[:5], own.SD[:5], 1e-6)
	wantMessage(t, must(mix.Predict(ctx, 100)).Warnings(), "x=100 is about")
}

func TestMixtureFindsWhatChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, c := range []struct {
		name  string
		rows  int
		input int
		y     func(x []float64) float64
		gain  float64
	}{
		{"smoothness", 90, 1, func(x []float64) float64 { return math.Sin(2*x[0]+45*max(0, x[0]-0.6)) + 0.05*random.NormFloat64() }, 0.03},
		{"noise across a slant", 110, 2, func(x []float64) float64 {
			return x[0] + 0.03*math.Pow(20, math.Floor(x[0]+x[1]))*random.NormFloat64()
		}, 0.4},
	} {
		draw := func(n int) (x [][]float64, y []float64) {
			for range n {
				x = append(x, each(steps(c.input, 1), func(float64) float64 { return random.Float64() }))
				y = append(y, c.y(x[len(x)-1]))
			}
			return x, y
		}
		x, y := draw(c.rows)
		mix := must(gp.Mix(t.Context(), "se+noise", x, y))
		x, y = draw(500)
		if gain := must(mix.Score(t.Context(), x, y)).LogScore - must(mix.Single().Score(t.Context(), x, y)).LogScore; gain < c.gain {
			t.Errorf("%s: the log score gains %.3f under\n%v", c.name, gain, mix)
		}
		must(0, must(mix.Plot(t.Context())).Save(filepath.Join(t.TempDir(), "plot.svg")))
	}
}

func TestOneExpertIsEnough(t *testing.T) {
	x := steps(60, 0.15)
	y := noisy(x, 0.2, math.Sin)
	mix := must(gp.Mix(t.Context(), "se+noise", x, y))
	wantMessage(t, mix.Notes(), "one GP is enough")
	allNear(t, "the prediction", must(mix.Predict(t.Context(), x)).Upper, must(fit(t, "se+noise", x, y).Predict(t.Context(), x)).Upper, 0)
	wantMessage(t, must(gp.Mix(t.Context(), "se+noise", toyX, toyY)).Notes(), "two experts would need 24 rows")
	wantMessage(t, must(gp.Mix(t.Context(), "se+noise", x, make([]float64, 60))).Warnings(), "0 in every row")
}

func TestMixtureOfDatesThroughout(t *testing.T) {
	ctx := t.Context()
	_, y := louder(50)
	var days []time.Time
	for i := range y {
		days = append(days, time.Date(2020, 3, 1+i, 0, 0, 0, 0, time.UTC))
	}
	floats.Scale(1e6, y)
	y[3] = math.NaN()
	threads := runtime.GOMAXPROCS(1)
	alone := must(gp.Mix(ctx, "matern52+noise", days, y))
	runtime.GOMAXPROCS(5)
	mix := must(gp.Mix(ctx, "matern52+noise", days, y))
	if runtime.GOMAXPROCS(threads); mix.LogEvidence() != alone.LogEvidence() || !strings.Contains(mix.String(), "expert 1 rules where x ≥ 2020-03-2") {
		t.Errorf("five threads give\n%v\nand one\n%v", mix, alone)
	}
	wantMessage(t, mix.Warnings()[:1], "1 row dropped")

	path := filepath.Join(t.TempDir(), "mixture")
	must(0, mix.Save(path))
	loaded := must(gp.LoadMixture(path))
	if loaded.HTML() != mix.HTML() || !reflect.DeepEqual(must(loaded.Predict(ctx, days)).Upper, must(mix.Predict(ctx, days)).Upper) {
		t.Errorf("saved\n%v\nand loaded\n%v", mix, loaded)
	}
	_, err := gp.Load(path)
	wantError(t, err, "holds a mixture")
	must(0, mix.Single().Save(path))
	_, err = gp.LoadMixture(path)
	wantError(t, err, "open it with gp.Load")
	for _, f := range []*figure.Figure{must(mix.Plot(ctx)), must(must(mix.Gate(ctx, days)).Plot(ctx)), must(must(mix.Predict(ctx, days)).Plot(ctx))} {
		must(0, f.Save(path+".svg"))
	}
}

func TestMixtureMistakes(t *testing.T) {
	x, y := louder(30)
	for want, option := range map[string]gp.Option{
		"give from 1 to 8":                         gp.Experts(0),
		"only 2 experts, as each needs 12 or more": gp.Experts(3),
		"gp.Likelihood is not an option of Mix":    gp.Likelihood("poisson"),
	} {
		_, err := gp.Mix(t.Context(), "se+noise", x, y, option)
		wantError(t, err, want)
	}
	_, err := gp.Mix(t.Context(), "group[0]+noise", []string{"a", "b", "a"}, y[:3])
	wantError(t, err, "numbers or dates")
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := gp.Mix(ctx, "se+noise", x, y); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gives %v", err)
	}
}

func TestMixtureWarnsOfAConstantStretch(t *testing.T) {
	x := steps(60, 1)
	y := noisy(x, 0.3, func(v float64) float64 { return 5 + math.Sin(v/4) })
	clear(y[:30])
	wantMessage(t, must(gp.Mix(t.Context(), "se+noise", x, y)).Warnings(), "y is 0 in", "constant stretch")
}
