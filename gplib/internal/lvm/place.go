package lvm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/optim"
	"github.com/gpnb/gpnb/gplib/internal/simd"
	"github.com/gpnb/gpnb/internal/progress"
)

const (
	placeStarts      = 4
	placeEvaluations = 100
	placeTolerance   = 1e-7 // nats for a step
	// placeReach, in spacings of the points, keeps a steep start from leaping past its
	// peak to the far plateau, where the map is only the prior.
	placeReach = 0.5
)

// Place returns, for each of the rows, the latent point at which its cells that
// are not NaN are most probable; the variational model adds its prior. A row has
// many local optima, so it climbs from the points x of the few rows of y most like it.
func (m *Map) Place(ctx context.Context, rows, y linalg.Matrix, x cov.Points) (cov.Points, error) {
	defer progress.Report(ctx, progress.Update{Task: "placing", Fraction: 1, Done: true})
	const batch = batchRows / placeStarts
	p := &placer{reader: m.reader(min(rows.Rows, batch) * placeStarts)}
	for _, column := range x { // about the spacing of the points
		p.units = append(p.units, stat.PopStdDev(column, nil)/math.Sqrt(float64(len(column))))
	}
	placed := newPoints(len(x), rows.Rows)
	columns := columnsOf(y)
	distances := make([]float64, y.Rows)
	for lo := 0; lo < rows.Rows; lo += batch {
		progress.Report(ctx, progress.Update{Task: "placing", Fraction: float64(lo) / float64(rows.Rows)})
		var searches []search
		for i := lo; i < min(rows.Rows, lo+batch); i++ {
			clear(distances)
			for j, v := range rows.Row(i) {
				if !math.IsNaN(v) {
					simd.AddSqDiff(distances, v, columns[j])
				}
			}
			for _, like := range smallest(distances, placeStarts) {
				start := slices.Concat(x.Slice(like, like+1)...)
				simd.Div(start, start, p.units)
				searches = append(searches, search{optim.NewLimitedMemory(start, placeReach), i, rows.Row(i)})
			}
		}
		if err := p.climb(ctx, slices.Clone(searches)); err != nil {
			return nil, err
		}
		best := math.Inf(-1)
		for j, s := range searches {
			if c := s.Where(); j == 0 || s.row != searches[j-1].row || c.Value > best {
				best = c.Value
				for k, unit := range p.units {
					placed[k][s.row] = unit * c.X[k]
				}
			}
		}
	}
	return placed, nil
}

// A search is one climb for one row.
type search struct {
	optim.Stepper
	row   int
	cells []float64
}

type placer struct {
	*reader
	units []float64
}

// climb advances all searches in step, so that they share each pass over the factor.
func (p *placer) climb(ctx context.Context, searches []search) error {
	for round := 0; round < placeEvaluations && len(searches) > 0; round++ {
		x, cells := newPoints(len(p.units), len(searches)), make([][]float64, len(searches))
		for i, s := range searches {
			cells[i] = s.cells
			for k, unit := range p.units {
				x[k][i] = unit * s.Where().Trial[k]
			}
		}
		values, dx, err := p.logDensities(ctx, x, cells)
		if err != nil {
			return err
		}
		for i, s := range searches {
			c := s.Where()
			before := c.Value
			simd.Mul(dx.Row(i), dx.Row(i), p.units)
			s.Tell(values[i], dx.Row(i))
			c.Done = c.Done || c.Value > before && c.Value-before < placeTolerance
		}
		searches = slices.DeleteFunc(searches, func(s search) bool { return s.Where().Done })
	}
	return nil
}

// logDensities returns that of each row of cells at its point, up to a constant, and its gradient.
func (r *reader) logDensities(ctx context.Context, x cov.Points, cells [][]float64) ([]float64, linalg.Matrix, error) {
	values := make([]float64, len(cells))
	dVariance := make([]float64, len(cells))
	dx := linalg.New(len(cells), len(x))
	at, err := r.moments(ctx, x)
	if err != nil {
		return nil, dx, err
	}
	for i, row := range cells {
		variance, dMean := at.Variance[i]+at.Noise[i], at.Mean.Row(i)
		var misfit, seen float64
		for j, v := range row {
			residual := v - dMean[j]
			dMean[j] = 0
			if !math.IsNaN(v) {
				dMean[j] = residual / variance
				misfit = misfit + residual*residual/variance
				seen = seen + 1
			}
		}
		values[i], dVariance[i] = orMinusInf(-(misfit+seen*math.Log(variance))/2), (misfit-seen)/(2*variance)
	}
	err = r.slopes(ctx, x, at.Mean, dVariance, dx)
	if r.variational() {
		for k, column := range x {
			for i, v := range column {
				values[i] -= v * v / 2
				dx.Row(i)[k] -= v
			}
		}
	}
	return values, dx, err
}
