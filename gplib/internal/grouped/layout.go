package grouped

import (
	"slices"
	"sync"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// A Layout puts the rows of a plan in the order of its blocks, and numbers the weights: the
// shared ones first. Vectors are in that order inside the package only. It is immutable.
type Layout struct {
	*Plan
	// Screen returns the layout of a few blocks, or nil if those cannot stand for all.
	// An engine under it takes the whole problem, and sees only those rows.
	Screen func() *Layout

	order      []int      // the user's row at each place
	sorted     cov.Points // with any derived inputs
	blocks     []block
	knotPoints cov.Points

	functions int     // of the basis, and one for any knots
	first     []int   // the number of each function's first weight; the rest follow by level
	weights   int     // in all
	owner     []int32 // the block of each weight that has one
	ownSlot   []int32 // and its slot there

	// By row, and within that by function:
	weight    []int32   // the weight that the function takes there
	slot      []int32   // the place of that weight among the block's
	envelopes []float64 // the function's value, unless that depends on theta

	mostRows, mostWeights int // of a block
	swept                 int // the numbers that the blocks' eliminations leave
}

// A block is a run of rows.
type block struct {
	lo, hi  int
	weights []int32 // that its rows take: its own, then shared ones in order
	own     int
	at      int // where its elimination is kept
}

func (b *block) shared() []int32 { return b.weights[b.own:] }

// NewLayout carries out a plan.
func NewLayout(p *Plan) *Layout {
	rows := p.block.rows()
	l := &Layout{Plan: p, order: slices.Concat(rows...), functions: len(p.factors)}
	l.sorted = p.cov.Derive(p.x.Pick(l.order))
	l.Screen = sync.OnceValue(l.newScreen)
	l.numberWeights()
	l.slot = make([]int32, len(l.weight))
	l.owner = make([]int32, l.weights)
	l.ownSlot = make([]int32, l.weights)
	slots := slices.Repeat([]int32{-1}, l.weights)
	lo := 0
	for _, own := range rows {
		l.addBlock(lo, lo+len(own), slots)
		lo += len(own)
	}
	if p.joining != nil {
		l.knotPoints = p.x.Pick(list.Column(p.factors[l.functions-1].rows(), 0))
	}
	l.envelopes = make([]float64, len(l.weight))
	basis, _ := p.split.Flat(nil)
	for i := range l.order {
		for m := range basis {
			l.envelopes[i*l.functions+m], _ = basis[m].Envelopes(l.sorted, i)
		}
	}
	return l
}

func (l *Layout) numberWeights() {
	l.first = make([]int, l.functions)
	for _, owned := range []bool{false, true} {
		for m, f := range l.factors {
			if l.owned[m] == owned {
				l.first[m] = l.weights
				l.weights += f.count
			}
		}
	}
	l.weight = make([]int32, len(l.order)*l.functions)
	for i, row := range l.order {
		for m, f := range l.factors {
			l.weight[i*l.functions+m] = int32(l.first[m]) + f.of[row]
		}
	}
}

// addBlock takes scratch space of −1 for each weight, and leaves it so.
func (l *Layout) addBlock(lo, hi int, slots []int32) {
	var own, shared []int32
	taken := l.weight[lo*l.functions : hi*l.functions]
	for _, k := range taken {
		switch {
		case slots[k] >= 0:
		case int(k) < l.Shared:
			shared = append(shared, k)
		default:
			l.owner[k] = int32(len(l.blocks))
			l.ownSlot[k] = int32(len(own))
			own = append(own, k)
		}
		slots[k] = 0
	}
	slices.Sort(shared)
	b := block{lo: lo, hi: hi, weights: slices.Concat(own, shared), own: len(own), at: l.swept}
	for slot, k := range b.weights {
		slots[k] = int32(slot)
	}
	for j, k := range taken {
		l.slot[lo*l.functions+j] = slots[k]
	}
	for _, k := range b.weights {
		slots[k] = -1
	}
	l.blocks = append(l.blocks, b)
	l.swept += b.own * len(b.weights)
	l.mostRows = max(l.mostRows, hi-lo)
	l.mostWeights = max(l.mostWeights, len(b.weights))
}

// inward returns a vector of the user's in the layout's order, or nil for nil.
func (l *Layout) inward(v []float64) []float64 { return cov.Pick(v, l.order) }

// outward writes a vector in the user's order, with 0 for the rows that a screen lacks.
func (l *Layout) outward(out, v []float64) {
	clear(out)
	for i, row := range l.order {
		out[row] = v[i]
	}
}

// screenRows is about the number on which starts are screened.
const screenRows = 2000

// newScreen returns the layout of a sample of the blocks, or nil.
func (l *Layout) newScreen() *Layout {
	rows := l.sample(screenRows)
	if rows == nil {
		return nil
	}
	screen := NewLayout(NewPlan(l.cov, l.x.Pick(rows)))
	screen.order = cov.Pick(rows, screen.order)
	return screen
}

// vector returns a zero for each row.
func (l *Layout) vector() []float64 { return make([]float64, len(l.order)) }
