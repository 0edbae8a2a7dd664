package build

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/gpnb/gpnb/internal/source"
)

// require makes the workspace's module depend on the additions.
func (w *workspace) require(ctx context.Context, additions []*addition) error {
	if err := w.requireFolders(additions); err != nil {
		return err
	}
	file, err := readModFile(w.module)
	if err != nil {
		return err
	}
	var queries []string
	for _, a := range additions {
		root := strings.TrimSuffix(a.Path, "/...")
		// With no version asked for, a module that the program has stays as it is.
		has := slices.ContainsFunc(file.Require, func(r *modfile.Require) bool {
			rest, ok := strings.CutPrefix(root+"/", r.Mod.Path+"/")
			next, _, _ := strings.Cut(rest, "/")
			return ok && !semver.IsValid(next) // a major version is a module of its own
		})
		if a.query != "" || !has && !w.isStandard(root) && !source.Within(root, source.Module) {
			queries = append(queries, a.Path+"@"+cmp.Or(a.query, "latest"))
		}
	}
	if queries == nil {
		return nil
	}
	fmt.Fprintln(w.log, "Fetching", strings.Join(queries, " "))
	if _, err := w.output(ctx, w.goCommand(ctx, append([]string{"get"}, queries...)...)); err != nil {
		return err
	}
	_, err = w.versionChanges() // to refuse before anything is compiled
	return err
}

// requireFolders takes the folders' modules from where they are, so that errors name
// the user's own files. One that has no go.mod is given one by an overlay.
func (w *workspace) requireFolders(additions []*addition) error {
	file, err := readModFile(w.module)
	if err != nil {
		return err
	}
	// Whichever gpnb an addition requires, there is only this one.
	if err := file.AddReplace(source.Module, "", "./", ""); err != nil {
		return err
	}
	overlay := map[string]string{}
	places := map[string]string{} // of the folders' modules
	for _, a := range additions {
		if a.module == nil {
			continue
		}
		m := a.module
		if other := cmp.Or(places[m.path], m.dir); other != m.dir {
			return fmt.Errorf("%s and %s are both the module %s; leave one out", other, m.dir, m.path)
		}
		places[m.path] = m.dir
		if m.file != nil {
			err = w.adoptSettings(file, m)
		} else {
			stub := filepath.Join(w.scratch, fmt.Sprintf("%d.mod", len(overlay)))
			overlay[filepath.Join(m.dir, "go.mod")] = stub
			err = os.WriteFile(stub, fmt.Appendf(nil, "module %s\n\ngo %s\n", m.path, file.Go.Version), 0o666)
		}
		if err != nil {
			return err
		}
	}
	for path, dir := range places {
		if err := Replace(file, path, module.Version{Path: dir}); err != nil {
			return err
		}
	}
	text, err := json.Marshal(map[string]any{"Replace": overlay})
	if err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(w.overlay(), text, 0o666), writeModFile(w.module, file))
}

// Replace makes a go.mod require a module, and take any version of it from elsewhere.
func Replace(file *modfile.File, path string, with module.Version) error {
	if versionIn(file, path) == "" {
		_, major, _ := module.SplitPathVersion(path)
		file.AddNewRequire(path, cmp.Or(module.PathMajorPrefix(major), "v0")+".0.0", true)
	}
	return file.AddReplace(path, "", with.Path, with.Version)
}

// adoptSettings copies what the go command ignores in a dependency: its replacements and its checksums.
func (w *workspace) adoptSettings(file *modfile.File, m *localModule) error {
	for _, r := range m.file.Replace {
		if r.Old.Path == source.Module {
			continue
		}
		to := r.New.Path
		if r.New.Version == "" && !filepath.IsAbs(to) {
			to = filepath.Join(m.dir, to)
		}
		if err := file.AddReplace(r.Old.Path, r.Old.Version, to, r.New.Version); err != nil {
			return err
		}
	}
	theirs, err := os.ReadFile(filepath.Join(m.dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	path := filepath.Join(w.module, "go.sum")
	ours, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, slices.Concat(ours, []byte("\n"), theirs), 0o666)
}

// versionChanges describes what has become of the modules that gpnb's own code imports.
// It refuses an older one, which may compile and yet have a fault that has since been mended.
func (w *workspace) versionChanges() (changes []string, err error) {
	file, err := readModFile(w.module)
	if err != nil {
		return nil, err
	}
	for _, r := range w.original.Require {
		if r.Indirect {
			continue
		}
		switch now := versionIn(file, r.Mod.Path); semver.Compare(now, r.Mod.Version) {
		case -1:
			return nil, fmt.Errorf("gpnb needs %s %s or later, which the versions asked for rule out; leave out @VERSION, or choose a later one", r.Mod.Path, r.Mod.Version)
		case +1:
			changes = append(changes, fmt.Sprintf("the additions raise %s from %s to %s", r.Mod.Path, r.Mod.Version, now))
		}
	}
	return changes, nil
}

// setAsideFolders moves the module's requirements to another file, and returns its name. The
// go.mod that the new program carries keeps the versions, but depends on no folder of the user's.
func (w *workspace) setAsideFolders() (modFile string, err error) {
	for _, ext := range []string{".mod", ".sum"} {
		text, err := os.ReadFile(filepath.Join(w.module, "go"+ext))
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(w.module, "build"+ext), text, 0o666); err != nil {
			return "", err
		}
	}
	file, err := readModFile(w.module)
	if err != nil {
		return "", err
	}
	for _, r := range slices.Clone(file.Replace) {
		old := r.Old
		err = errors.Join(err, file.DropReplace(old.Path, old.Version))
		if was := versionIn(w.original, old.Path); was != "" {
			err = errors.Join(err, file.AddRequire(old.Path, was))
		} else {
			err = errors.Join(err, file.DropRequire(old.Path))
		}
	}
	return "build.mod", cmp.Or(err, writeModFile(w.module, file))
}

// versionIn returns the version of a module that a go.mod requires, or "".
func versionIn(file *modfile.File, path string) string {
	for _, r := range file.Require {
		if r.Mod.Path == path {
			return r.Mod.Version
		}
	}
	return ""
}

func readModFile(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(path, text, nil)
}

func writeModFile(dir string, file *modfile.File) error {
	file.Cleanup()
	text, err := file.Format()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "go.mod"), text, 0o666)
}
