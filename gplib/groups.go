package gplib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/internal/chart"
	"github.com/gpnb/gpnb/gplib/internal/groups"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/table"
)

// FitBy fits one model to each group of rows: those that share a value of by,
// which holds texts, numbers or dates. Each is the model that [Fit] gives for those
// rows or, if y is text, [Classify]. A group that fails has an error in place of its
// model; the call fails only if all do. Rows with no group are dropped.
//
// Options: those of [Fit], [PerClass], and for the groups [On], [Jobs], [JobFolder].
func FitBy(ctx context.Context, covariance string, x, y, by any, opts ...Option) (*Groups, error) {
	s, err := newSettings("FitBy", opts)
	if err != nil {
		return nil, err
	}
	outputs, _ := input.Split(y, "y")
	s.Classify = len(outputs) == 1 && outputs[0].Texts != nil
	if s.PerClass && !s.Classes() {
		return nil, errors.New(`gp.PerClass needs classes; if the numbers in y are labels, add gp.Likelihood("softmax")`)
	}
	s.Spec.Cov = covariance
	on, err := s.tasks.cluster(s.Spec.Functions)
	if err := cmp.Or(err, s.Spec.CheckCov()); err != nil {
		return nil, err
	}
	set, err := groups.Fit(ctx, s.Reader, x, y, by, on)
	if err != nil {
		return nil, err
	}
	return &Groups{set}, nil
}

// Groups are the models that [FitBy] made, in the order of their groups' values.
// They hold data and parameters but no matrices, and are immutable.
type Groups struct{ set *groups.Set }

// A Group is the outcome of one group's fit. Unless Err is nil, only its name and
// length are set. The other fields are what a [Model]'s methods of those names return.
type Group struct {
	Name string
	Err  error
	Len  int

	Cov, Method, Likelihood string
	Transform               string
	Mean                    string
	Coefficients            *table.Table // nil unless [Mean] was given and has some
	Classes                 []string
	LogEvidence             float64
	EvidenceKind            EvidenceKind
	Params                  []Param
	DF                      float64
	Chains                  *Chains // nil without [Bayes]
	Evaluations             int
	Warnings, Notes         []string

	Seconds float64 // that the fit took; 0 once it has been saved and loaded
}

// Len returns the number of groups, with those that failed.
func (g *Groups) Len() int { return g.set.Len() }

// Names returns the groups' values, as texts.
func (g *Groups) Names() []string { return g.set.Names() }

// Inputs returns the names of the columns of x.
func (g *Groups) Inputs() []string { return g.set.First().Inputs() }

// List returns the outcome for each group.
func (g *Groups) List() []Group { return list.Make(g.Len(), g.group) }

func (g *Groups) group(k int) Group {
	saved, e := g.set.Saved.Groups[k], g.set.Estimates[k]
	if e == nil {
		return Group{Name: saved.Name, Err: errors.New(saved.Error), Len: saved.Rows}
	}
	f := saved.Fitted
	group := Group{
		Name: saved.Name, Len: e.Len(), Transform: e.TransformName(),
		Cov: e.Format(e.Theta, 0), Method: f.Model.Method, Likelihood: e.Likelihood.String(), Classes: slices.Clone(e.Spec.Classes),
		LogEvidence: g.set.LogEvidence(k), EvidenceKind: EvidenceKind(f.Evidence),
		Params: estimatedParams(e), DF: degreesOfFreedom(e), Evaluations: e.Evaluations,
		Warnings: slices.Clone(f.Warnings), Notes: slices.Clone(e.Findings.Notes), Seconds: f.Seconds,
	}
	group.Mean = e.Mean.Name()
	if f.Coefficients != nil {
		group.Coefficients = coefficientTable(f.Coefficients)
	}
	if e.Chains != nil {
		group.Chains = newChains(e)
	}
	return group
}

// Model returns the model of the group with that value, for the cost of one factorisation.
func (g *Groups) Model(ctx context.Context, group any) (*Model, error) {
	places, err := g.set.Find(group)
	if err != nil {
		return nil, err
	}
	if len(places) > 1 {
		return nil, fmt.Errorf("give one group, not %d", len(places))
	}
	f, err := g.set.Restore(ctx, places[0])
	if err != nil {
		return nil, err
	}
	return &Model{f}, nil
}

// Select returns the groups with those values, in that order. Each may be a list or a column.
func (g *Groups) Select(groups ...any) (*Groups, error) {
	places, err := g.set.Find(groups...)
	if err != nil {
		return nil, err
	}
	chosen, err := g.set.Select(places)
	if err != nil {
		return nil, err
	}
	return &Groups{chosen}, nil
}

// Warnings returns what was done to the data, and the first few of the groups' errors and warnings.
func (g *Groups) Warnings() []string { return g.set.Warnings() }

// Table returns a row for each group: its size, log evidence and parameters, and
// any warnings or error. Times count in days.
func (g *Groups) Table() *table.Table {
	saved := g.set.Saved.Groups
	warnings := list.Map(saved, func(s store.Group) string {
		if s.Fitted == nil {
			return ""
		}
		return strings.Join(s.Fitted.Warnings, "; ")
	})
	return g.tableWith(table.Texts("warnings", warnings), table.Texts("error", list.Map(saved, func(s store.Group) string { return s.Error })))
}

func (g *Groups) tableWith(last ...*table.Column) *table.Table {
	names := table.Texts(g.set.Saved.By, g.Names())
	if g.set.Saved.Numeric {
		names = table.Numbers(g.set.Saved.By, list.Map(g.Names(), func(name string) float64 {
			v, _ := strconv.ParseFloat(name, 64)
			return v
		}))
	}
	return report.Table([]*table.Column{names}, append(g.set.Numbers(), last...)...)
}

func (g *Groups) report() report.Report {
	first := g.set.First()
	line := fmt.Sprintf("%s fitted for each %s: %s", first.Spec.Output, g.set.Saved.By, phrase.Count(g.Len(), "group"))
	if failed := g.Len() - len(g.set.Fitted()); failed > 0 {
		line += ", of which " + phrase.Int(failed) + " failed"
	}
	// The sentences are too long for the screen: a word marks their rows, and the first are given beneath.
	status := list.Map(g.set.Saved.Groups, func(s store.Group) string {
		switch {
		case s.Fitted == nil:
			return "failed: " + s.Error
		case len(s.Fitted.Warnings) > 0:
			return phrase.Count(len(s.Fitted.Warnings), "warning")
		}
		return "fitted"
	})
	return report.Report{Code: first.Spec.Cov, Lines: []string{line}, Table: g.tableWith(table.Texts("status", status)), Warnings: g.Warnings()}
}

// String returns the table as text, cut to its ends if it is long.
func (g *Groups) String() string { return g.report().Text() }

// HTML returns the table as a notebook shows it.
func (g *Groups) HTML() string { return g.report().HTML() }

// Plot draws small multiples, a panel for each group that has a model: up to 24
// with one input and a number for y, and else up to 6. [Groups.Select] chooses others.
//
// Options: [Along], [Hold], [Average], [Panels], [Phase], [Map], [Show], [Above], [Range], [Level], [Latent].
func (g *Groups) Plot(ctx context.Context, opts ...Option) (*figure.Figure, error) {
	s, err := newSettings("Groups.Plot", opts)
	if err != nil {
		return nil, err
	}
	return chart.Groups(ctx, g.set, s.Options)
}
