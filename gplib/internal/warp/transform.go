package warp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// KeyPrefix begins the key of a transform's parameter, as in "warp.lambda".
const KeyPrefix = "warp."

// A Transform is a choice that is bound to some rows. Its parameters are the last in theta.
type Transform struct {
	Choice
	Params []param.Param
	// LogJacobian turns the log evidence of the transformed rows into that of y.
	LogJacobian float64

	rows        obs.Rows
	family      Family
	least, most float64 // of y
}

// Bind returns the transform for some rows, whose y it takes.
func (c Choice) Bind(rows obs.Rows) *Transform {
	t := &Transform{Choice: c, rows: rows, family: c.New(rows.Y), least: slices.Min(rows.Y), most: slices.Max(rows.Y)}
	starts := t.starts()
	for i, s := range c.Params {
		p := param.New(KeyPrefix+s.Name, param.Exponent)
		p.Value = starts[i]
		p.Lo, p.Hi = s.Lo, s.Hi
		p.Fixed = !math.IsNaN(c.fixed[i])
		t.Params = append(t.Params, p)
	}
	t.LogJacobian = floats.Sum(list.Map(rows.Y, t.family(starts).LogSlope))
	return t
}

// starts returns the powers from 0 to 1 at which z varies least. As the Jacobian
// is the same for all, those are the likeliest if z is noise about a constant.
func (t *Transform) starts() []float64 {
	const mostRows = 2000
	y := t.rows.Sample(mostRows).Y
	tried := []float64{0, 0.25, 0.5, 0.75, 1}
	psi := slices.Clone(t.fixed)
	free := list.Where(len(psi), func(i int) bool { return math.IsNaN(psi[i]) })
	for _, i := range free {
		psi[i] = tried[0]
	}
	for _, i := range free {
		spreads := list.Map(tried, func(power float64) float64 {
			psi[i] = power
			return dist.SD(list.Map(y, t.New(y)(psi).Forward))
		})
		psi[i] = tried[floats.MinIdx(spreads)]
	}
	return psi
}

// Psi returns the transform's part of theta.
func (t *Transform) Psi(theta []float64) []float64 { return theta[len(theta)-len(t.Params):] }

// At returns g with its parameters as theta has them.
func (t *Transform) At(theta []float64) Func { return t.family(t.Psi(theta)) }

// RowsAt returns the rows with z for y. Error bars are carried over by the slope of g.
func (t *Transform) RowsAt(theta []float64) obs.Rows {
	g := t.At(theta)
	rows := t.rows
	rows.Y = list.Map(rows.Y, g.Forward)
	if sds := rows.Errors(); sds != nil {
		rows.Extras = rows.Extras.With(obs.Errors, list.Make(len(sds), func(i int) float64 {
			return sds[i] * t.Slope(g, t.rows.Y[i])
		}))
	}
	return rows
}

// Slope returns g′(y). It is no steeper than at the ends of the data, since it may be infinite beyond.
func (t *Transform) Slope(g Func, y float64) float64 {
	steepest := max(g.LogSlope(t.least), g.LogSlope(t.most))
	if slope := g.LogSlope(y); slope < steepest {
		return math.Exp(slope)
	}
	return math.Exp(steepest)
}
