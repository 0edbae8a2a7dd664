package bessel

import (
	"math"
	"testing"
)

// squares run over many octaves, and fall all over their pieces.
func squares() (q []float64) {
	for v := 1e-30; v < 1e5; v *= 1.037 {
		q = append(q, v)
	}
	return append(q, 0, 1e-300, 1, 2, 1e300)
}

func values(order float64, q []float64) []float64 {
	k := make([]float64, len(q))
	NewMatern(order).Values(k, q)
	return k
}

func TestHalfOrdersMatchTheirClosedForms(t *testing.T) {
	q := squares()
	for order, p := range map[float64][4]float64{0.5: {1}, 1.5: {1, 1}, 2.5: {1, 1, 1.0 / 3}, 3.5: {1, 1, 0.4, 1.0 / 15}} {
		for i, got := range values(order, q) {
			a := min(1e3, math.Sqrt(2*order*q[i]))
			want := (p[0] + a*(p[1]+a*(p[2]+a*p[3]))) * math.Exp(-a)
			if !(math.Abs(got-want) < 1e-13) {
				t.Fatalf("order %v at %v: got %v, want %v", order, q[i], got, want)
			}
		}
	}
}

// The references are from R's besselK.
func TestOtherOrdersMatchR(t *testing.T) {
	for order, want := range map[float64][]float64{
		0.05: {0.5584207037670875, 0.1723809916659376, 0.05265073772533609},
		0.3:  {0.987025423720005, 0.4747249355149574, 0.07352805908859325},
		1:    {0.9999928228848138, 0.7009535571936027, 0.06285708943609417},
		4:    {0.9999993333336666, 0.8255992957777996, 0.04455871813659196},
		17.3: {0.999999469325301, 0.85352008685123, 0.03439686817206717},
	} {
		for i, got := range values(order, []float64{1e-6, 0.3, 7}) {
			if !(math.Abs(got-want[i]) < 1e-13) {
				t.Errorf("order %v: got %v, want %v", order, got, want[i])
			}
		}
	}
}

func TestExtremeOrdersReachTheirLimits(t *testing.T) {
	q := []float64{0, 0.3, 7, math.Inf(1)}
	smooth, rough := values(1e150, q), values(1e-150, q)
	for i, v := range q {
		if !(math.Abs(smooth[i]-math.Exp(-v/2)) < 1e-7) || v > 0 && !(rough[i] < 1e-100) {
			t.Errorf("at %v: got %v and %v", v, smooth[i], rough[i])
		}
	}
}

func TestSlopesMatchDifferences(t *testing.T) {
	const h = 1e-4
	q := squares()
	stretched := func(factor float64) []float64 {
		moved := make([]float64, len(q))
		for i, v := range q {
			moved[i] = factor * v
		}
		return moved
	}
	for _, order := range []float64{0.05, 0.5, 1, 2.2, 40} {
		inQ, inOrder := make([]float64, len(q)), make([]float64, len(q))
		NewMatern(order).Slopes(inQ, q)
		NewMatern(order).OrderSlopes(inOrder, q)
		farther, nearer := values(order, stretched(math.Exp(h))), values(order, stretched(math.Exp(-h)))
		smoother, rougher := values(order*math.Exp(h), q), values(order*math.Exp(-h), q)
		for i, v := range q {
			if want := (farther[i] - nearer[i]) / (2 * h); !(math.Abs(v*inQ[i]-want) < 1e-8) {
				t.Fatalf("order %v at %v: the slope in log q is %v, want %v", order, v, v*inQ[i], want)
			}
			if want := (smoother[i] - rougher[i]) / (2 * h); !(math.Abs(inOrder[i]-want) < 1e-8) {
				t.Fatalf("order %v at %v: the slope in the order is %v, want %v", order, v, inOrder[i], want)
			}
		}
	}
}

func BenchmarkValues(b *testing.B) {
	q, k, m := squares()[1700:1956], make([]float64, 256), NewMatern(0.8)
	for b.Loop() {
		m.Values(k, q)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(q)), "ns/value")
}

func BenchmarkNewTable(b *testing.B) {
	q := squares()[1700:1956]
	for b.Loop() {
		values(0.8, q)
	}
}
