package forecast

import (
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/dist"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/suspect"
)

// fewRows is the length below which a series says less than the priors do.
const fewRows = 8

// findings tells of what was done to the series, and of the reasons to doubt its forecast.
func (f *fitter) findings() model.Findings {
	found := model.Findings{Warnings: slices.Concat(f.Warnings, suspect.WildValues(f.Columns, f.Rows.X, nil))}
	n, times := f.Rows.Len(), f.Times()
	if repeats := n - len(slices.Compact(slices.Clone(times))); repeats > 0 {
		found.Warn("the time of %s is that of another, and each is taken as one more reading; "+
			"if they are parts of a total add them up, and if they are separate series use gp.ForecastBy", phrase.Count(repeats, "row"))
	}
	switch {
	case dist.Constant(f.Rows.Y):
		found.Warn("%s never changes, so the forecast is that value, and its band says nothing of what could change it", phrase.Quote(f.Output))
	case n < fewRows:
		found.Warn("%s say little, so the forecast rests mostly on its priors", phrase.Count(n, "row"))
	}
	if constant := obs.Names(cov.Pick(f.Columns, f.regressors(false))); len(constant) > 0 && f.Mean == "" {
		found.Warn("a regressor that has never changed has no known effect, and is ignored: %s", phrase.List(constant))
	}
	if bent := obs.Names(cov.Pick(f.Columns, f.Curved)); len(bent) > 0 {
		found.Note("a regressor whose effect is clearly bent gets its square too: %s; gp.Mean sets the formula", phrase.List(bent))
	}
	for _, period := range lasting(f.Seasons) {
		if f.Last()-times[0]+f.calendar.Step < 1.9*period {
			found.Warn("the season of %s has been seen less than twice, so it is hard to tell from the trend", f.calendar.PeriodText(period))
		}
	}
	if len(f.Outliers) > 0 {
		found.Warn("%s left out, at %s; the band does not allow for more like that", phrase.Count(len(f.Outliers), "outlier"), f.timesText(f.Outliers))
	}
	if f.oddEnd {
		found.Warn("the last row, %s, is far from what the others predict, and may or may not last; "+
			"if it is a slip, or its period is not over, leave it out", f.TimeText(f.Last()))
	}
	if len(f.Shifts) > 0 {
		found.Note("the level shifts at %s; the band does not allow for another such shift", f.timesText(f.Shifts))
	}
	switch {
	case f.recent > 0:
		found.Note("the errors have changed in size, so the parameters are those of the last %s", phrase.Count(f.recent, "row"))
	case f.effort.rows < n:
		found.Note("the parameters come from the last %s, and the forecast from all of them", phrase.Count(f.effort.rows, "row"))
	}
	if f.counts() {
		found.Note("the values are small counts, so each forecast is a distribution of whole numbers about the model's mean")
	}
	return found
}

func (r Request) timesText(rows []int) string {
	const few = 4
	texts := list.Map(list.First(rows, few), func(row int) string { return r.TimeText(r.Times()[row]) })
	if len(rows) > few {
		return strings.Join(texts, ", ") + " and " + phrase.Int(len(rows)-few) + " more"
	}
	return strings.Join(texts, ", ")
}
