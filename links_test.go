package gpnb

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// projectFiles returns the files with these extensions, outside hidden folders and test data.
func projectFiles(t *testing.T, extensions ...string) []string {
	t.Helper()
	var paths []string
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata") {
			return filepath.SkipDir
		}
		if slices.Contains(extensions, filepath.Ext(name)) {
			paths = append(paths, name)
		}
		return err
	})
	if err != nil || paths == nil {
		t.Fatalf("%d files found: %v", len(paths), err)
	}
	return paths
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// markdownOf returns a page, or the prose of a notebook.
func markdownOf(t *testing.T, path string) []byte {
	t.Helper()
	content := readFile(t, path)
	if filepath.Ext(path) != ".ipynb" {
		return content
	}
	var n struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source []string
		}
	}
	if err := json.Unmarshal(content, &n); err != nil {
		t.Fatal(path, err)
	}
	var prose []byte
	for _, c := range n.Cells {
		if c.Type == "markdown" {
			prose = append(prose, strings.Join(c.Source, "")+"\n\n"...)
		}
	}
	return prose
}

var (
	htmlTarget  = regexp.MustCompile(`<(?:img|a)\s[^>]*(?:src|href)="([^"]*)"`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// A document is where a file's links lead, and the anchors of its headings.
type document struct{ targets, anchors []string }

func readDocument(t *testing.T, path string) document {
	t.Helper()
	source := markdownOf(t, path)
	var d document
	for _, found := range htmlTarget.FindAllSubmatch(source, -1) {
		d.targets = append(d.targets, string(found[1]))
	}
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err := ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			d.targets = append(d.targets, string(node.Destination))
		case *ast.Image:
			d.targets = append(d.targets, string(node.Destination))
		case *ast.Heading:
			anchor := string(node.Lines().Value(source))
			if filepath.Ext(path) == ".md" { // GitHub's rule; Jupyter keeps a heading as it is
				anchor = punctuation.ReplaceAllString(strings.ToLower(anchor), "")
			}
			d.anchors = append(d.anchors, strings.ReplaceAll(anchor, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestRelativeLinksLeadSomewhere(t *testing.T) {
	documents := map[string]document{}
	for _, path := range projectFiles(t, ".md", ".ipynb") {
		documents[path] = readDocument(t, path)
	}
	for path, d := range documents {
		for _, target := range d.targets {
			if err := follow(documents, path, target); err != nil {
				t.Errorf("%s links to %s: %v", path, target, err)
			}
		}
	}
}

func follow(documents map[string]document, from, target string) error {
	address, err := url.Parse(target)
	if err != nil || address.IsAbs() {
		return err
	}
	to := from
	if address.Path != "" {
		to = filepath.Join(filepath.Dir(from), address.Path)
	}
	if _, err := os.Stat(to); err != nil {
		return err
	}
	if address.Fragment != "" && !slices.Contains(documents[to].anchors, address.Fragment) {
		return fmt.Errorf("%s has no such heading", to)
	}
	return nil
}

func TestCodeNamesPagesThatExist(t *testing.T) {
	page := regexp.MustCompile(`\bdocs/[\w/-]{2,}\.md`)
	for _, path := range projectFiles(t, ".go", ".py", ".sh") {
		for _, name := range page.FindAll(readFile(t, path), -1) {
			if _, err := os.Stat(string(name)); err != nil {
				t.Errorf("%s speaks of %s, which does not exist", path, name)
			}
		}
	}
}
