package cell

import (
	"fmt"
	"go/token"
	"strings"
)

// An Error is a fault in a cell that was found before it ran.
type Error struct {
	Pos token.Position // the file name is the cell's
	Msg string

	checker *checker // if the fault is one of types
	at      token.Pos
}

func (e Error) Error() string { return fmt.Sprintf("%s: %s", e.Pos, e.Msg) }

// Errors is a list of faults, never empty, in the order of the source.
type Errors []Error

func (list Errors) Error() string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// maxErrors bounds a list of errors, as later ones mostly follow from the first.
const maxErrors = 10

// A Refusal says which valid Go cannot run in a cell, and what to write instead.
// A [Linker] panics with one; the compiler adds the position.
type Refusal string

// ownFault words a panic of the compiler.
func ownFault(r any) string {
	return fmt.Sprintf("gpnb cannot compile this, through a fault of its own (%v); try writing it another way", r)
}
