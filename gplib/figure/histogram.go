package figure

import (
	"math"
	"slices"
)

// Histogram shows the distribution of values as a density: the area of its bars
// is 1, so that a [Line] of a probability density can be laid over it. On a
// logarithmic x axis it is the density of log₁₀ x.
func Histogram(values []float64) Layer {
	return Layer{kind: "Histogram", mark: histogram{slices.Clone(values)}}
}

type histogram struct{ values []float64 }

const histogramOpacity = 0.5

// bins returns the edges of the bins and the density in each. Their width is Freedman
// and Diaconis's (1981), 2 IQR / ∛n, within limits that keep the picture legible.
func (m histogram) bins(kind axisKind) (edges, heights []float64) {
	const fewest, most = 5, 60
	s := scale{kind: kind}
	values := make([]float64, 0, len(m.values))
	for _, v := range m.values {
		if t := s.transform(v); finite(t) {
			values = append(values, clamp(t, -largest, largest))
		}
	}
	if len(values) == 0 {
		return nil, nil
	}
	lo, hi := slices.Min(values), slices.Max(values)
	count := 1
	if indistinct(lo, hi) {
		lo, hi = lo-s.roomAround(lo)/2, lo+s.roomAround(lo)/2
	} else {
		width := 2 * interquartileRange(values) / math.Cbrt(float64(len(values)))
		count = most
		if wanted := math.Ceil((hi - lo) / width); wanted < most {
			count = max(int(wanted), fewest)
		}
	}
	width := hi/float64(count) - lo/float64(count)
	if kind != logAxis && width >= 1e-3 && hi-lo < 1e15 && !slices.ContainsFunc(values, isFractional) {
		// Bins that hold unequal numbers of whole values would look like a comb.
		lo, width = slices.Min(values)-0.5, math.Ceil(width)
		count = int((slices.Max(values)-lo)/width) + 1
	}
	heights = make([]float64, count)
	for _, v := range values {
		heights[int(clamp(v/width-lo/width, 0, float64(count-1)))]++
	}
	for i := range heights {
		heights[i] /= float64(len(values)) * width
	}
	for i := range count + 1 {
		edges = append(edges, s.untransform(lo+width*float64(i)))
	}
	return edges, heights
}

func isFractional(v float64) bool { return v != math.Trunc(v) }

// interquartileRange estimates from at most some thousands of the values.
func interquartileRange(values []float64) float64 {
	var sample []float64
	for i := 0; i < len(values); i += 1 + len(values)/4096 {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	return sample[3*len(sample)/4] - sample[len(sample)/4]
}

func (m histogram) extend(b *bounds) {
	edges, heights := m.bins(b.x.kind)
	if edges == nil {
		for _, v := range m.values {
			b.x.usable(v) // notes why there is nothing to show
		}
	}
	for _, x := range edges {
		b.x.addPadded(x)
	}
	b.y.addBase()
	for _, h := range heights {
		if h > 0 {
			b.y.addPadded(h)
			b.y.addFlush(h / 2) // so that the shortest bar shows on a log axis
		}
	}
}

func (m histogram) draw(p *pen, v *view, s style) {
	edges, heights := m.bins(v.x.kind)
	if edges == nil {
		return
	}
	outline := []point{{v.x.at(edges[0]), v.y.reach(0)}}
	for i, h := range heights {
		outline = append(outline, point{v.x.at(edges[i]), v.y.reach(h)}, point{v.x.at(edges[i+1]), v.y.reach(h)})
	}
	outline = append(outline, point{v.x.at(edges[len(heights)]), v.y.reach(0)})
	outline = slices.DeleteFunc(outline, func(a point) bool { return !a.finite() })
	p.fill(v.area.clipPolygon(outline), translucent(s.color, histogramOpacity))
	t := tracer{area: v.area}
	for _, a := range outline {
		t.add(a)
	}
	t.draw(p, s, 1)
}

func (histogram) swatch(p *pen, r rect, s style) {
	p.fill(r.corners(), translucent(s.color, histogramOpacity))
}
