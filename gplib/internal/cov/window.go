package cov

import "github.com/gpnb/gpnb/gplib/internal/linalg"

// A Window is an evaluator at a few of another's points, and at that one's parameters.
// Many windows may look at one evaluator at once.
type Window struct {
	*Evaluator
	whole *Evaluator
}

// Window returns one for at most so many points, which works on w's threads.
func (e *Evaluator) Window(w *linalg.Worker, most int) Window {
	x := make(Points, len(e.x))
	for j := range x {
		x[j] = make([]float64, most)
	}
	return Window{e.cov.Evaluator(w, x), e}
}

// Show moves the window to some rows. It computes and allocates nothing.
func (w Window) Show(rows []int32) {
	copy(w.theta, w.whole.theta)
	gather(w.x, w.whole.x, rows)
	gather(w.f, w.whole.f, rows)
}

func gather(dst, src [][]float64, rows []int32) {
	for j, from := range src {
		to := dst[j][:len(rows)]
		for i, row := range rows {
			to[i] = from[row]
		}
		dst[j] = to
	}
}
