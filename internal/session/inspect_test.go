package session

import (
	"strings"
	"testing"
)

func TestInspect(t *testing.T) {
	s := furnishedSession(t)
	for code, want := range map[string][]string{
		"math.Hy¦pot(3, 4)":            {"func math.Hypot(p float64, q float64) float64", "Hypot returns"},
		"math.Hypot(len(points), ¦":    {"func math.Hypot("},
		"νext(points¦":                 {"func νext(p Point, by float64) Point", "steps forward"},
		"νext(poi¦nts[0], 1)":          {"var points []Point"},
		"¦Point{}":                     {"type Point struct", "is a place", "  Norm() float64", "  X float64"},
		"math.Pi¦":                     {"= 3.14159"},
		"strings¦":                     {"package strings", "UTF-8", "  ToUpper(s string) string"},
		"show¦":                        {"func show(values ...any)", "richest form"},
		"toy¦":                         {"var toy *table.Table", "  Col(name string)"},
		`gp.Fit("se", []int{1, ¦`:      {"func gp.Fit(", "may leave out the context"},
		`gp.Fit("se", 1, 1).Predict(¦`: {"func (*gp.Model).Predict("},
		`gp.Fit("se+per¦iodic", x, y)`: {"periodic(nu, l, sf)", "k(x, x′) =", "where d ="},
		`gp.Cov("noise+RBF(l in [1,¦`:  {"se(l, sf), also written rbf"},
		`gp.Cov("se+¦`:                 {"func gp.Cov("},
		"unknown¦":                     nil,
		"// points¦":                   nil,
		"¦":                            nil,
	} {
		before, after, _ := strings.Cut(code, "¦")
		got := ""
		if help := s.Inspect(before+after, len(before)); help != nil {
			got = string(help.Data["text/plain"])
		}
		if want == nil && got != "" {
			t.Errorf("%q: got %q", code, got)
		}
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("%q: %q is not in %.400q", code, part, got)
			}
		}
	}
}
