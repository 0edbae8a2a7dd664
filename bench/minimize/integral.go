package main

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	gp "github.com/gpnb/gpnb/gplib"
)

// A family draws a function on the unit cube, with its true integral. Most are those of Genz (1984).
type family struct {
	name string
	draw func(d int, random *rand.Rand) (f func([]float64) float64, integral float64)
}

// separable is a product of one factor for each input. A factor has a sharpness a,
// drawn about the given one, and a place u; area is its integral over [0, 1].
func separable(name string, sharpness float64, factor func(x, a, u float64) float64, area func(a, u float64) float64) family {
	return family{name, func(d int, random *rand.Rand) (func([]float64) float64, float64) {
		as, us, integral := make([]float64, d), make([]float64, d), 1.0
		for j := range d {
			as[j], us[j] = sharpness*(0.5+random.Float64())/float64(d), 0.1+0.8*random.Float64()
			integral *= area(as[j], us[j])
		}
		return func(x []float64) float64 {
			y := 1.0
			for j, v := range x {
				y *= factor(v, as[j], us[j])
			}
			return y
		}, integral
	}}
}

func wave(d int, random *rand.Rand) (func([]float64) float64, float64) {
	phase, rates := 2*math.Pi*random.Float64(), make([]float64, d)
	integral := cmplx.Exp(complex(0, phase))
	for j := range rates {
		rates[j] = 20 * (0.5 + random.Float64()) / float64(d*d)
		integral *= (cmplx.Exp(complex(0, rates[j])) - 1) / complex(0, rates[j])
	}
	return func(x []float64) float64 {
		angle := phase
		for j, v := range x {
			angle += rates[j] * v
		}
		return math.Cos(angle)
	}, real(integral)
}

func noisyWave(d int, random *rand.Rand) (func([]float64) float64, float64) {
	f, integral := wave(d, random)
	return func(x []float64) float64 { return f(x) + 0.1*random.NormFloat64() }, integral
}

// ridge has a kink along a plane that no axis is parallel to: |Σx − c|, by inclusion and exclusion over the corners.
func ridge(d int, random *rand.Rand) (func([]float64) float64, float64) {
	c := float64(d) * (0.3 + 0.4*random.Float64())
	integral := float64(d)/2 - c
	for k := 0; float64(k) < c; k++ {
		integral += 2 * math.Pow(-1, float64(k)) * float64(combin.Binomial(d, k)) * math.Pow(c-float64(k), float64(d+1)) / math.Gamma(float64(d+2))
	}
	return func(x []float64) float64 { return math.Abs(floats.Sum(x) - c) }, integral
}

// ball is 1 inside a ball and 0 outside.
func ball(d int, random *rand.Rand) (func([]float64) float64, float64) {
	radius, centre := 0.35+0.1*random.Float64(), make([]float64, d)
	for j := range centre {
		centre[j] = radius + (1-2*radius)*random.Float64()
	}
	return func(x []float64) float64 { return 0.5 + math.Copysign(0.5, radius-floats.Distance(x, centre, 2)) },
		math.Pow(math.SqrtPi*radius, float64(d)) / math.Gamma(float64(d)/2+1)
}

func bell(x, a, u float64) float64 { return math.Exp(-a * a * (x - u) * (x - u)) }

func bellArea(a, u float64) float64 {
	return math.SqrtPi / (2 * a) * (math.Erf(a*(1-u)) + math.Erf(a*u))
}

var families = []family{
	{"wave", wave},
	{"wave with noise", noisyWave},
	separable("bell", 10, bell, bellArea),
	separable("peak", 15, func(x, a, u float64) float64 { return 1 / (1 + a*a*(x-u)*(x-u)) },
		func(a, u float64) float64 { return (math.Atan(a*(1-u)) + math.Atan(a*u)) / a }),
	separable("steep corner", 10, func(x, a, _ float64) float64 { return math.Pow(1+a*x, -2) },
		func(a, _ float64) float64 { return 1 / (1 + a) }),
	separable("kink", 8, func(x, a, u float64) float64 { return math.Exp(-a * math.Abs(x-u)) },
		func(a, u float64) float64 { return (2 - math.Exp(-a*u) - math.Exp(-a*(1-u))) / a }),
	separable("jump", 3, func(x, a, u float64) float64 { return math.Exp(a*x) * (0.75 + math.Copysign(0.25, u-x)) },
		func(a, u float64) float64 { return (math.Expm1(a*u) + math.Expm1(a)) / (2 * a) }),
	{"slanted kink", ridge},
	{"ball", ball},
	separable("chirp", 40, func(x, a, _ float64) float64 { return 1 + x*math.Sin(a*x*x) },
		func(a, _ float64) float64 { return 1 + (1-math.Cos(a))/(2*a) }),
	separable("narrow bell", 60, bell, bellArea),
	separable("inner logarithm", 1, func(x, _, u float64) float64 { return -math.Log(math.Abs(x - u)) },
		func(_, u float64) float64 { return 1 - u*math.Log(u) - (1-u)*math.Log(1-u) }),
	separable("root at an edge", 1, func(x, _, u float64) float64 { return math.Pow(x, u) },
		func(_, u float64) float64 { return 1 / (1 + u) }),
	separable("pole at an edge", 1, func(x, _, u float64) float64 { return math.Pow(x, -u/2) },
		func(_, u float64) float64 { return 1 / (1 - u/2) }),
}

var dimensions = []int{1, 2, 4}

func integrals() {
	fmt.Print("| Integrand | Median error with 1, 2 and 4 inputs | Monte Carlo's | Median error/sd | In the 95% interval | Warned | Missed, unwarned |\n|---|---|---|---|---|---|---|\n")
	for _, family := range families {
		if !wanted("integral", family.name) {
			continue
		}
		var all tally
		var errs, byChance []string
		for _, d := range dimensions {
			own, chance := family.measure(d, &all)
			errs, byChance = append(errs, fmt.Sprintf("%.0e", own)), append(byChance, fmt.Sprintf("%.0e", chance))
		}
		fmt.Printf("| %s | %s | %s | %.2f | %d of %d | %d | %d |\n", family.name, strings.Join(errs, ", "), strings.Join(byChance, ", "),
			quantile(all.ratios, 0.5), all.covered, len(all.ratios), all.warned, all.silent)
	}
}

// A tally is how the error bars of some runs fared.
type tally struct {
	ratios                  []float64 // of the error to the sd
	covered, warned, silent int
}

// measure returns the median error, and that of as many random points.
func (family family) measure(d int, t *tally) (own, byChance float64) {
	var errs, chanceErrs []float64
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(uint64(seed), uint64(100+d)))
		f, truth := family.draw(d, random)
		r := must(gp.Integrate(context.Background(), f, cube(d, 0, 1), gp.Seed(seed)))
		average, x := 0.0, make([]float64, d)
		for range r.X {
			for j := range x {
				x[j] = random.Float64()
			}
			average += f(x) / float64(len(r.X))
		}
		errs, chanceErrs = append(errs, math.Abs(r.Mean-truth)), append(chanceErrs, math.Abs(average-truth))
		t.ratios = append(t.ratios, math.Abs(r.Mean-truth)/r.SD)
		if r.Warnings() != nil {
			t.warned++
		}
		if r.Lower <= truth && truth <= r.Upper {
			t.covered++
		} else if r.Warnings() == nil {
			t.silent++
		}
	}
	return quantile(errs, 0.5), quantile(chanceErrs, 0.5)
}
