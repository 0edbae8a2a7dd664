package fit

import (
	"math"

	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

// Peaks returns likely frequencies of y along a column, from lo to hi: the periodogram's highest
// and its sharpest peaks in turn. It looks beyond what the spacing suggests if hi is finite.
func Peaks(column, y []float64, lo, hi float64) []float64 {
	const each = 8
	a := axis.New(column).Bulk()
	if a.Min() == a.Max() {
		return nil
	}
	top := topFrequency(a)
	if !math.IsInf(hi, 1) && (lo > 0 || hi < top) {
		top = min(hi+1/a.Span, maxCycles/a.Span)
	}
	s := newSpectrumTo(column, a, top)
	power := s.periodogram(s.detrend(cov.Pick(y, s.order), longTrend))
	allowed := func(power []float64) []float64 {
		inside := func(cycles float64) bool { return cycles >= lo*s.span && cycles <= hi*s.span }
		return list.First(list.Filter(peaks(power, len(power)), inside), each)
	}
	return s.distinct(list.Interleave(allowed(power), allowed(prominence(power))))
}
