package store

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Forecasts are one or many in a file.
type Forecasts struct {
	Kind      modelfile.Kind    `json:"kind"`
	By        string            `json:"by,omitempty"`
	Horizon   calendar.Length   `json:"horizon,omitzero"`
	Level     float64           `json:"level"`
	Periods   []calendar.Length `json:"periods,omitempty"` // this and the next three are as the user gave them
	Aperiodic bool              `json:"aperiodic,omitempty"`
	Transform string            `json:"transform,omitempty"`
	Mean      string            `json:"mean,omitempty"`
	Seed      uint64            `json:"seed"`
	Warnings  []string          `json:"warnings,omitempty"`
	Series    []Series          `json:"series"`
}

func (f Forecasts) kind() modelfile.Kind { return f.Kind }

// A Series has models or an error. It has its rows if they could be read.
type Series struct {
	Name     string     `json:"name,omitempty"`
	Error    string     `json:"error,omitempty"`
	Output   string     `json:"output,omitempty"`
	Inputs   []Input    `json:"inputs,omitempty"`
	Y        []float64  `json:"y,omitempty"`
	Awaited  cov.Points `json:"awaited,omitempty"`
	Seasons  []Season   `json:"seasons,omitempty"`
	Outliers []int      `json:"outliers,omitempty"`
	Shifts   []int      `json:"shifts,omitempty"`
	Curved   []int      `json:"curved,omitempty"`
	Models   []Member   `json:"models,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
	Notes    []string   `json:"notes,omitempty"`
}

// A Season is one of a series.
type Season struct {
	Period    float64 `json:"period"`
	Harmonics int     `json:"harmonics"`
	Passing   bool    `json:"passing,omitempty"`
}

// A Member is one of the models that a forecast averages.
type Member struct {
	Transform string       `json:"transform"`
	Weight    float64      `json:"weight"`
	SkipsLast bool         `json:"skips_last,omitempty"`
	Priors    [][2]float64 `json:"priors"` // mu and sigma
	ShiftSD   float64      `json:"shift_sd"`
	Mode      []float64    `json:"mode"`
	Weights   []float64    `json:"weights"`
	Draws     [][]float64  `json:"draws"`
}

// DecodeForecasts returns the forecasts of that kind in a file's content, whose columns agree.
func DecodeForecasts(ctx context.Context, c Content, kind modelfile.Kind) (Forecasts, error) {
	f, err := decode[Forecasts](ctx, c, kind)
	switch {
	case err != nil:
		return f, err
	case len(f.Series) == 0 || kind == modelfile.Forecast && len(f.Series) > 1:
		return f, Damaged("it has the wrong number of series")
	case !(f.Level > 0 && f.Level < 1) || f.Horizon.Steps < 0 || f.Horizon.Days < 0:
		return f, Damaged("its level or its horizon is not valid")
	case slices.ContainsFunc(f.Series, func(s Series) bool { return !s.agrees() }):
		return f, Damaged("its columns do not agree")
	}
	return f, nil
}

func (s Series) agrees() bool {
	if len(s.Y) == 0 {
		return s.Error != "" && s.Inputs == nil && s.Models == nil
	}
	if len(s.Inputs) == 0 || len(s.Inputs) > input.MaxColumns || s.Awaited != nil && len(s.Awaited) != len(s.Inputs) {
		return false
	}
	agree := Usable(s.Y, len(s.Y)) && slices.IsSorted(s.Inputs[0].Values) && s.Inputs[0].Levels == nil
	for j, in := range s.Inputs {
		agree = agree && in.holds(in.Values, len(s.Y))
		if s.Awaited != nil {
			agree = agree && s.Awaited.Len() > 0 && in.holds(s.Awaited[j], s.Awaited.Len())
		}
	}
	return agree
}
