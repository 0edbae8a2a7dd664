package main

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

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

var families = []family{
	{"wave", wave},
	{"wave with noise", noisyWave},
	separable("bell", 10, func(x, a, u float64) float64 { return math.Exp(-a * a * (x - u) * (x - u)) },
		func(a, u float64) float64 { return math.SqrtPi / (2 * a) * (math.Erf(a*(1-u)) + math.Erf(a*u)) }),
	separable("peak", 15, func(x, a, u float64) float64 { return 1 / (1 + a*a*(x-u)*(x-u)) },
		func(a, u float64) float64 { return (math.Atan(a*(1-u)) + math.Atan(a*u)) / a }),
	separable("steep corner", 10, func(x, a, _ float64) float64 { return math.Pow(1+a*x, -2) },
		func(a, _ float64) float64 { return 1 / (1 + a) }),
	separable("kink", 8, func(x, a, u float64) float64 { return math.Exp(-a * math.Abs(x-u)) },
		func(a, u float64) float64 { return (2 - math.Exp(-a*u) - math.Exp(-a*(1-u))) / a }),
	separable("jump", 3, func(x, a, u float64) float64 { return math.Exp(a*x) * (0.75 + math.Copysign(0.25, u-x)) },
		func(a, u float64) float64 { return (math.Expm1(a*u) + math.Expm1(a)) / (2 * a) }),
	separable("root at an edge", 1, func(x, _, u float64) float64 { return math.Pow(x, u) },
		func(_, u float64) float64 { return 1 / (1 + u) }),
	separable("pole at an edge", 1, func(x, _, u float64) float64 { return math.Pow(x, -u/2) },
		func(_, u float64) float64 { return 1 / (1 - u/2) }),
}

func integrals() {
	fmt.Print("| Integrand | Inputs | Median error | Monte Carlo | Median error/sd | In the 95% interval | Missed with no warning |\n|---|---|---|---|---|---|---|\n")
	for _, family := range families {
		for _, d := range []int{1, 2, 4} {
			if wanted("integral", family.name) {
				family.measure(d)
			}
		}
	}
}

func (family family) measure(d int) {
	var errs, byChance, ratios []float64
	covered, silent := 0, 0
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(uint64(seed), uint64(d)))
		f, truth := family.draw(d, random)
		r := must(gp.Integrate(context.Background(), f, cube(d, 0, 1), gp.Seed(seed)))
		average, x := 0.0, make([]float64, d)
		for range r.X {
			for j := range x {
				x[j] = random.Float64()
			}
			average += f(x) / float64(len(r.X))
		}
		errs, byChance, ratios = append(errs, math.Abs(r.Mean-truth)), append(byChance, math.Abs(average-truth)), append(ratios, math.Abs(r.Mean-truth)/r.SD)
		if r.Lower <= truth && truth <= r.Upper {
			covered++
		} else if r.Warnings() == nil {
			silent++
		}
	}
	fmt.Printf("| %s | %d | %.1e | %.1e | %.2f | %d of %d | %d |\n", family.name, d, quantile(errs, 0.5), quantile(byChance, 0.5), quantile(ratios, 0.5), covered, *seeds, silent)
}
