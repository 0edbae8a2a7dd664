package fit

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"

	"github.com/gpnb/gpnb/gplib/internal/axis"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

const (
	maxCycles  = 50_000 // over the span of the data
	oversample = 5      // frequencies for each cycle over the span

	// Trends are taken over these shares of the span on each side.
	usualTrend, longTrend, shortTrend = 0.15, 1, 0.03
)

// A spectrum takes Lomb–Scargle periodograms of series at one set of places. It
// spreads them onto a grid and uses the FFT (Press and Rybicki 1989).
type spectrum struct {
	order  []int     // rows by x
	values []float64 // sorted
	x      []float64 // the same, as a share of the span
	span   float64
	count  int // frequencies, in steps of 1/oversample cycles
	fft    *fourier.FFT
	window []complex128 // Σ exp(−2iωx)
}

// topFrequency is the highest at which cycles are looked for.
func topFrequency(a axis.Axis) float64 { return min(a.Nyquist(), maxCycles/a.Span) }

// newSpectrum reads only the rows whose values the axis holds.
func newSpectrum(column []float64, a axis.Axis) *spectrum {
	return newSpectrumTo(column, a, topFrequency(a))
}

// newSpectrumTo is newSpectrum up to some frequency.
func newSpectrumTo(column []float64, a axis.Axis, top float64) *spectrum {
	s := &spectrum{values: a.Sorted, span: a.Span}
	for i, v := range column {
		if a.Holds(v) {
			s.order = append(s.order, i)
		}
	}
	slices.SortStableFunc(s.order, func(i, j int) int { return cmp.Compare(column[i], column[j]) })
	for _, v := range a.Sorted {
		s.x = append(s.x, (v-a.Min())/a.Span)
	}
	s.count = int(top*a.Span*oversample+0.01) + 1
	s.fft = fourier.NewFFT(1 << bits.Len(uint(5*s.count)))
	ones := make([]float64, len(s.x))
	for i := range ones {
		ones[i] = 1
	}
	s.window = s.transform(ones, 2)
	return s
}

// transform returns Σ y exp(−i·multiple·ωx) at each frequency, by cubic Lagrange spreading.
func (s *spectrum) transform(y []float64, multiple float64) []complex128 {
	size := s.fft.Len()
	grid := make([]float64, size)
	for i, x := range s.x {
		cell, t := math.Modf(multiple * x / oversample * float64(size))
		weights := [4]float64{
			-t * (t - 1) * (t - 2) / 6,
			(t + 1) * (t - 1) * (t - 2) / 2,
			-(t + 1) * t * (t - 2) / 2,
			(t + 1) * t * (t - 1) / 6,
		}
		for k, w := range weights {
			grid[(int(cell)+k-1+size)%size] += w * y[i]
		}
	}
	return s.fft.Coefficients(nil, grid)[:s.count]
}

// periodogram returns the power of y at each frequency, and a 0 after the last.
func (s *spectrum) periodogram(y []float64) []float64 {
	n, power := float64(len(y)), make([]float64, s.count+1)
	for k, sum := range s.transform(y, 1) {
		// Shift x so that the sine and the cosine are orthogonal.
		overlap := min(cmplx.Abs(s.window[k]), 0.9*n)
		z := sum * cmplx.Rect(1, -cmplx.Phase(s.window[k])/2)
		power[k] = real(z)*real(z)/(n+overlap) + imag(z)*imag(z)/(n-overlap)
	}
	return power
}

// prominence divides power by its geometric mean over the frequencies nearby,
// which shows a sharp line that is lower than a broad hump elsewhere.
func prominence(power []float64) []float64 {
	last := len(power) - 1
	logs, ratio := make([]float64, last+1), make([]float64, last+1)
	floor := 1e-12 * slices.Max(power)
	for k, p := range power[:last] {
		logs[k+1] = logs[k] + math.Log(p+floor)
	}
	for k, p := range power[:last] {
		reach := max(4*oversample, k/8)
		lo, hi := max(0, k-reach), min(last, k+reach+1)
		ratio[k] = p / math.Exp((logs[hi]-logs[lo])/float64(hi-lo))
	}
	return ratio
}

// peaks returns the cycles over the span at the highest peaks, the highest first.
func peaks(power []float64, most int) []float64 {
	var tops []int
	for k := oversample * 4 / 5; k < len(power)-1; k++ {
		if power[k] > power[k-1] && power[k] >= power[k+1] {
			tops = append(tops, k)
		}
	}
	slices.SortStableFunc(tops, func(i, j int) int { return cmp.Compare(power[j], power[i]) })
	var cycles []float64
	for _, k := range tops[:min(most, len(tops))] {
		shift := (power[k+1] - power[k-1]) / (2 * (2*power[k] - power[k-1] - power[k+1])) // a parabola's vertex
		cycles = append(cycles, (float64(k)+shift)/oversample)
	}
	return cycles
}

// detrend returns y less a local linear fit over the given share of the span on each side.
func (s *spectrum) detrend(y []float64, reach float64) []float64 {
	rest := make([]float64, len(y))
	var n, sx, sy, sxx, sxy float64
	add := func(i int, sign float64) {
		x := s.x[i]
		n += sign
		sx += sign * x
		sy += sign * y[i]
		sxx += sign * x * x
		sxy += sign * x * y[i]
	}
	lo, hi := 0, 0
	reach *= 1 + 1e-4 // so that rounding does not decide about points on a grid
	for i, x := range s.x {
		for ; hi < len(y) && s.x[hi] <= x+reach; hi++ {
			add(hi, 1)
		}
		for ; s.x[lo] < x-reach; lo++ {
			add(lo, -1)
		}
		slope := (sxy - sx*sy/n) / (sxx - sx*sx/n + 0.01*reach*reach)
		rest[i] = y[i] - sy/n - slope*(x-sx/n)
	}
	return rest
}

// remove subtracts from y a cycle and its first harmonics.
func (s *spectrum) remove(y []float64, cycles float64) {
	wave := make([]float64, len(y))
	for harmonic := 1.0; harmonic <= 3; harmonic++ {
		for _, phase := range []float64{0, math.Pi / 2} {
			for i, x := range s.x {
				wave[i] = math.Sin(2*math.Pi*harmonic*cycles*x + phase)
			}
			if stat.Variance(wave, nil) > 0.05 {
				level, slope := stat.LinearRegression(wave, y, nil, false)
				for i, w := range wave {
					y[i] -= level + slope*w
				}
			}
		}
	}
}

// candidates returns likely frequencies of y, the likeliest first. A trend hides
// cycles and a strong cycle hides weak ones, so it looks under trends of several
// lengths, and under each cycle that it has found.
func (s *spectrum) candidates(values []float64) []float64 {
	y := cov.Pick(values, s.order)
	const depth = 3
	var ranks [depth][]float64
	for _, reach := range []float64{usualTrend, longTrend, shortTrend} {
		if reach*float64(len(y)) < 2 {
			continue
		}
		rest := s.detrend(y, reach)
		for rank := range depth {
			power := s.periodogram(rest)
			top := peaks(power, 2)
			if len(top) == 0 {
				break
			}
			ranks[rank] = append(ranks[rank], top[0])
			if reach < 1 {
				ranks[rank] = append(ranks[rank], peaks(prominence(power), 1)...)
			}
			if rank == 0 {
				ranks[depth-1] = append(ranks[depth-1], top[1:]...)
			}
			s.remove(rest, top[0])
		}
	}
	return s.distinct(slices.Concat(ranks[:]...))
}

// residualCandidates returns the frequencies at the highest and at the sharpest peaks of a model's residuals.
func (s *spectrum) residualCandidates(residuals []float64) []float64 {
	power := s.periodogram(cov.Pick(residuals, s.order))
	return s.distinct(append(peaks(power, 3), peaks(prominence(power), 4)...))
}

// distinct turns cycles into frequencies, and drops those on the same peak as an earlier one.
func (s *spectrum) distinct(cycles []float64) []float64 {
	var frequencies []float64
	for _, c := range cycles {
		if !slices.ContainsFunc(frequencies, func(f float64) bool { return math.Abs(f*s.span-c) < nearCycles }) {
			frequencies = append(frequencies, c/s.span)
		}
	}
	return frequencies
}
