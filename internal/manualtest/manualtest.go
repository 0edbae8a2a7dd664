// Package manualtest holds the generated parts of the manual to the code. A test
// says what a part should be, and fails if the page differs; under the flag -renew,
// which "make manual" gives, it writes the page instead.
package manualtest

import (
	"flag"
	"os"
	"strings"
	"testing"
)

// Renew is set when tests are to write the manual's tables, outputs and pictures.
var Renew = flag.Bool("renew", false, "write the generated parts of the manual")

// Read returns the text of a page, whatever line ends the checkout has.
func Read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

// Write replaces a file of the manual.
func Write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

// Table checks the rows of the page's table that has these headings.
func Table(t *testing.T, path string, headings []string, rows [][]string) {
	t.Helper()
	head := line(headings) + strings.Repeat("|---", len(headings)) + "|\n"
	before, rest, found := strings.Cut(Read(t, path), head)
	if !found {
		t.Fatalf("%s has no table that begins\n%s", path, head)
	}
	after := rest
	for strings.HasPrefix(after, "|") {
		_, after, _ = strings.Cut(after, "\n")
	}
	var body string
	for _, row := range rows {
		body += line(row)
	}
	switch {
	case rest == body+after:
	case *Renew:
		Write(t, path, []byte(before+head+body+after))
	default:
		t.Errorf("%s is out of date; run make manual, which writes\n%s", path, head+body)
	}
}

func line(cells []string) string {
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// Code lists names in Markdown's code style.
func Code(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}
