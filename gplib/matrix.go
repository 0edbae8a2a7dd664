package gplib

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Matrix holds covariances. It is a mat.Matrix, so gonum computes with it.
type Matrix struct {
	values   linalg.Matrix
	warnings []string
}

// Dims returns the numbers of rows and columns.
func (k *Matrix) Dims() (rows, cols int) { return k.values.Rows, k.values.Cols }

// At returns the element in row i and column j.
func (k *Matrix) At(i, j int) float64 { return k.values.Row(i)[j] }

// T returns the transpose.
func (k *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: k} }

// Rows returns a copy of the elements.
func (k *Matrix) Rows() [][]float64 {
	return list.Make(k.values.Rows, func(i int) []float64 { return slices.Clone(k.values.Row(i)) })
}

// Warnings returns the reasons to doubt the matrix.
func (k *Matrix) Warnings() []string { return slices.Clone(k.warnings) }

// Table returns the elements as a table.
func (k *Matrix) Table() *table.Table { return table.FromMatrix(k) }

func (k *Matrix) report() report.Report { return report.Report{Table: k.Table(), Warnings: k.warnings} }

// String returns the matrix as text, cut if it is large.
func (k *Matrix) String() string { return k.report().Text() }

// HTML returns the matrix as a notebook shows it.
func (k *Matrix) HTML() string { return k.report().HTML() }

// Plot draws the matrix as a map, with row 0 at the top.
func (k *Matrix) Plot(_ context.Context, opts ...Option) (*figure.Figure, error) {
	rows, cols := k.Dims()
	heat := figure.Heat(list.Floats(cols), list.Floats(rows), k.Rows()).Label("covariance")
	return figure.New(heat).XLabel("column").YLabel("row").YRange(float64(rows)-0.5, -0.5), noOptions("Plot", opts)
}
