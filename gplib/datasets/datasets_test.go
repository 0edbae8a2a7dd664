package datasets_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/gplib/datasets"
)

func TestEachSetLoadsAndIsCredited(t *testing.T) {
	readme, err := os.ReadFile("data/README.md")
	if err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir("data"); len(files) != len(datasets.Names()) { // one set is simulated, and one file is the README
		t.Errorf("data holds %d files for %d names", len(files), len(datasets.Names()))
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
	fmt.Println(datasets.Names())
	// Output: [airline co2 coal crabs diabetes iris mcycle simulated-flow sunspots toy wine]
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
