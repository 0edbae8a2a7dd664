package forecast

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/gplib/internal/structural"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Save writes the set as a file of that kind. The forecasts themselves follow from what it holds.
func (s *Set) Save(path string, kind modelfile.Kind) error {
	return store.Save(path, store.Forecasts{
		Kind: kind, By: s.By, Horizon: s.Query.Horizon, Level: s.Query.Level, Warnings: s.Dropped,
		Periods: s.Settings.Periods, Aperiodic: s.Settings.Aperiodic,
		Transform: s.Settings.Transform, Mean: s.Settings.Mean, Seed: s.Settings.Seed,
		Series: list.Map(s.Series, Series.record),
	})
}

func (s Series) record() store.Series {
	r := s.Request
	saved := store.Series{Name: s.Name}
	if r.Rows.Len() > 0 {
		saved.Output, saved.Inputs, saved.Y, saved.Awaited = r.Output, store.NewInputs(r.Columns, r.Rows.X), r.Rows.Y, r.Awaited
	}
	e := s.Estimate
	if e == nil {
		saved.Error = s.Err.Error()
		return saved
	}
	saved.Seasons = list.Map(e.Seasons, func(s Season) store.Season { return store.Season(s) })
	saved.Outliers, saved.Shifts, saved.Curved = e.Outliers, e.Shifts, e.Curved
	saved.Warnings, saved.Notes = e.Findings.Warnings, e.Findings.Notes
	saved.Models = list.Map(e.Members, func(m Member) store.Member {
		return store.Member{
			Transform: m.Transform, Weight: m.Weight, SkipsLast: m.SkipsLast, ShiftSD: m.ShiftSD, Mode: m.Mode, Weights: weightsOf(m.Draws),
			Priors: list.Map(m.Priors, func(p structural.Prior) [2]float64 { return [2]float64{p.Mu, p.Sigma} }),
			Draws:  list.Map(m.Draws, func(d fit.Draw) []float64 { return d.Theta }),
		}
	})
	return saved
}

// Open returns the set in a file's content, with its query but without its predictions.
func Open(ctx context.Context, c store.Content, kind modelfile.Kind) (*Set, error) {
	saved, err := store.DecodeForecasts(ctx, c, kind)
	if err != nil {
		return nil, err
	}
	s := &Set{
		By: saved.By, Dropped: saved.Warnings, Query: Query{Horizon: saved.Horizon, Level: saved.Level},
		Settings: Settings{Periods: saved.Periods, Aperiodic: saved.Aperiodic, Transform: saved.Transform, Mean: saved.Mean, Seed: saved.Seed},
	}
	if len(saved.Periods) > MaxSeasons {
		return nil, store.Damaged("it has too many seasons")
	}
	for _, record := range saved.Series {
		one, err := s.Settings.restore(record)
		if err != nil {
			return nil, err
		}
		s.Series = append(s.Series, one)
	}
	return s, nil
}

func (settings Settings) restore(saved store.Series) (s Series, err error) {
	s.Name = saved.Name
	if len(saved.Y) > 0 {
		r := Request{Settings: settings, Output: saved.Output, Awaited: saved.Awaited}
		r.Columns, r.Rows.X = store.SplitInputs(saved.Inputs)
		r.Rows.Y, r.Rows.Index = saved.Y, list.Indices(len(saved.Y))
		s.Request, err = r.inOrder()
		if err != nil || r.Awaited != nil && r.checkFuture(r.Awaited) != nil {
			return s, store.Damaged("its times are not valid")
		}
	}
	if saved.Error != "" {
		s.Err = errors.New(saved.Error)
		return s, nil
	}
	e := &Estimate{
		Structure: Structure{
			Seasons:  list.Map(saved.Seasons, func(s store.Season) Season { return Season(s) }),
			Outliers: saved.Outliers, Shifts: saved.Shifts, Curved: saved.Curved,
		},
		Findings: model.Findings{Warnings: saved.Warnings, Notes: saved.Notes},
	}
	for _, m := range saved.Models {
		if len(m.Weights) != len(m.Draws) {
			return s, store.Damaged("its draws and their weights differ in number")
		}
		e.Members = append(e.Members, Member{
			Transform: m.Transform, Weight: m.Weight, SkipsLast: m.SkipsLast, ShiftSD: m.ShiftSD, Mode: m.Mode,
			Priors: list.Map(m.Priors, func(p [2]float64) structural.Prior { return structural.Prior{Mu: p[0], Sigma: p[1]} }),
			Draws:  list.Make(len(m.Draws), func(k int) fit.Draw { return fit.Draw{Theta: m.Draws[k], Weight: m.Weights[k]} }),
		})
	}
	if !e.suits(s.Request) || !e.membersSuit(s.Request) {
		return s, store.Damaged("its models do not suit its rows")
	}
	s.Estimate = e
	return s, nil
}

// suits reports whether a fit could have given a series this structure.
func (s Structure) suits(r Request) bool {
	const mostHarmonics = 100
	n, times := r.Rows.Len(), r.Times()
	rising := func(rows []int, least int) bool {
		for _, row := range rows {
			if row < least || row >= n {
				return false
			}
			least = row + 1
		}
		return true
	}
	return len(s.Seasons) <= MaxSeasons+1 && rising(s.Outliers, 0) && n-len(s.Outliers) >= fewestTimes && rising(s.Shifts, 1) &&
		!slices.ContainsFunc(s.Shifts, func(row int) bool { return times[row] == times[row-1] }) &&
		!slices.ContainsFunc(s.Seasons, func(s Season) bool { return s.Period <= 0 || s.Harmonics < 1 || s.Harmonics > mostHarmonics })
}

func (e *Estimate) membersSuit(r Request) bool {
	const mostMembers, mostDraws = 10, 200 // far more than any fit makes
	params := structural.SeasonAt(len(e.Seasons))
	shares := func(weights []float64, most int) bool {
		return len(weights) > 0 && len(weights) <= most && slices.Min(weights) > 0 && math.Abs(floats.Sum(weights)-1) < 1e-9
	}
	possible := func(theta []float64) bool { return len(theta) == params && slices.Min(theta) > 0 }
	kept := input.Column{Values: cov.Pick(r.Rows.Y, e.kept(r.Rows.Len())), Place: func(int) string { return "y" }}
	skips := func(m Member) bool { return m.SkipsLast }
	if k := slices.IndexFunc(e.Members, skips); k == 0 || k > 0 && kept.Len() <= fewestTimes {
		return false
	}
	return shares(list.Map(e.Members, func(m Member) float64 { return m.Weight }), mostMembers) &&
		!slices.ContainsFunc(e.Members, func(m Member) bool {
			return len(m.Priors) != params || !possible(m.Mode) || !shares(weightsOf(m.Draws), mostDraws) ||
				slices.ContainsFunc(m.Draws, func(d fit.Draw) bool { return !possible(d.Theta) }) ||
				Settings{Transform: m.Transform}.checkTransformable(kept) != nil
		})
}
