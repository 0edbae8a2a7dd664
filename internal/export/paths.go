package export

import (
	"go/ast"
	"go/constant"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
)

// surveyPaths looks for signs that the program depends on the folder in which it runs: a call
// that reads a file, or a string that names one there.
func (t *translator) surveyPaths(u *unit, n ast.Node) {
	switch n := n.(type) {
	case *ast.BasicLit:
		if path, ok := constantString(u.Info, n); ok && strings.Trim(path, "./") != "" && !filepath.IsAbs(path) {
			if info, err := os.Stat(filepath.Join(t.dir, path)); err == nil && !info.IsDir() {
				t.addDataFile(path)
			}
		}
	case *ast.CallExpr:
		fn := cell.Callee(u.Info, n)
		if !readsOtherFile(fn) && !readsLibraryFile(fn) || callsLibrary(u.Info, n.Args[0], "DataFile") {
			return
		}
		path, known := constantString(u.Info, n.Args[0])
		t.RelativePaths = t.RelativePaths || !known
		if known && path != "-" && !filepath.IsAbs(path) {
			t.addDataFile(path)
		}
	}
}

func readsOtherFile(fn types.Object) bool {
	return pathOf(fn) == "os" && !isMember(fn) && slices.Contains([]string{"Open", "ReadFile", "ReadDir"}, fn.Name())
}

func constantString(info *types.Info, e ast.Expr) (string, bool) {
	value := info.Types[e].Value
	if value == nil || value.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(value), true
}

func (t *translator) addDataFile(path string) {
	t.RelativePaths = true
	if path = printable(path); !slices.Contains(t.DataFiles, path) {
		t.DataFiles = append(t.DataFiles, path)
	}
}
