// Package generic is source code for the standard library's generic functions.
//
// A generic function has no compiled form, so the cell compiler instantiates it
// from here: slices.Sort is SlicesSort in slices.go. Each file is checked alone
// and so may not use another's names. The package is compiled only to be tested.
package generic
