package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const dataCredits = "gplib/datasets/data/README.md"

// FreeType's licence asks for its credit in so many words.
const preface = `gpnb includes the data, fonts and code below, each under its own terms.
It is based in part on the work of the FreeType Team, under the FreeType License.
`

// notices returns the terms of all that is in the binary and is not gpnb's:
// the data sets, Go, and each linked module, which includes the fonts.
func (t target) notices() ([]byte, error) {
	credits, err := os.ReadFile(dataCredits)
	if err != nil {
		return nil, err
	}
	components, err := t.components()
	if err != nil {
		return nil, err
	}
	text := []byte(preface)
	add := func(title string, content []byte) {
		if !utf8.Valid(content) { // some are older than UTF-8
			content, _ = charmap.ISO8859_1.NewDecoder().Bytes(content)
		}
		text = fmt.Appendf(text, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), title, bytes.TrimRight(content, "\n"))
	}
	add("Data sets", credits)
	for _, name := range slices.Sorted(maps.Keys(components)) {
		c := components[name]
		found, err := licences(os.DirFS(c.root), c.packages)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("found no licence for %s in %s", name, c.root)
		}
		for _, file := range slices.Sorted(maps.Keys(found)) {
			add(name+": "+file, found[file])
		}
	}
	return text, nil
}

// A component is a module, or Go itself.
type component struct {
	root     string
	packages []string // the directories of those that are linked, from root
}

func (t target) components() (map[string]component, error) {
	list, err := t.goCommand("list", "-deps", "-json=Dir,Root,Module", program)
	if err != nil {
		return nil, err
	}
	components := map[string]component{}
	for decoder := json.NewDecoder(bytes.NewReader(list)); decoder.More(); {
		var p struct {
			Dir, Root string
			Module    *struct {
				Path, Version string
				Main          bool
			}
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		name, inside := "Go", "." // the modules that it vendors have its terms
		if p.Module != nil {
			if p.Module.Main {
				continue
			}
			name = p.Module.Path + " " + p.Module.Version
			inside, err = filepath.Rel(p.Root, p.Dir)
			if err != nil {
				return nil, err
			}
		}
		components[name] = component{p.Root, append(components[name].packages, filepath.ToSlash(inside))}
	}
	return components, nil
}

var licenceName = regexp.MustCompile(`(?i)^(third.party.|un)?(licen[cs]e|copying|copyright|notice|patents)`)

// termsElsewhere has the packages whose terms are in a file of another name:
// the Go fonts, in golang.org/x/image.
var termsElsewhere = map[string]string{"font/gofont/goregular": "font/gofont/ttfs/README"}

// licences returns the licence files, and the files in licence directories,
// that lie beside or above some packages.
func licences(tree fs.FS, packages []string) (map[string][]byte, error) {
	found, seen := map[string][]byte{}, map[string]bool{}
	collect := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Ext(name) != ".go" {
			found[name], err = fs.ReadFile(tree, name)
		}
		return err
	}
	for _, dir := range packages {
		if name, ok := termsElsewhere[dir]; ok {
			if err := fs.WalkDir(tree, name, collect); err != nil {
				return nil, err
			}
		}
		for ; !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			entries, err := fs.ReadDir(tree, dir)
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				if !licenceName.MatchString(e.Name()) {
					continue
				}
				if err := fs.WalkDir(tree, path.Join(dir, e.Name()), collect); err != nil {
					return nil, err
				}
			}
		}
	}
	return found, nil
}
