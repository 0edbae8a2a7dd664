// Package notebooks holds the tutorials.
package notebooks

import "embed"

// Files are the tutorials, numbered in the order in which to read them.
//
//go:embed *.ipynb
var Files embed.FS
