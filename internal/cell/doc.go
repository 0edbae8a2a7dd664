// Package cell compiles a notebook cell, text to text, into the small part of Go
// that the yaegi interpreter runs correctly.
//
// A [Scope] holds what earlier cells declared. [Scope.Compile] takes three steps:
//
//  1. It splits the cell into declarations and statements (split.go).
//  2. It checks both with go/types (check.go), applying the notebook's rules
//     (rule_*.go) and binding names that are declared again (redeclare.go).
//  3. It lowers every function (lower_*.go). Each of those files starts with the
//     fault in yaegi that it avoids.
//
// [Scope.Check] stops after the second, for those who want the tree and not a run.
//
// The lowered program declares only functions. Every type, constant, global
// variable and compiled function in it is a symbol that a [Linker] supplies, so
// it shares nothing with other cells through the interpreter. Its functions use
// assignment, operators, calls, if, range, goto and return; they have no methods,
// generics, defer, go, select, switch, type assertions or untyped constants.
package cell
