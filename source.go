// Package gpnb carries the module's source into the gpnb program, for its commands
// build and export. The library is [github.com/gpnb/gpnb/gplib].
package gpnb

import "embed"

// The patterns name their folders and their kinds of file, so that what a user leaves in a
// checkout stays out. They cannot leave out tests. The linker stores a file once, however many
// packages embed it. A test of internal/source names any file that is missing here.

// Source holds what the program is built from, but for the notebooks.
//
//go:embed LICENSE go.mod go.sum source.go
//go:embed cmd/gpnb/[a-z]*.go dsl/[a-z]*.go kernel/[a-z]*.go notebooks/notebooks.go
//go:embed install/[a-z]*.go install/gpnb_papermill.py install/kernel.json install/logo-*
//go:embed gplib/[a-z]*.go gplib/*/[a-z]*.go gplib/internal/*/[a-z]*.go gplib/table/internal/*/[a-z]*.go
//go:embed gplib/internal/*/[a-z]*.s gplib/datasets/data/*.csv gplib/datasets/data/README.md
//go:embed internal/*/[a-z]*.go internal/*/[^t]*/[a-z]*.go internal/session/forge/[a-z]*.[hs]
//go:embed internal/notebook/page.css internal/prelude/packages.txt internal/prelude/added.json internal/prelude/data
//go:embed internal/export/support.tmpl
var Source embed.FS
