package exact

import (
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

// innovations returns L⁻¹y and the diagonal of L: the standardised error of
// predicting each row from the rows before it, and that error's sd.
func (p *Posterior) innovations() (z, sd []float64) {
	if p.filtered != nil && p.inOrder {
		f := p.filtered.Filter(0)
		for len(z) < len(p.Y) {
			errs, variances := f.Next()
			for k, e := range errs {
				z = append(z, e/math.Sqrt(variances[k]))
				sd = append(sd, math.Sqrt(variances[k]))
			}
		}
		return z, sd
	}
	z = slices.Clone(p.Y)
	linalg.SolveVec(linalg.NoTrans, p.l, z)
	for i := range z {
		sd = append(sd, p.l.At(i, i))
	}
	return z, sd
}

// Whitened returns L⁻¹y: each row's standardised error when predicted from the
// rows before it. Under the model they are independent standard normals.
func (p *Posterior) Whitened() []float64 {
	z, _ := p.innovations()
	return z
}

// Sequential returns the log density of each row given the rows before it. The
// sum of the first k is the log evidence of the first k rows alone.
func (p *Posterior) Sequential() []float64 {
	logs, sd := p.innovations()
	for i, z := range logs {
		logs[i] = -(z*z+math.Log(2*math.Pi))/2 - math.Log(sd[i])
	}
	return logs
}
