package datasets_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib/datasets"
	"github.com/gpnb/gpnb/gplib/table"
)

func TestEachSetLoadsAndIsCredited(t *testing.T) {
	readme, err := os.ReadFile("data/README.md")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob("data/*.csv")
	for _, file := range files {
		if !slices.Contains(datasets.Names(), strings.TrimSuffix(filepath.Base(file), ".csv")) {
			t.Errorf("%s is not in the catalog", file)
		}
	}
	for _, name := range datasets.Names() {
		tab, err := datasets.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		if w := tab.Warnings(); len(w) > 0 {
			t.Errorf("%s: %q", name, w)
		}
		credit, _ := datasets.Credit(name)
		_, credit, _ = strings.Cut(strings.TrimSuffix(credit, "."), "Source: ")
		for _, want := range []string{fmt.Sprintf("| %s | %d |", name, tab.Len()), strings.Replace(credit, ".\nTerms: ", " | ", 1)} {
			if !strings.Contains(string(readme), want) {
				t.Errorf("data/README.md lacks %q", want)
			}
		}
	}
}

func TestAFileReadsAsItsSet(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range datasets.Names() {
		path, err := datasets.File(name)
		if err != nil {
			t.Fatal(err)
		}
		read, err := table.Read(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		loaded, _ := datasets.Load(name)
		var got, want strings.Builder
		if err := errors.Join(read.WriteCSV(&got), loaded.WriteCSV(&want)); err != nil {
			t.Fatal(err)
		}
		if got.String() != want.String() || len(read.Warnings()) > 0 {
			t.Errorf("%s is not %s, or has warnings: %q", path, name, read.Warnings())
		}
	}
}

func TestFileKeepsEdits(t *testing.T) {
	t.Chdir(t.TempDir())
	path, err := datasets.File("toy")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	again, err := datasets.File("Toy")
	content, _ := os.ReadFile(path)
	if err != nil || again != path || string(content) != "mine" {
		t.Errorf("%s holds %q: %v", again, content, err)
	}
}

func TestUnknownName(t *testing.T) {
	if _, err := datasets.Load("c02"); err == nil || !strings.Contains(err.Error(), "airline, co2") {
		t.Errorf("the error is %v", err)
	}
}

func ExampleLoad() {
	co2, err := datasets.Load("co2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(co2.Len(), co2.Names())
	// Output: 521 [year ppm]
}

func ExampleNames() {
	fmt.Println(datasets.Names()[:4])
	// Output: [airline co2 coal crabs]
}

func ExampleCredit() {
	credit, err := datasets.Credit("sunspots")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(credit)
	// Output:
	// Yearly sunspot numbers, 1700 to 2008.
	// Source: NOAA National Geophysical Data Center, by way of statsmodels 0.15.0.
	// Terms: public domain.
}

func ExampleFile() {
	defer os.RemoveAll("gpnb-data")
	path, err := datasets.File("co2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
	// Output: gpnb-data/co2.csv
}
