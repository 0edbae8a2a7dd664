package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/table"
)

// A Set is the models of some groups. It holds data and parameters but no matrices, and is immutable.
type Set struct {
	Saved     store.Groups
	Estimates []*model.Estimate // nil where a group failed
	Functions model.Functions
}

func newSet(ctx context.Context, saved store.Groups, functions model.Functions) (_ *Set, err error) {
	s := &Set{Saved: saved, Estimates: make([]*model.Estimate, len(saved.Groups)), Functions: functions}
	for k, g := range saved.Groups {
		if g.Fitted == nil {
			continue
		}
		s.Estimates[k], err = g.Fitted.Model.Estimate(functions)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Open returns the set in a file's content.
func Open(ctx context.Context, c store.Content, functions model.Functions) (*Set, error) {
	functions = functions.Shared()
	saved, err := store.DecodeGroups(ctx, c, functions)
	if err != nil {
		return nil, err
	}
	return newSet(ctx, saved, functions)
}

// Len returns the number of groups, with those that failed.
func (s *Set) Len() int { return len(s.Estimates) }

// Names returns the groups' values, as texts.
func (s *Set) Names() []string {
	return list.Map(s.Saved.Groups, func(g store.Group) string { return g.Name })
}

// Fitted returns the places of the groups that have a model. There is always one.
func (s *Set) Fitted() []int {
	return list.Where(s.Len(), func(k int) bool { return s.Estimates[k] != nil })
}

// First returns the first group that has a model.
func (s *Set) First() *model.Estimate { return s.Estimates[s.Fitted()[0]] }

// About names a group in a message.
func (s *Set) About(k int) string { return s.Saved.By + " " + phrase.Quote(s.Saved.Groups[k].Name) }

// LogEvidence returns that of a group which has a model.
func (s *Set) LogEvidence(k int) float64 {
	if chains := s.Estimates[k].Chains; chains != nil {
		return chains.LogEvidence
	}
	return s.Saved.Groups[k].Fitted.Model.Evidence
}

// Find returns the places of the groups that some values name.
func (s *Set) Find(values ...any) (places []int, err error) {
	names := s.Names()
	for _, v := range values {
		labels, err := input.Labels(v, "the group")
		if err != nil {
			return nil, fmt.Errorf("%.40s names no group; give a text, a number or a time", fmt.Sprint(v))
		}
		for _, label := range labels.Texts {
			k, err := lookup.Find("group", label, names)
			if err != nil {
				return nil, err
			}
			places = append(places, k)
		}
	}
	return places, nil
}

// Restore returns the fit of group k, for the cost of one factorisation.
func (s *Set) Restore(ctx context.Context, k int) (*model.Fit, error) {
	g := s.Saved.Groups[k]
	if g.Fitted == nil {
		return nil, fmt.Errorf("%s has no model: %s", s.About(k), g.Error)
	}
	return g.Fitted.Model.Restore(ctx, s.Functions)
}

// Select returns the groups at some places, each once.
func (s *Set) Select(places []int) (*Set, error) {
	chosen := &Set{Saved: s.Saved, Functions: s.Functions}
	chosen.Saved.Groups = nil
	taken := map[int]bool{}
	for _, k := range places {
		if taken[k] {
			continue
		}
		taken[k] = true
		chosen.Saved.Groups = append(chosen.Saved.Groups, s.Saved.Groups[k])
		chosen.Estimates = append(chosen.Estimates, s.Estimates[k])
	}
	if len(chosen.Fitted()) == 0 {
		return nil, errors.New("choose at least one group that has a model")
	}
	return chosen, nil
}

// Warnings returns what was done to the data, and the first few of the groups' errors and warnings.
func (s *Set) Warnings() []string {
	var failed, doubted []string
	for k, g := range s.Saved.Groups {
		if g.Fitted == nil {
			failed = append(failed, s.About(k)+" failed: "+g.Error)
		} else if len(g.Fitted.Warnings) > 0 {
			doubted = append(doubted, s.About(k)+": "+strings.Join(g.Fitted.Warnings, "; "))
		}
	}
	return slices.Concat(s.Saved.Warnings, report.FirstFew(failed, "group", "failed"), report.FirstFew(doubted, "group", "had warnings"))
}

// Numbers returns columns with a row for each group: its size, its log evidence and its parameters.
func (s *Set) Numbers() []*table.Column {
	var names []string
	values := map[string][]float64{}
	put := func(name string, k int, v float64) {
		if values[name] == nil {
			names = append(names, name)
			values[name] = slices.Repeat([]float64{math.NaN()}, s.Len())
		}
		values[name][k] = v
	}
	for k, e := range s.Estimates {
		if e == nil {
			put("rows", k, float64(s.Saved.Groups[k].Rows))
			continue
		}
		put("rows", k, float64(e.Len()))
		put("log evidence", k, s.LogEvidence(k))
		for i, p := range e.Params {
			put(p.String(), k, e.Theta[i])
		}
		if e.Mean.Formula == nil {
			continue
		}
		for _, c := range s.Saved.Groups[k].Fitted.Coefficients {
			put("coefficient "+c.Name, k, c.Estimate)
		}
	}
	return list.Map(names, func(name string) *table.Column { return table.Numbers(name, values[name]) })
}
