package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A function reads columns that have mean 0 and sd 1.
type function func(x []float64) float64

// A family draws a function of d columns.
type family func(random *rand.Rand, d int) function

// The default priors were chosen on the first families, and only checked on the second.
var (
	designFamilies = []family{smoothDraw, roughDraw, waves, line, friedman, step}
	checkFamilies  = []family{network, peak, powerLaw, ridge, bowl, saturating}
)

func logUniform(random *rand.Rand, lo, hi float64) float64 {
	return lo * math.Pow(hi/lo, random.Float64())
}

func normals(random *rand.Rand, n int) []float64 {
	z := make([]float64, n)
	for i := range z {
		z[i] = random.NormFloat64()
	}
	return z
}

// direction returns a unit vector with unequal elements.
func direction(random *rand.Rand, d int) []float64 {
	w := normals(random, d)
	floats.Scale(1/floats.Norm(w, 2), w)
	return w
}

// sum adds up so many terms.
func sum(count int, term func(k int) function) function {
	terms := make([]function, count)
	for k := range terms {
		terms[k] = term(k)
	}
	return func(x []float64) (total float64) {
		for _, f := range terms {
			total += f(x)
		}
		return total
	}
}

// processDraw is a draw of a stationary process by random Fourier features. Its
// frequencies are normal, times a stretch.
func processDraw(random *rand.Rand, d int, stretch func() float64) function {
	const features = 200
	lengths := make([]float64, d)
	typical := logUniform(random, 0.4, 2) * math.Sqrt(float64(d))
	for j := range lengths {
		lengths[j] = typical * logUniform(random, 0.5, 2)
	}
	return sum(features, func(int) function {
		w := normals(random, d)
		floats.Div(w, lengths)
		floats.Scale(stretch(), w)
		height, phase := random.NormFloat64(), 2*math.Pi*random.Float64()
		return func(x []float64) float64 { return height * math.Cos(floats.Dot(w, x)+phase) }
	})
}

// smoothDraw is from the model itself.
func smoothDraw(random *rand.Rand, d int) function {
	return processDraw(random, d, func() float64 { return 1 })
}

// roughDraw is from the Matérn 3/2.
func roughDraw(random *rand.Rand, d int) function {
	return processDraw(random, d, func() float64 { return math.Sqrt(3) / floats.Norm(normals(random, 3), 2) })
}

func waves(random *rand.Rand, d int) function {
	return sum(d, func(j int) function {
		rate, phase := logUniform(random, 0.5, 3), 2*math.Pi*random.Float64()
		return func(x []float64) float64 { return math.Sin(rate*x[j]+phase) / float64(j+1) }
	})
}

func line(random *rand.Rand, d int) function {
	w := direction(random, d)
	return func(x []float64) float64 { return floats.Dot(w, x) }
}

// friedman is the first function of Friedman (1991), on as many columns as there are.
func friedman(_ *rand.Rand, d int) function {
	return func(x []float64) float64 {
		u := func(j int) float64 { return 0.5 + x[j%d]/math.Sqrt(12) }
		return 10*math.Sin(math.Pi*u(0)*u(1)) + 20*(u(2)-0.5)*(u(2)-0.5) + 10*u(3) + 5*u(4)
	}
}

// step has a jump and a kink.
func step(random *rand.Rand, d int) function {
	at, w := random.Float64()-0.5, direction(random, d)
	return func(x []float64) float64 { return math.Copysign(0.5, x[0]-at) + math.Abs(floats.Dot(w, x)) }
}

func network(random *rand.Rand, d int) function {
	return sum(8, func(int) function {
		w, gain := direction(random, d), logUniform(random, 0.5, 3)
		bias, height := random.NormFloat64(), random.NormFloat64()
		return func(x []float64) float64 { return height * math.Tanh(gain*floats.Dot(w, x)+bias) }
	})
}

func peak(random *rand.Rand, d int) function {
	centre := direction(random, d)
	width := logUniform(random, 0.5, 2) * math.Sqrt(float64(d))
	return func(x []float64) float64 { return 1 / (1 + math.Pow(floats.Distance(x, centre, 2)/width, 2)) }
}

// powerLaw is a product of powers, as formulas in engineering are.
func powerLaw(random *rand.Rand, d int) function {
	powers := direction(random, d)
	logs := sum(d, func(j int) function {
		return func(x []float64) float64 { return 2 * powers[j] * math.Log(max(1, 4+x[j])) }
	})
	return func(x []float64) float64 { return math.Exp(logs(x)) }
}

// ridge varies along one direction, which is not a column's.
func ridge(random *rand.Rand, d int) function {
	w, rate := direction(random, d), logUniform(random, 0.7, 2.5)
	return func(x []float64) float64 {
		t := floats.Dot(w, x)
		return math.Sin(rate*t) + t/2
	}
}

func bowl(random *rand.Rand, d int) function {
	return sum(d, func(j int) function {
		c := normals(random, 3)
		return func(x []float64) float64 { return x[j] * (c[0] + c[1]*x[j]/2 + c[2]*x[(j+1)%d]/2) }
	})
}

func saturating(random *rand.Rand, d int) function {
	return sum(d, func(j int) function {
		height, rate, at := random.ExpFloat64(), logUniform(random, 1, 6), 2*random.Float64()-1
		return func(x []float64) float64 { return height / (1 + math.Exp(rate*(at-x[j]))) }
	})
}
