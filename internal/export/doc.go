// Package export turns a notebook into a Go module that does the same, with no interpreter.
//
// It runs nothing. Package cell checks the cells and applies the notebook's rules, and then their
// text is edited, so that comments and layout stay. [Translate] takes these steps:
//
//  1. It finds what each name means and who uses it (survey.go), which declarations of a name can
//     share one variable (redeclare.go), and which functions need the context (context.go).
//  2. It writes the cells as one valid program (program.go, unit.go), in which a call whose error
//     would stop the cell stands inside must(...). The helpers that it uses come from support.tmpl.
//  3. It checks that draft (draft.go), and replaces each must by a test of the error (hoist*.go).
//  4. It mends what only a notebook allows, such as an unused variable, and formats (tidy.go).
//
// [Program.Write] adds go.mod and copies of code (module*.go), and spares the user's files (folder.go).
package export
