package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/source"
)

// A listed is a package as go list describes it.
type listed struct {
	ImportPath, Name, Dir string
	Export                string // set if it compiles
	Standard              bool
	GoFiles, CgoFiles     []string
	Deps                  []string
	Module                *listedModule
	Error                 *struct{ Pos, Err string }
}

type listedModule struct {
	Path, Version string
	Replace       *listedModule
}

const listedFields = "-json=ImportPath,Name,Dir,Standard,GoFiles,CgoFiles,Module,Error"

// find lists packages without reading their imports. It sees their cgo files too.
func (w *workspace) find(ctx context.Context, patterns []string) ([]listed, error) {
	return w.list(ctx, "1", append([]string{"-find", listedFields}, patterns...))
}

func (w *workspace) list(ctx context.Context, cgo string, args []string) (packages []listed, err error) {
	cmd := w.goCommand(ctx, append([]string{"list", "-e"}, args...)...)
	cmd.Env = append(cmd.Env, "CGO_ENABLED="+cgo)
	out, err := w.output(ctx, cmd)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p listed
		err = decoder.Decode(&p)
		packages = append(packages, p)
	}
	return packages, err
}

func (p listed) needsCgo() bool { return !p.Standard && len(p.CgoFiles) > 0 }

func (p listed) isFromFolder() bool {
	return p.Module != nil && p.Module.Path != source.Module && p.Module.Replace != nil && p.Module.Replace.Version == ""
}

// digests returns the checksums of those among some packages, and all that they import, that come from folders.
func (w *workspace) digests(ctx context.Context, packages []string) (map[string]string, error) {
	all, err := w.list(ctx, "0", append([]string{"-deps", listedFields}, packages...))
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	for _, p := range all {
		if p.isFromFolder() {
			digests[p.ImportPath], _ = Digest(p.Dir) // a fault in another platform's files is for an export to report
		}
	}
	return digests, nil
}

func cgoError(importPath string) error {
	return fmt.Errorf("%s needs cgo, and gpnb is pure Go; look for a pure-Go package that does its job, as modernc.org/sqlite does SQLite's", importPath)
}

// compileAdditions compiles the packages that cells are to gain, and returns their paths.
// It sets the versions of the additions that were fetched.
func (w *workspace) compileAdditions(ctx context.Context, additions []*addition) ([]string, error) {
	members := map[*addition][]string{}
	var all []string
	for _, a := range additions {
		paths, err := w.expand(ctx, a)
		if err != nil {
			return nil, err
		}
		members[a] = paths
		all = append(all, paths...)
	}
	fmt.Fprintln(w.log, "Compiling the added packages")
	built, err := w.list(ctx, "0", append([]string{"-deps", "-export", listedFields + ",Deps,Export"}, all...))
	if err != nil {
		return nil, err
	}
	byPath := map[string]listed{}
	for _, p := range built {
		byPath[p.ImportPath] = p
	}

	chosen := map[string]bool{}
	for _, a := range additions {
		broken := slices.DeleteFunc(slices.Clone(members[a]), func(path string) bool { return byPath[path].Export != "" })
		// A fetched module may have a part that was never meant for this platform.
		if len(broken) > 0 && (a.Dir != "" || slices.Contains(broken, a.Path) || len(broken) == len(members[a])) {
			return nil, w.explain(ctx, a, broken, byPath)
		}
		for _, path := range members[a] {
			p := byPath[path]
			if p.Export == "" {
				fmt.Fprintf(w.log, "note: %s is left out, as it does not compile\n", path)
				continue
			}
			chosen[path] = true
			if a.Dir == "" && p.Module != nil {
				a.Version = p.Module.Version
			}
			// A driver is used through this package, which its API need not mention.
			if slices.Contains(p.Deps, "database/sql") {
				chosen["database/sql"] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(chosen)), nil
}

// expand returns the packages of an addition that a cell could import.
func (w *workspace) expand(ctx context.Context, a *addition) (paths []string, err error) {
	patterns, err := w.patterns(a)
	if err != nil {
		return nil, err
	}
	found, err := w.find(ctx, patterns)
	if err != nil {
		return nil, err
	}
	isTree := strings.HasSuffix(patterns[0], "/...")
	nothing := fmt.Errorf("%s has no Go package that a cell could import", a)
	for _, p := range found {
		switch {
		case p.Name == "main":
			nothing = fmt.Errorf("%s is a program, which Go cannot import; move what cells need into a package that is not main", a)
		case prelude.Unimportable(p.ImportPath) != "":
		case isTree && p.Error == nil && len(p.GoFiles)+len(p.CgoFiles) == 0: // only tests
		case isTree && p.Module != nil && len(p.Module.Path) > len(a.Path): // another module, inside this one's path
		case p.needsCgo() && (p.ImportPath == a.Path || a.Dir != ""):
			return nil, cgoError(p.ImportPath)
		case p.needsCgo():
			fmt.Fprintf(w.log, "note: %s is left out, as it needs cgo\n", p.ImportPath)
		default:
			paths = append(paths, p.ImportPath)
		}
	}
	if paths == nil {
		return nil, nothing
	}
	return paths, nil
}

// patterns returns those that match a package, or all of a module or folder.
func (w *workspace) patterns(a *addition) ([]string, error) {
	if a.Dir != "" {
		entries, err := os.ReadDir(a.Dir)
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" }) {
			return []string{a.Path + "/...", a.Path}, err // a wildcard passes over what is under testdata
		}
		return []string{a.Path + "/..."}, err
	}
	file, err := readModFile(w.module)
	if err == nil && versionIn(file, a.Path) != "" {
		return []string{a.Path + "/..."}, nil
	}
	return []string{a.Path}, err
}

// explain says why some of an addition's packages do not compile.
func (w *workspace) explain(ctx context.Context, a *addition, broken []string, byPath map[string]listed) error {
	var culprits, complaints []string
	for _, path := range broken {
		for _, dep := range append(byPath[path].Deps, path) {
			fault := byPath[dep].Error
			if fault == nil || slices.Contains(culprits, dep) {
				continue
			}
			culprits = append(culprits, dep)
			complaints = append(complaints, w.tidy(strings.TrimPrefix(fault.Pos+": "+fault.Err, ": ")))
		}
	}
	found, err := w.find(ctx, culprits)
	if i := slices.IndexFunc(found, listed.needsCgo); i >= 0 {
		return cgoError(found[i].ImportPath)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s does not compile:\n%s", a.Path, strings.Join(complaints, "\n"))
}
