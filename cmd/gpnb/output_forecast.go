package main

import (
	"bufio"
	"io"
	"slices"
	"strings"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

// A forecastOutput is what forecast has to print for one series. Its total and its backtest may be nil.
type forecastOutput struct {
	forecast *gp.ForecastResult
	seconds  float64
	total    *gp.Total
	backtest *gp.ForecastBacktest
	warnings []string // from reading
}

type (
	forecastJSON struct {
		Group string `json:"group,omitempty"`
		Error string `json:"error,omitempty"`
		// The next three are of the heaviest model.
		Cov         string              `json:"cov,omitempty"`
		Mean        string              `json:"mean,omitempty"`
		Transform   string              `json:"transform,omitempty"`
		Models      []forecastModelJSON `json:"models,omitempty"`
		N           int                 `json:"n,omitempty"`
		Seconds     float64             `json:"seconds"`
		Warnings    []string            `json:"warnings"`
		Notes       []string            `json:"notes"`
		Predictions []forecastRowJSON   `json:"predictions"`
		Total       *summaryJSON        `json:"total,omitempty"`
		HeldOut     *leadJSON           `json:"held_out,omitempty"`
		Backtest    *backtestJSON       `json:"backtest,omitempty"`
	}
	forecastModelJSON struct {
		Weight    float64 `json:"weight"`
		Cov       string  `json:"cov"`
		Mean      string  `json:"mean"`
		Transform string  `json:"transform"`
		SkipsLast bool    `json:"skips_last,omitempty"`
	}
	forecastRowJSON struct {
		Time any `json:"time"` // a date as text, or a number
		summaryJSON
	}
	summaryJSON struct {
		Mean   float64 `json:"mean"`
		Median float64 `json:"median"`
		SD     float64 `json:"sd"`
		Lower  float64 `json:"lower"`
		Upper  float64 `json:"upper"`
	}
	backtestJSON struct {
		leadJSON
		Cuts  int        `json:"cuts"`
		Leads []leadJSON `json:"leads"`
	}
	leadJSON struct {
		Lead      int     `json:"lead,omitempty"`
		N         int     `json:"n"`
		MAE       float64 `json:"mae"`
		RMSE      float64 `json:"rmse"`
		Coverage  float64 `json:"coverage"`
		NaiveMAE  float64 `json:"naive_mae"`
		NaiveRMSE float64 `json:"naive_rmse"`
	}
)

func newForecastJSON(s gp.SeriesForecast) forecastJSON {
	j := forecastJSON{
		Group: s.Name, N: s.Len, Seconds: s.Seconds,
		Warnings: allWithFlags(s.Warnings), Notes: allWithFlags(s.Notes), Predictions: []forecastRowJSON{},
	}
	if s.Err != nil {
		j.Error = withFlags(s.Err.Error())
		return j
	}
	j.Cov, j.Mean, j.Transform = s.Models[0].Cov, s.Models[0].Mean, s.Models[0].Transform
	for _, m := range s.Models {
		j.Models = append(j.Models, forecastModelJSON(m))
	}
	dates := table.Times("time", s.Times).Strings()
	for i, x := range s.X {
		row := forecastRowJSON{Time: x, summaryJSON: summaryJSON{s.Mean[i], s.Median[i], s.SD[i], s.Lower[i], s.Upper[i]}}
		if s.Times != nil {
			row.Time = dates[i]
		}
		j.Predictions = append(j.Predictions, row)
	}
	return j
}

func (o *forecastOutput) print(stdout, stderr io.Writer, asJSON bool) error {
	f := o.forecast
	warnings := slices.Concat(o.warnings, f.Warnings())
	if o.backtest != nil {
		warnings = append(warnings, o.backtest.Warnings()...)
	}
	printWarnings(stderr, warnings)
	if asJSON {
		return newEncoder(stdout).Encode(o.json(warnings))
	}
	parts := []string{withWholeTable(f)}
	if o.total != nil {
		parts = append(parts, o.total.String())
	}
	if o.backtest != nil {
		parts = append(parts, withWholeTable(o.backtest))
	}
	return printParts(stdout, parts)
}

// withWholeTable returns a result's text, in which a table that was cut to its ends is given in full.
func withWholeTable(result tabular) string {
	text, cut := withoutWarnings(result), strings.TrimRight(result.Table().String(), "\n")
	whole := inFull(result)
	switch {
	case whole == text:
		return text
	case strings.Contains(text, cut):
		return strings.Replace(text, cut, whole, 1)
	}
	return text + "\n\n" + whole
}

func (o *forecastOutput) json(warnings []string) forecastJSON {
	f := o.forecast
	j := newForecastJSON(gp.SeriesForecast{ForecastValues: f.ForecastValues, Len: f.Len(), Warnings: warnings, Notes: f.Notes(), Seconds: o.seconds})
	if t := o.total; t != nil {
		j.Total = &summaryJSON{t.Mean, t.Median, t.SD, t.Lower, t.Upper}
	}
	if f.HeldOut != nil {
		j.HeldOut = new(leadJSON(f.HeldOut.LeadScore))
	}
	if o.backtest != nil {
		j.Backtest = newBacktestJSON(o.backtest)
	}
	return j
}

func newBacktestJSON(b *gp.ForecastBacktest) *backtestJSON {
	j := &backtestJSON{leadJSON: leadJSON(b.LeadScore), Cuts: len(b.Cuts)}
	for _, lead := range b.Leads {
		j.Leads = append(j.Leads, leadJSON(lead))
	}
	return j
}

// printBacktest prints one that has no forecast.
func printBacktest(stdout, stderr io.Writer, b *gp.ForecastBacktest, warnings []string, asJSON bool) error {
	notes := []string{"the regressors have no future values, so there is only the backtest"}
	printWarnings(stderr, warnings)
	if asJSON {
		return newEncoder(stdout).Encode(forecastJSON{
			Warnings: allWithFlags(warnings), Notes: notes, Predictions: []forecastRowJSON{}, Backtest: newBacktestJSON(b),
		})
	}
	return printParts(stdout, []string{withWholeTable(b) + "\nnote: " + notes[0]})
}

// printMany leaves the table cut to its ends if a file has the whole.
func (f *forecastFlags) printMany(stdout, stderr io.Writer, many *gp.Forecasts, warnings []string) error {
	printWarnings(stderr, slices.Concat(warnings, many.Warnings()))
	switch {
	case !f.json && f.predicted.csv != "":
		return printParts(stdout, []string{withoutWarnings(many)})
	case !f.json:
		return printParts(stdout, []string{withWholeTable(many)})
	}
	buffer := bufio.NewWriter(stdout)
	encoder := newEncoder(buffer)
	for _, s := range many.List() {
		if err := encoder.Encode(newForecastJSON(s)); err != nil {
			return err
		}
	}
	return buffer.Flush()
}
