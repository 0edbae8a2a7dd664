// Package slices has a standard package's name.
package slices

// Max is unlike the standard one.
func Max[S ~[]E, E any](s S) E { return s[0] }
