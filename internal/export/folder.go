package export

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

// manifestName is the file that lists what the last export wrote, as sha256sum would.
const manifestName = ".gpnb-export"

// A manifest holds the digests of files, by their paths.
type manifest map[string]string

func digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// update makes dir hold the files. If that would cost anything of the user's, it changes nothing.
func update(dir string, files map[string]string) error {
	before, err := readManifest(dir)
	if err != nil {
		return err
	}
	after := manifest{}
	for name, content := range files {
		after[name] = digest(content)
	}
	write, remove, err := plan(dir, before, after)
	if err != nil {
		return err
	}
	for _, name := range write {
		if err := put(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	for _, name := range remove {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			_ = os.Remove(filepath.Join(dir, folder)) // only if it is empty
		}
	}
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(after)) {
		fmt.Fprintf(&list, "%s  %s\n", after[name], name)
	}
	return atomicfile.Write(filepath.Join(dir, manifestName), []byte(list.String()), 0o666)
}

// put writes a file. It waits for the disk only to replace one, as a module has hundreds.
func put(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return atomicfile.Write(name, []byte(content), 0o666)
	}
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	if err := cmp.Or(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(name)) // or the next export would take it for the user's
	}
	return nil
}

// plan returns the files to write and to remove. One that the user has edited stays, if this
// export has nothing new for it; otherwise it is in the way.
func plan(dir string, before, after manifest) (write, remove []string, err error) {
	var inTheWay []string
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	if before == nil { // another package is no place for a func main
		entries, _ := fs.Glob(os.DirFS(dir), "*.go")
		names = append(names, entries...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		content, err := os.ReadFile(filepath.Join(dir, name))
		missing := errors.Is(err, fs.ErrNotExist)
		if err != nil && !missing {
			return nil, nil, err
		}
		switch now := digest(string(content)); {
		case missing && after[name] == "":
		case missing:
			write = append(write, name)
		case now == after[name]:
		case now == before[name] && after[name] == "":
			remove = append(remove, name)
		case now == before[name]:
			write = append(write, name)
		case before[name] == "" || before[name] != after[name]:
			inTheWay = append(inTheWay, name)
		}
	}
	if len(inTheWay) == 0 {
		return write, remove, nil
	}
	list := strings.Join(inTheWay[:min(len(inTheWay), 5)], ", ")
	if before == nil {
		return nil, nil, fmt.Errorf("%s has files of yours (%s), so nothing was written; export to a new folder", dir, list)
	}
	return nil, nil, fmt.Errorf("%s has been edited since the last export (%s), so nothing was written; export to a new folder, or move those files away", dir, list)
}

// readManifest returns nil if dir has none.
func readManifest(dir string) (manifest, error) {
	content, err := os.ReadFile(filepath.Join(dir, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	m := manifest{}
	for line := range strings.Lines(string(content)) {
		if sum, name, ok := strings.Cut(strings.TrimRight(line, "\r\n"), "  "); ok && filepath.IsLocal(name) {
			m[name] = sum
		}
	}
	return m, err
}
