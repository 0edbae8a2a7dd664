package figure

import "slices"

// Contour draws the lines along which z, laid out as for [Heat], takes each of
// the levels. With no levels it picks round ones. It is dark unless given a colour.
func Contour(xs, ys []float64, z [][]float64, levels []float64) Layer {
	f, err := newField(xs, ys, z)
	return Layer{kind: "Contour", mark: contour{f, slices.Clone(levels)}, err: err}
}

type contour struct {
	field
	levels []float64
}

const contourWidth = 1.1

func (m contour) draw(p *pen, v *view, s style) {
	levels := m.levels
	if len(levels) == 0 {
		levels = roundLevels(m.values())
	}
	t := tracer{area: v.area}
	for _, level := range levels {
		for _, path := range m.isolines(level) {
			for _, e := range path {
				i, j := e.far()
				a, b := m.z[e.j][e.i], m.z[j][i]
				t.add(v.at(m.xs[e.i], m.ys[e.j]).toward(v.at(m.xs[i], m.ys[j]), (level-a)/(b-a)))
			}
			t.gap()
		}
	}
	t.draw(p, s, contourWidth)
}

func (contour) swatch(p *pen, r rect, s style) { lineSwatch(p, r, s.stroke(contourWidth)) }

// roundLevels returns up to ten round values within in.
func roundLevels(in interval) (levels []float64) {
	if indistinct(in.lo, in.hi) {
		return nil
	}
	for _, s := range roundSteps(in.lo, in.hi) {
		if first, last := s.multiples(in.lo, in.hi); last-first < 10 {
			for k := range int(last-first) + 1 {
				levels = append(levels, s.times(first+float64(k)))
			}
			break
		}
	}
	return levels
}

// A gridEdge runs from grid point (i, j) to the next one right, or up.
type gridEdge struct {
	i, j int
	up   bool
}

func (e gridEdge) far() (i, j int) {
	if e.up {
		return e.i, e.j + 1
	}
	return e.i + 1, e.j
}

// isolines returns, for each line at the level, the edges that it crosses in
// order, by marching squares. A closed line ends with its first edge.
func (f field) isolines(level float64) [][]gridEdge {
	// Every piece keeps the higher ground on one side, so pieces chain head to tail.
	next, entered := map[gridEdge]gridEdge{}, map[gridEdge]bool{}
	var starts []gridEdge
	for j := range len(f.ys) - 1 {
		for i := range len(f.xs) - 1 {
			corners := [4]float64{f.z[j][i], f.z[j][i+1], f.z[j+1][i+1], f.z[j+1][i]}
			mean := corners[0]/4 + corners[1]/4 + corners[2]/4 + corners[3]/4
			if !finite(mean) {
				continue
			}
			sides := [4]gridEdge{{i, j, false}, {i + 1, j, true}, {i, j + 1, false}, {i, j, true}}
			high := func(k int) bool { return corners[k%4] > level }
			turn := 1
			if mean > level {
				turn = 3 // in a saddle, the high corners are joined
			}
			for k, side := range sides {
				if high(k) || !high(k+1) {
					continue
				}
				exit := k + turn
				for !high(exit) || high(exit+1) {
					exit += turn
				}
				next[side], entered[sides[exit%4]] = sides[exit%4], true
				starts = append(starts, side)
			}
		}
	}
	var paths [][]gridEdge
	for _, closed := range [...]bool{false, true} {
		for _, start := range starts {
			if _, unused := next[start]; !unused || entered[start] != closed {
				continue
			}
			path := []gridEdge{start}
			for at, ok := next[start]; ok; at, ok = next[at] {
				delete(next, path[len(path)-1])
				path = append(path, at)
			}
			paths = append(paths, path)
		}
	}
	return paths
}
