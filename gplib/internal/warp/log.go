package warp

import "math"

var logarithm = Kind{
	Name:        "log",
	Doc:         "log y",
	Domain:      "above 0",
	Mend:        mendForPositive,
	Takes:       positive,
	Exponential: true,
	New:         func([]float64) Family { return only(logFunc{}) },
}

const mendForPositive = `correct the row or leave it out; if zeros are real, use the transform "sqrt", or for counts the likelihood "negbin"`

func positive(y float64) bool { return y > 0 }

type logFunc struct{}

func (logFunc) Forward(y float64) float64  { return math.Log(max(0, y)) }
func (logFunc) Back(z float64) float64     { return exp(z) }
func (logFunc) LogSlope(y float64) float64 { return -math.Log(y) }

func (logFunc) Moments(mean, sd float64) (float64, float64) {
	expected := exp(mean + sd*sd/2)
	return expected, expected * math.Sqrt(math.Expm1(min(sd*sd, maxLog)))
}
