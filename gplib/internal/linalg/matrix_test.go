package linalg

import (
	"slices"
	"testing"
)

func TestViewsShareAndClonesDoNot(t *testing.T) {
	data := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	view := FromSlice(3, 3, data).View(1, 1, 2, 2)
	clone := view.Clone()
	view.Zero()
	view.Set(1, 0, -1)
	if !slices.Equal(data, []float64{1, 2, 3, 4, 0, 0, 7, -1, 0}) || !slices.Equal(clone.Data, []float64{5, 6, 8, 9}) {
		t.Errorf("the matrix holds %v and the clone %v", data, clone.Data)
	}
}

func TestMirrorLower(t *testing.T) {
	for _, n := range sizes {
		m := fillLower(newRand(), n, func(i, j int) float64 { return float64(1000*i + j) })
		m.MirrorLower()
		want := fill(newRand(), n, n, func(i, j int) float64 { return float64(1000*max(i, j) + min(i, j)) })
		mustAgree(t, "MirrorLower", m, want, 0)
	}
}

func TestWrongShapesPanic(t *testing.T) {
	w, wide := NewWorker(1), New(2, 3)
	for name, call := range map[string]func(){
		"FromSlice": func() { FromSlice(2, 3, make([]float64, 5)) },
		"View":      func() { wide.View(0, 2, 1, 2) },
		"At":        func() { wide.At(0, 3) },
		"Mul":       func() { _ = w.Mul(t.Context(), 1, NoTrans, wide, NoTrans, wide, 0, New(2, 3)) },
		"Cholesky":  func() { _ = w.Cholesky(t.Context(), wide) },
		"SolveLeft": func() { _ = w.SolveLeft(t.Context(), NoTrans, New(3, 3), wide) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
