// Package datasets holds small data sets for learning and teaching. The public ones
// keep their own terms, which Credit gives and data/README.md lists.
package datasets

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"strings"

	"github.com/gpnb/gpnb/gplib/table"
	"github.com/gpnb/gpnb/internal/atomicfile"
	"github.com/gpnb/gpnb/internal/near"
)

//go:embed data/*.csv
var files embed.FS

// folder keeps the copies that [File] makes apart from a user's own files.
const folder = "gpnb-data"

const (
	simulated = "simulated by this package"
	ownTerms  = "those of gpnb"
)

type dataset struct{ name, about, source, terms string }

// simulators write the files of the data sets that are not stored.
var simulators = map[string]func() []byte{
	"simulated-bakery":    bakery,
	"simulated-flow":      flow,
	"simulated-reactor":   reactor,
	"simulated-soil":      soil,
	"simulated-soil-grid": soilGrid,
	"simulated-star":      star,
	"simulated-trial":     trial,
}

var catalog = []dataset{
	{"airline", "Monthly international airline passengers, in thousands, 1949 to 1960",
		"Box and Jenkins (1976), series G, by way of R 4.2.2", "GPL-2 or GPL-3, as part of R"},
	{"co2", "Carbon dioxide at Mauna Loa in ppm, 1958 to 2001, as monthly means of weekly values",
		"Keeling and Whorf (2004), Scripps and CDIAC, by way of statsmodels 0.15.0", "public domain"},
	{"coal", "British coal-mining disasters in each year, 1851 to part of 1962",
		"Jarrett (1979) and Hand et al. (1994), by way of the R package boot 1.3-28.1", `"Unlimited", the licence of boot`},
	{"crabs", "Five measurements in mm, the species and the sex of 200 crabs",
		"Campbell and Mahon (1974), Australian Journal of Zoology 22, by way of the R package MASS 7.3-58.2", "GPL-2 or GPL-3, as part of MASS"},
	{"diabetes", "Ten unscaled predictors and the progression of diabetes in 442 patients",
		"Efron, Hastie, Johnstone and Tibshirani (2004), by way of scikit-learn 1.9.1", "none stated for the data; scikit-learn is BSD-3-Clause"},
	{"iris", "Four lengths in cm and the species of 150 irises",
		"Anderson (1935) and Fisher (1936), by way of R 4.2.2", "GPL-2 or GPL-3, as part of R"},
	{"mcycle", "Head acceleration in g against time in ms in a simulated motorcycle crash",
		"Silverman (1985), JRSS B 47, by way of the R package MASS 7.3-58.2", "GPL-2 or GPL-3, as part of MASS"},
	{"simulated-bakery", "Loaves sold on each day of 30 weeks by a simulated bakery, and the offers planned for two more",
		simulated, ownTerms},
	{"simulated-flow", "Twelve gamma readings and the flow pattern for 1,000 simulated mixtures of oil, water and gas in a pipe",
		simulated + ", after the experiment of Bishop and James (1993), whose data it is not", ownTerms},
	{"simulated-reactor", "The settings, yield, cost and purity of 20 runs of a simulated reaction",
		simulated, ownTerms},
	{"simulated-soil", "Lead in mg/kg in 150 samples of soil from a simulated flood plain, with their places in m",
		simulated, ownTerms},
	{"simulated-soil-grid", "Places 25 m apart that cover the flood plain of simulated-soil",
		simulated, ownTerms},
	{"simulated-star", "Radial velocities in m/s, from two instruments, of a simulated star with spots and a planet",
		simulated, ownTerms},
	{"simulated-trial", "Blood pressure in mmHg over 12 weeks for the 24 patients of a simulated trial",
		simulated, ownTerms},
	{"sunspots", "Yearly sunspot numbers, 1700 to 2008",
		"NOAA National Geophysical Data Center, by way of statsmodels 0.15.0", "public domain"},
	{"toy", "Six points whose noise has a standard deviation of 0.3",
		"Ebden, arXiv:1505.02965, with y from github.com/mebden/GPtutorial", "none stated"},
	{"wine", "Thirteen chemical measurements and the cultivar (0, 1 or 2) of 178 wines",
		"Forina et al., PARVUS, and the UCI repository, by way of scikit-learn 1.9.1", "none stated for the data; scikit-learn is BSD-3-Clause"},
}

// Names lists the data sets in alphabetical order.
func Names() []string {
	names := make([]string, len(catalog))
	for i, d := range catalog {
		names[i] = d.name
	}
	return names
}

// Load returns a data set by its name, in any letter case.
func Load(name string) (*table.Table, error) {
	d, err := find(name)
	if err != nil {
		return nil, err
	}
	text, err := d.text()
	if err != nil {
		return nil, err
	}
	return table.ReadFrom(context.Background(), bytes.NewReader(text), d.name, table.Missing("none"))
}

// File writes a data set as a CSV file in the folder gpnb-data, under the working
// one, and returns its path. A copy that is there already is kept, with any edits.
func File(name string) (string, error) {
	d, err := find(name)
	if err != nil {
		return "", err
	}
	path := folder + "/" + d.name + ".csv"
	if _, err := os.Lstat(path); err == nil {
		return path, nil
	}
	text, err := d.text()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", fmt.Errorf("cannot make a folder for %s: %w; work in one that you can write to", d.name, err)
	}
	if err := atomicfile.Write(path, text, 0o666); err != nil {
		return "", err
	}
	return path, nil
}

func (d dataset) text() ([]byte, error) {
	if simulate, ok := simulators[d.name]; ok {
		return simulate(), nil
	}
	return files.ReadFile("data/" + d.name + ".csv")
}

// Credit says what a data set holds, whose it is, and on what terms.
func Credit(name string) (string, error) {
	d, err := find(name)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s.\nSource: %s.\nTerms: %s.", d.about, d.source, d.terms), nil
}

func find(name string) (dataset, error) {
	for _, d := range catalog {
		if strings.EqualFold(d.name, strings.TrimSpace(name)) {
			return d, nil
		}
	}
	hint := ""
	if meant, ok := near.Name(name, Names()); ok {
		hint = fmt.Sprintf(" (did you mean %q?)", meant)
	}
	return dataset{}, fmt.Errorf("no data set %q%s; the data sets are %s", name, hint, strings.Join(Names(), ", "))
}
