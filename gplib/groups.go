package gplib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table"
)

// Groups are the models that [FitBy] made, in the order of their groups' values.
// They hold data and parameters but no matrices, and are immutable.
type Groups struct {
	saved     savedGroups
	outlines  []*Model    // nil where a group failed
	functions fitSettings // the user's terms and mean
}

// A Group is the outcome of one group's fit. Unless Err is nil, only its name and
// length are set. The other fields are what a [Model]'s methods of those names return.
type Group struct {
	Name string
	Err  error
	Len  int

	Cov, Method, Likelihood string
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

func newGroups(saved savedGroups, given fitSettings) (_ *Groups, err error) {
	g := &Groups{saved, make([]*Model, len(saved.Groups)), fitSettings{response: gaussianResponse{}, terms: given.terms, meanFunc: given.meanFunc}}
	for k, group := range saved.Groups {
		if group.Fitted == nil {
			continue
		}
		if g.outlines[k], err = group.Fitted.Model.outline(g.functions); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Len returns the number of groups, with those that failed.
func (g *Groups) Len() int { return len(g.outlines) }

// Names returns the groups' values, as texts.
func (g *Groups) Names() []string {
	return apply(g.saved.Groups, func(s savedGroup) string { return s.Name })
}

// Inputs returns the names of the columns of x.
func (g *Groups) Inputs() []string { return g.outlines[g.fitted()[0]].Inputs() }

// fitted returns the places of the groups that have a model. There is always one.
func (g *Groups) fitted() []int {
	return slices.DeleteFunc(sequence(g.Len()), func(k int) bool { return g.outlines[k] == nil })
}

// List returns the outcome for each group.
func (g *Groups) List() []Group { return apply(sequence(g.Len()), g.group) }

func (g *Groups) group(k int) Group {
	s, m := g.saved.Groups[k], g.outlines[k]
	if m == nil {
		return Group{Name: s.Name, Err: errors.New(s.Error), Len: s.Rows}
	}
	f := s.Fitted
	group := Group{
		Name: s.Name, Len: m.Len(), Cov: m.Cov(), Method: f.Model.Method, Likelihood: m.Likelihood(), Classes: m.Classes(),
		LogEvidence: f.Model.Evidence, EvidenceKind: f.EvidenceKind, Params: m.Params(), DF: f.DF,
		Evaluations: m.Evaluations(), Warnings: slices.Clone(f.Warnings), Notes: m.Notes(), Seconds: f.Seconds,
	}
	if m.chains != nil {
		group.LogEvidence = m.chains.LogEvidence
		group.Chains, _ = m.Chains()
	}
	return group
}

// find returns the places of the groups that some values name.
func (g *Groups) find(values ...any) (places []int, err error) {
	names := g.Names()
	for _, v := range values {
		labels, err := toLabels(v)
		if err != nil {
			return nil, fmt.Errorf("%.40s names no group; give a text, a number or a time", fmt.Sprint(v))
		}
		for _, label := range labels.texts {
			k, err := lookup.Find("group", label, names)
			if err != nil {
				return nil, err
			}
			places = append(places, k)
		}
	}
	return places, nil
}

// about names a group in a message.
func (g *Groups) about(k int) string { return g.saved.By + " " + phrase.Quote(g.saved.Groups[k].Name) }

// Model returns the model of the group with that value, for the cost of one factorisation.
func (g *Groups) Model(ctx context.Context, group any) (*Model, error) {
	places, err := g.find(group)
	switch {
	case err != nil:
		return nil, err
	case len(places) > 1:
		return nil, fmt.Errorf("give one group, not %d", len(places))
	case g.outlines[places[0]] == nil:
		return nil, fmt.Errorf("%s has no model: %s", g.about(places[0]), g.saved.Groups[places[0]].Error)
	}
	return g.saved.Groups[places[0]].Fitted.Model.restore(ctx, g.functions)
}

// Select returns the groups with those values, in that order. Each may be a list or a column.
func (g *Groups) Select(groups ...any) (*Groups, error) {
	places, err := g.find(groups...)
	if err != nil {
		return nil, err
	}
	chosen := &Groups{saved: g.saved, functions: g.functions}
	chosen.saved.Groups = nil
	taken := map[int]bool{}
	for _, k := range places {
		if !taken[k] {
			taken[k], chosen.saved.Groups, chosen.outlines = true, append(chosen.saved.Groups, g.saved.Groups[k]), append(chosen.outlines, g.outlines[k])
		}
	}
	if len(chosen.fitted()) == 0 {
		return nil, errors.New("choose at least one group that has a model")
	}
	return chosen, nil
}

// Warnings returns what was done to the data, and the first few of the groups' errors and warnings.
func (g *Groups) Warnings() []string {
	var failed, doubted []string
	for k, s := range g.saved.Groups {
		if s.Fitted == nil {
			failed = append(failed, g.about(k)+" failed: "+s.Error)
		} else if len(s.Fitted.Warnings) > 0 {
			doubted = append(doubted, g.about(k)+": "+strings.Join(s.Fitted.Warnings, "; "))
		}
	}
	return slices.Concat(g.saved.Warnings, firstFew(failed, "failed"), firstFew(doubted, "had warnings"))
}

// firstFew cuts short a list with a message for each of some groups.
func firstFew(messages []string, what string) []string {
	const few = 3
	if len(messages) <= few+1 {
		return messages
	}
	return append(messages[:few:few], count(len(messages)-few, "other group")+" "+what)
}

// Table returns a row for each group: its size, log evidence and parameters, and
// any warnings or error. Times count in days.
func (g *Groups) Table() *table.Table {
	n := g.Len()
	var keys []string
	numbers := map[string][]float64{}
	put := func(key string, k int, v float64) {
		if numbers[key] == nil {
			keys = append(keys, key)
		}
		numbers[key] = pileUp(numbers[key], n, math.NaN(), k, []float64{v})
	}
	warnings, failures := make([]string, n), make([]string, n)
	for k, s := range g.saved.Groups {
		m := g.outlines[k]
		if m == nil {
			put("rows", k, float64(s.Rows))
			failures[k] = s.Error
			continue
		}
		put("rows", k, float64(m.Len()))
		if put("log evidence", k, s.Fitted.Model.Evidence); m.chains != nil {
			put("log evidence", k, m.chains.LogEvidence)
		}
		for i, p := range m.cov.Params {
			put(p.String(), k, m.theta[i])
		}
		if s.Fitted.DF != 0 {
			put("df", k, s.Fitted.DF)
		}
		warnings[k] = strings.Join(s.Fitted.Warnings, "; ")
	}
	columns := apply(keys, func(key string) *table.Column { return table.Numbers(key, numbers[key]) })
	return tabulate([]*table.Column{g.nameColumn()}, append(columns, table.Texts("warnings", warnings), table.Texts("error", failures))...)
}

func (g *Groups) nameColumn() *table.Column {
	if !g.saved.Numeric {
		return table.Texts(g.saved.By, g.Names())
	}
	return table.Numbers(g.saved.By, apply(g.Names(), func(name string) float64 {
		v, _ := strconv.ParseFloat(name, 64)
		return v
	}))
}

func (g *Groups) report() report {
	fitted, columns := g.fitted(), g.Table().Columns()
	first := g.outlines[fitted[0]]
	line := fmt.Sprintf("%s fitted for each %s: %s", first.output, g.saved.By, count(g.Len(), "group"))
	if failed := g.Len() - len(fitted); failed > 0 {
		line += ", of which " + phrase.Int(failed) + " failed"
	}
	// The sentences are too long for the screen: a word marks their rows, and the first are given beneath.
	status := apply(g.saved.Groups, func(s savedGroup) string {
		switch {
		case s.Fitted == nil:
			return "failed: " + s.Error
		case len(s.Fitted.Warnings) > 0:
			return count(len(s.Fitted.Warnings), "warning")
		}
		return "fitted"
	})
	columns = append(columns[:len(columns)-2], table.Texts("status", status))
	return report{code: first.cov.Source, lines: []string{line}, table: tabulate(nil, columns...), warnings: g.Warnings()}
}

// String returns the table as text, cut to its ends if it is long.
func (g *Groups) String() string { return g.report().text() }

// HTML returns the table as a notebook shows it.
func (g *Groups) HTML() string { return g.report().html() }
