// Package list makes slices by a rule. It has what the standard package slices lacks.
package list

// Map returns f of each value.
func Map[T, U any](values []T, f func(T) U) []U {
	results := make([]U, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}

// Make returns f of each index below n.
func Make[T any](n int, f func(i int) T) []T {
	results := make([]T, n)
	for i := range results {
		results[i] = f(i)
	}
	return results
}

// Filter returns a new slice of the values to keep.
func Filter[T any](values []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range values {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// Indices returns 0, 1, …, n−1.
func Indices(n int) []int {
	return Make(n, func(i int) int { return i })
}

// Floats is [Indices] as numbers for an axis.
func Floats(n int) []float64 {
	return Make(n, func(i int) float64 { return float64(i) })
}

// Where returns the indices below n to keep.
func Where(n int, keep func(i int) bool) []int {
	kept := make([]int, 0, n)
	for i := range n {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

// Even returns at most count of the indices below n, evenly spread.
func Even(n, count int) []int {
	count = min(n, count)
	return Make(count, func(i int) int { return i * n / count })
}

// Column returns element j of each row.
func Column[T any](rows [][]T, j int) []T {
	return Map(rows, func(row []T) T { return row[j] })
}

// First returns at most the first n values.
func First[T any](values []T, n int) []T { return values[:min(len(values), n)] }

// Interleave takes a value from each list in turn, until all are spent.
func Interleave[T any](lists ...[]T) (all []T) {
	longest := 0
	for _, values := range lists {
		longest = max(longest, len(values))
	}
	for i := range longest {
		for _, values := range lists {
			if i < len(values) {
				all = append(all, values[i])
			}
		}
	}
	return all
}
