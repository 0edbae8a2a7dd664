package sensitivity

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/progress"
)

// Every measure of an input's importance varies it apart from the others. If the inputs go together, as
// the parts of a mixture do, that leaves the rows behind, though each stays within its own range.
// The answer is then the covariance's, and its interval holds only if that is right.

const supportPoints = 256

const compareAdvice = `fit others, with and without gp.Mean("linear"), and prefer the best in gp.Compare`

// SobolDoubts warns if the rows cannot support indices over these inputs.
func SobolDoubts(ctx context.Context, f *model.Fit, inputs []Quantile) ([]string, error) {
	share, err := newCloud(f).unsupported(ctx, newPickFreeze(inputs, supportPoints, 0).a)
	if share == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("%.0f%% of the combinations of inputs are unlike any row, as the inputs go together or the bounds are wide, "+
		"so the indices depend on the covariance more than their intervals say; %s", 100*share, compareAdvice)}, nil
}

// EffectDoubts warns of inputs that the rows cannot support changing alone.
func EffectDoubts(ctx context.Context, f *model.Fit) ([]string, error) {
	random := dist.Random(0)
	anyRow := func(int) int { return random.IntN(f.Len()) }
	x := f.Rows.X.Pick(list.Make(supportPoints, anyRow))
	others := f.Rows.X.Pick(list.Make(supportPoints, anyRow))
	c := newCloud(f)
	var tied []string
	for _, j := range c.columns {
		share, err := c.unsupported(ctx, pickFreeze{a: x, b: others}.crossed(j))
		if err != nil {
			return nil, err
		}
		if share > 0 {
			tied = append(tied, f.Cov.Columns[j].Name)
		}
	}
	if tied == nil {
		return nil, nil
	}
	return []string{fmt.Sprintf("the inputs go together, and changing one alone (%s) gives combinations that are unlike any row, "+
		"so the effects depend on the covariance; %s", phrase.List(tied), compareAdvice)}, nil
}

// A cloud is the ellipsoid that holds nearly all of a fit's rows, in its numeric inputs.
type cloud struct {
	fit        *model.Fit
	rows       cov.Points // some of the fit's
	columns    []int      // nil if the rows are too few or the inputs too many to tell
	means, sds []float64
	shape      mat.Cholesky // of the correlations
	reach      float64      // a squared Mahalanobis distance
}

func newCloud(f *model.Fit) *cloud {
	const mostRows, mostInputs, held = 2000, 100, 0.95
	const ridge = 1e-6 // as inputs may have an exact sum
	c := &cloud{fit: f, rows: f.Rows.X.Pick(list.Even(f.Len(), mostRows))}
	columns := list.Filter(f.NumericColumns(), func(j int) bool { return !dist.Constant(c.rows[j]) })
	n, d := c.rows.Len(), len(columns)
	if d == 0 || d > mostInputs || n < d+3 {
		return c
	}
	correlations := mat.NewSymDense(d, nil)
	for a, j := range columns {
		mean, sd := stat.PopMeanStdDev(c.rows[j], nil)
		c.means = append(c.means, mean)
		c.sds = append(c.sds, sd)
		for b, k := range columns[:a] {
			correlations.SetSym(a, b, stat.Correlation(c.rows[j], c.rows[k], nil))
		}
		correlations.SetSym(a, a, 1+ridge)
	}
	if !c.shape.Factorize(correlations) {
		return c
	}
	c.columns = columns
	// A row is judged as a new point would be, by its distance from the others: n r²/(n − 1 − r²).
	r2 := stat.Quantile(held, stat.Empirical, dist.Sorted(c.distances(c.rows)), nil)
	c.reach = float64(n) * r2 / max(0, float64(n-1)-r2)
	return c
}

func (c *cloud) distances(x cov.Points) []float64 {
	centre := mat.NewVecDense(len(c.columns), nil)
	return list.Make(x.Len(), func(i int) float64 {
		z := list.Make(len(c.columns), func(a int) float64 { return (x[c.columns[a]][i] - c.means[a]) / c.sds[a] })
		r := stat.Mahalanobis(mat.NewVecDense(len(z), z), centre, &c.shape)
		return r * r
	})
}

// unsupported returns the share of some points that is outside the cloud. It is
// 0 if they are few, or if the model is sure of its function there all the same.
func (c *cloud) unsupported(ctx context.Context, x cov.Points) (float64, error) {
	const few, slight = 0.25, 0.05
	if c.columns == nil {
		return 0, nil
	}
	distances := c.distances(x)
	outside := list.Where(x.Len(), func(i int) bool { return distances[i] > c.reach })
	share := float64(len(outside)) / float64(x.Len())
	if share < few {
		return 0, nil
	}
	doubt, err := c.doubt(ctx, x.Pick(outside))
	if err != nil || doubt < slight {
		return 0, err
	}
	return share, nil
}

// doubt returns the mean posterior variance at some points, over the function's
// variance among the rows or, with a function for each class, over the prior's.
func (c *cloud) doubt(ctx context.Context, x cov.Points) (float64, error) {
	n := x.Len()
	rows := c.rows.Pick(list.Even(c.rows.Len(), supportPoints))
	both := list.Make(len(x), func(j int) []float64 { return slices.Concat(x[j], rows[j]) })
	p, err := c.fit.Predict(progress.With(ctx, nil), model.Query{X: both, Level: model.DefaultLevel, Draws: 20, Brief: true})
	if err != nil {
		return 0, err
	}
	if len(p.Latent.SD) == 0 {
		return dist.Mean(p.Unexplained[:n]), nil
	}
	sds := p.Latent.SD[:n]
	return floats.Dot(sds, sds) / float64(n) / math.Pow(dist.SD(p.Latent.Mean[n:]), 2), nil
}
