package likelihood

var softmax = Kind{
	Name:       "softmax",
	Doc:        "one of many classes, each with a function and a probability in proportion to its exp f",
	Support:    Classes,
	Link:       classLink,
	LogConcave: true,
	PerClass:   true,
	Levels:     softmaxLevels,
	Method:     always("variational"), // the best calibrated, as make bench-calibration shows
	New:        func([]float64) Density { return softmaxDensity{} },
}

// softmaxDensity is p(y=c|f) = exp(f_c)/Σ exp f, with a latent function for each class.
// It equals an integral of Poisson terms, one for each class, over a shift t:
//
//	p(y|f) = ∫ ∏_c Poisson([y=c] | exp(f_c + t)) dt.
//
// As a [Density] it is one such term. The engines integrate t out with f,
// so every method for one latent function also serves for many.
type softmaxDensity struct{ poissonDensity }

// ShiftGap is what Laplace's method and the variational bound both lose on each
// row by taking t as Gaussian. It does not depend on f, so they add it back.
const ShiftGap = 1 - logRoot2Pi
