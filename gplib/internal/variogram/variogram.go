// Package variogram estimates half the mean squared difference in y between
// pairs of rows, by their distance and direction (Matheron's estimator).
package variogram

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Options are the user's choices. The zero value gives gstat's bins.
type Options struct {
	Bins       int
	Cutoff     float64
	Directions []float64 // in degrees anticlockwise from the first column's axis, or from east
}

// A Variogram has bins by direction, and then by distance. Empty ones are left out.
type Variogram struct {
	Options
	Space   Space
	Filled  []Bin
	Sampled bool // the pairs are a random share of all
}

// A Bin holds the pairs whose distance is above its lower end, and at most its upper.
type Bin struct {
	Direction       int // its place among the options', or 0
	Pairs           int
	Distance, Gamma float64 // averages over the pairs

	// An even share of the pairs: every stride-th.
	from, to []int
	stride   int
}

const (
	defaultBins = 15
	mostPairs   = 20e6 // that are looked at
	keptPairs   = 2048 // at most, in a bin
)

// New computes the variogram of y over some points.
func New(ctx context.Context, space Space, x cov.Points, y []float64, o Options, seed uint64) (*Variogram, error) {
	if o.Directions != nil && len(space.Columns) != 2 {
		return nil, errors.New("gp.Directions needs places with two coordinates")
	}
	places := space.places(x)
	spans := list.Map(places, func(column []float64) float64 { return slices.Max(column) - slices.Min(column) })
	widest := slices.Index(spans, slices.Max(spans))
	if spans[widest] == 0 {
		return nil, errors.New("all the rows lie at one place, so they have no variogram")
	}
	diagonal := 0.0
	for _, span := range spans {
		diagonal = math.Hypot(diagonal, span)
	}
	o.Bins = cmp.Or(o.Bins, defaultBins)
	o.Cutoff = cmp.Or(o.Cutoff, gstatThird*space.along(diagonal))

	order := list.Indices(len(y))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(places[widest][i], places[widest][j]) })
	t := &tally{Options: o, space: space, places: places.Pick(order), y: cov.Pick(y, order), rows: order}
	t.bins = make([]Bin, o.Bins*max(1, len(o.Directions)))
	sampled, err := eachPair(ctx, t.places[widest], o.Cutoff, seed, t.add)
	if err != nil {
		return nil, err
	}
	v := &Variogram{Options: o, Space: space, Sampled: sampled, Filled: t.filled()}
	if v.Filled == nil {
		return nil, errors.New("no two rows lie within the variogram's reach; give a longer gp.Cutoff")
	}
	return v, nil
}

// gstatThird is the share of the box's diagonal at which gstat cuts off.
const gstatThird = 0.33333

// eachPair visits the pairs i < j of some rising values that lie within reach of each other or,
// if there are too many, a random share of them.
func eachPair(ctx context.Context, sorted []float64, reach float64, seed uint64, visit func(i, j int)) (sampled bool, err error) {
	ends, total := make([]int, len(sorted)), 0.0
	end := 0
	for i, v := range sorted {
		for end < len(sorted) && sorted[end] <= v+reach {
			end++
		}
		ends[i] = end
		total += float64(end - i - 1)
	}
	stride := int(math.Ceil(total / mostPairs))
	random := dist.Random(seed)
	skip := 0
	for i, end := range ends {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		j := i + 1 + skip
		for ; j < end; j++ {
			visit(i, j)
			if stride > 1 {
				j += random.IntN(2*stride - 1)
			}
		}
		skip = j - end
	}
	return stride > 1, nil
}

// A tally sums pairs of rows into bins.
type tally struct {
	Options
	space  Space
	places cov.Points
	y      []float64
	rows   []int // each one's place in the data
	bins   []Bin
}

func (t *tally) add(i, j int) {
	square := 0.0
	for _, column := range t.places {
		d := column[j] - column[i]
		square += d * d
	}
	if square > t.Cutoff*t.Cutoff {
		return
	}
	distance := t.space.along(math.Sqrt(square))
	if distance > t.Cutoff {
		return
	}
	k := max(0, min(t.Bins, int(math.Ceil(distance/(t.Cutoff/float64(t.Bins)))))-1)
	if t.Directions == nil {
		t.addTo(&t.bins[k], i, j, distance)
		return
	}
	angle := t.space.angle(t.places, i, j)
	for d, direction := range t.Directions {
		off := (angle - direction) / 180
		if square == 0 || 180*math.Abs(off-math.Round(off)) <= t.Tolerance() {
			t.addTo(&t.bins[d*t.Bins+k], i, j, distance)
		}
	}
}

// Tolerance returns how far, in degrees, a pair may lie from a direction. Evenly spread
// directions share out all the pairs, and a lone one takes as many as one of four.
func (o Options) Tolerance() float64 {
	switch len(o.Directions) {
	case 0:
		return 90
	case 1:
		return 22.5
	}
	return 90 / float64(len(o.Directions))
}

func (t *tally) addTo(b *Bin, i, j int, distance float64) {
	b.stride = max(b.stride, 1)
	if b.Pairs&(b.stride-1) == 0 {
		b.from = append(b.from, t.rows[i])
		b.to = append(b.to, t.rows[j])
	}
	if len(b.from) == keptPairs {
		even := list.Make(keptPairs/2, func(k int) int { return 2 * k })
		b.from, b.to = cov.Pick(b.from, even), cov.Pick(b.to, even)
		b.stride *= 2
	}
	d := t.y[j] - t.y[i]
	b.Pairs++
	b.Distance += distance
	b.Gamma += d * d / 2
}

func (t *tally) filled() (bins []Bin) {
	for k, b := range t.bins {
		if b.Pairs > 0 {
			b.Direction = k / t.Bins
			b.Distance /= float64(b.Pairs)
			b.Gamma /= float64(b.Pairs)
			bins = append(bins, b)
		}
	}
	return bins
}
