package install

import (
	_ "embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

//go:embed gpnb_papermill.py
var papermillPlugin string

const (
	pluginModule = "gpnb_papermill.py"
	pluginInfo   = "gpnb_papermill-1.dist-info"
)

// Papermill teaches the papermill of the Python environment at prefix to write
// parameters in Go, a language it does not know. It adds the small package
// gpnb-papermill, which pip can uninstall, and reports false if the environment
// has no papermill.
func Papermill(prefix string) (bool, error) {
	site := siteWith(prefix, "papermill")
	if site == "" {
		return false, nil
	}
	const info = pluginInfo + "/"
	contents := map[string]string{
		pluginModule:              papermillPlugin,
		info + "METADATA":         "Metadata-Version: 2.1\nName: gpnb-papermill\nVersion: 1\n",
		info + "entry_points.txt": "[papermill.engine]\ngpnb = gpnb_papermill:NBClientEngine\n",
		info + "RECORD":           "",
	}
	names := slices.Sorted(maps.Keys(contents))
	contents[info+"RECORD"] = strings.Join(names, ",,\n") + ",,\n"
	if err := os.MkdirAll(filepath.Join(site, info), 0o755); err != nil {
		return false, err
	}
	for _, name := range slices.Backward(names) { // the module before its entry point
		if err := atomicfile.Write(filepath.Join(site, name), []byte(contents[name]), 0o644); err != nil {
			return false, err
		}
	}
	return true, nil
}

// RemovePapermill undoes [Papermill]. It reports false if the package is not
// there, or if a gpnb kernel in the environment may still need it.
func RemovePapermill(prefix string) (bool, error) {
	site := siteWith(prefix, pluginInfo)
	if site == "" || len(ourKernels(PrefixDir(prefix))) > 0 {
		return false, nil
	}
	// The entry point goes first, or papermill would fail to import it.
	err := errors.Join(os.RemoveAll(filepath.Join(site, pluginInfo)), os.RemoveAll(filepath.Join(site, pluginModule)))
	return err == nil, err
}

// siteWith returns the environment's site-packages directory that holds name, or "".
func siteWith(prefix, name string) string {
	for _, site := range []string{"lib/python*/site-packages/", "Lib/site-packages/"} {
		if found, _ := fs.Glob(os.DirFS(prefix), site+name); len(found) > 0 {
			return filepath.Dir(filepath.Join(prefix, filepath.FromSlash(found[0])))
		}
	}
	return ""
}
