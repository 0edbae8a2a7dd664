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

// update makes dir hold the files, and returns those that it leaves as the user has edited them.
// If it would cost anything of the user's, it changes nothing.
func update(dir string, files map[string]string) (kept []string, err error) {
	before, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	after := manifest{}
	for name, content := range files {
		after[name] = digest(content)
	}
	c, err := plan(dir, before, after)
	if err != nil {
		return nil, err
	}
	for _, name := range c.write {
		if err := put(filepath.Join(dir, name), files[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range c.remove {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			_ = os.Remove(filepath.Join(dir, folder)) // only if it is empty
		}
	}
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(after)) {
		fmt.Fprintf(&list, "%s  %s\n", after[name], name)
	}
	return c.keep, put(filepath.Join(dir, manifestName), list.String())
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

type changes struct{ write, remove, keep []string }

// plan decides what becomes of each file. One that the user has edited is kept, if this export has
// nothing new for it; otherwise it is in the way.
func plan(dir string, before, after manifest) (c changes, err error) {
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
			return changes{}, err
		}
		switch now := digest(string(content)); {
		case missing && after[name] == "":
		case missing:
			c.write = append(c.write, name)
		case now == after[name]:
		case now == before[name] && after[name] == "":
			c.remove = append(c.remove, name)
		case now == before[name]:
			c.write = append(c.write, name)
		case before[name] != "" && before[name] == after[name]:
			c.keep = append(c.keep, name)
		default:
			inTheWay = append(inTheWay, name)
		}
	}
	if len(inTheWay) == 0 {
		return c, nil
	}
	list := strings.Join(inTheWay[:min(len(inTheWay), 5)], ", ")
	if before == nil {
		return changes{}, fmt.Errorf("%s has files of yours (%s), so nothing was written; export to a new folder", dir, list)
	}
	return changes{}, fmt.Errorf("%s has been edited since the last export (%s), so nothing was written; export to a new folder, or move those files away", dir, list)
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
