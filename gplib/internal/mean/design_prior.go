package mean

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// The prior of a formula's coefficients stands in for a flat one, so that the evidence is the
// restricted likelihood. It shrinks an estimate by the ratio of the posterior's variance to its
// own, and it costs the arithmetic that many digits; both are small at these widths.
const (
	formulaWidth = 100 // times the scatter about least squares
	linkSD       = 30  // on the scale of a log or a logit
)

// Centre centres the prior on the least-squares fit of r, which is y less the rest of
// the mean, and takes its width from what is left, or from the scatter that the user expects if that is far more.
func (d *Design) Centre(q linalg.Span, r []float64, expected float64) {
	const (
		rounding = 1e-10 // of r: the mean passes through the rows
		fewSpare = 5     // rows beyond the coefficients say little of the scatter
		farMore  = 3     // than any fitted noise, so that a string with its fitted values keeps the evidence
	)
	left := slices.Clone(r)
	for k, beta := range d.solve(q.Remove(left)) {
		d.Regressors[k].Centre = beta
	}
	scatter := linalg.RMS(left)
	if len(r) < len(d.Regressors)+len(d.Values)+fewSpare || scatter < rounding*linalg.RMS(r) {
		scatter = dist.SD(r)
	}
	if expected > farMore*scatter {
		scatter = expected
	}
	d.SD = formulaWidth * min(cmp.Or(scatter, math.Abs(r[0]), 1), obs.MaxMagnitude)
}

// WidenForLink gives the prior a width that suits a function inside a link, which has no units.
func (d *Design) WidenForLink() { d.SD = linkSD }
