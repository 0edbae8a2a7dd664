package forecast

import (
	"github.com/gpnb/gpnb/gplib/internal/structural"
)

// An effort is the work that each model of a series gets. The sizes alone decide it.
type effort struct {
	rows        int // the latest, which alone tell the parameters
	evaluations int // for sampling them; 0 to stay at their mode
	draws       int
	// Guesses at the whole fit:
	seconds, bytes float64
}

func effortFor(r Request, seasons []Season) effort {
	// Work is counted in rows times the square of the state's size, and a unit takes about half a nanosecond.
	const (
		perRow                             = 200
		passWork, samplingWork             = 4e7, 2e8
		fewestRows, mostRows               = 1500, 30_000
		fewestEvaluations, mostEvaluations = 60, 160
		mostDraws, climbingPasses          = 32, 120
		models, secondsPerWork             = 3, 6e-10
	)
	form := structural.Form{Basis: len(r.Columns)}
	for _, s := range seasons {
		form.Seasons = append(form.Seasons, structural.Season{Harmonics: s.Harmonics})
	}
	rowWork := float64(perRow + form.StateSize()*form.StateSize())
	e := effort{rows: min(r.Rows.Len(), mostRows, max(fewestRows, int(passWork/rowWork))), draws: 1}
	work := float64(e.rows) * rowWork
	if evaluations := int(min(mostEvaluations, samplingWork/work)); evaluations >= fewestEvaluations {
		e.evaluations = evaluations
		e.draws = min(mostDraws, evaluations/4)
	}
	e.seconds = models * secondsPerWork * (work*float64(climbingPasses+e.evaluations) + rowWork*float64(r.Rows.Len()*(3+e.draws)))
	e.bytes = float64(r.Rows.Len() * (1000 + 16*form.StateSize()))
	return e
}
