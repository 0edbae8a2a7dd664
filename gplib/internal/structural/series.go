package structural

import "math"

// Rows are in order of time. Those of the future have no Y.
type Rows struct {
	T, Y  []float64
	Basis [][]float64 // each function of the mean at each row; its coefficient is a standard normal
	// Shifts holds by row the variance that the level gains just before it. It may be nil.
	Shifts map[int]float64
}

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.T) }

// A Series is rows with what a filter needs of them whatever theta is.
type Series struct {
	Rows
	lags   []float64    // the different ones
	lagOf  []int        // the place among those of the lag before each row
	phases []complex128 // by row and season
}

// NewSeries prepares rows that follow the time from.
func (f *Form) NewSeries(r Rows, from float64) *Series {
	s := &Series{Rows: r, lagOf: make([]int, r.Len())}
	places := map[float64]int{}
	for i, t := range r.T {
		lag := t - from
		from = t
		if _, seen := places[lag]; !seen {
			places[lag] = len(s.lags)
			s.lags = append(s.lags, lag)
		}
		s.lagOf[i] = places[lag]
		for _, season := range f.Seasons {
			sin, cos := math.Sincos(2 * math.Pi * (t - f.Origin) / season.Period)
			s.phases = append(s.phases, complex(cos, sin))
		}
	}
	return s
}
