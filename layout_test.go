package gpnb

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gpnb/gpnb/"

func under(name string, roots ...string) bool {
	for _, root := range roots {
		if name == root || strings.HasPrefix(name, root+"/") {
			return true
		}
	}
	return false
}

// layers orders the packages under gplib/internal, lowest first, as docs/internals/architecture.md does.
// A package imports from its own layer and from those below.
var layers = [][]string{
	numerics:  {"axis", "bessel", "budget", "calendar", "dist", "expr", "geo", "linalg", "list", "lookup", "mcmc", "optim", "param", "phrase", "prior", "raster", "root", "simd", "slurm", "task"},
	parts:     {"cov", "design", "grammar", "likelihood", "mean", "obs", "suspect", "warp"},
	engines:   {"acquire", "exact", "experts", "fit", "grouped", "infer", "kalman", "latent", "lvm", "nls", "quadrature", "sparse", "statespace", "structural", "variogram", "vecchia"},
	tables:    {"input", "report"},
	models:    {"model"},
	verbs:     {"check", "embedding", "forecast", "groups", "mixture", "search", "sensitivity", "store", "trials", "validate"},
	pictures:  {"chart", "explore"},
	benchmark: {"timing"},
}

const (
	numerics = iota
	parts
	engines
	tables
	models
	verbs
	pictures
	benchmark
)

// layerOf returns the layer of a package under gplib/internal, or -1.
func layerOf(name string) int {
	rest, _ := strings.CutPrefix(name, "gplib/internal/")
	root, _, _ := strings.Cut(rest, "/")
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, root) })
}

// forbidden returns the rule that an import breaks, or "". The project's
// packages are named from its root.
func forbidden(from, to string, own bool) string {
	switch {
	case own && slices.ContainsFunc([]string{"kernel", "dsl", "internal/cell"}, func(root string) bool { return under(from, root) && !under(to, root) }):
		return "kernel, dsl and internal/cell import nothing else of the project"
	case under(from, "gplib") && under(to, "kernel", "internal/session", "github.com/traefik/yaegi"):
		return "the library knows nothing of notebooks"
	case under(from, "gplib/internal") && layerOf(from) < 0:
		return "it is in no layer; add it to layers"
	case under(from, "gplib/internal") && under(to, "gplib/internal") && layerOf(to) > layerOf(from):
		return "that is in a higher layer"
	case under(from, "gplib/internal") && under(to, "gplib/table") && layerOf(from) < tables:
		return "the numerics know no tables"
	case under(from, "gplib/internal") && under(to, "gplib/figure") && layerOf(from) < pictures:
		return "only the top layer makes figures"
	case under(to, "github.com/go-zeromq/zmq4") && !under(from, "kernel"):
		return "only kernel imports zmq4"
	case under(from, "gplib") && under(to, "gonum.org/v1/plot") && !under(from, "gplib/figure"):
		return "only figure draws"
	}
	return ""
}

func TestImportsRunOneWay(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata") {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			to, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if rule := forbidden(path.Dir(filepath.ToSlash(name)), to, own); rule != "" {
				t.Errorf("%s imports %s, but %s", name, to, rule)
			}
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d imports checked: %v", checked, err)
	}
}
