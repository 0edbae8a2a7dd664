package trials

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/report"
	"github.com/gpnb/gpnb/gplib/table"
)

// Options are the user's choices. Each may be left at its zero value.
type Options struct {
	Budget    int
	Names     []string
	Resume    *table.Table
	Journal   string
	Surrogate string
	Terms     []*cov.Kind
	Seed      uint64

	// For a study.
	Goals    dsl.Goals
	GoalText string // that they were parsed from
	Rule     string // a key of Rules
	Noisy    *bool  // nil to find out
	Maximize bool
}

// Every step fits a dense model, which sets these limits.
const (
	maxTrials, maxInputs, maxChoices = 2000, 50, 200
	maxGoals, maxObjectives          = 20, 6
)

// budget returns the number of evaluations to make in all.
func (o Options) budget(usual int) (int, error) {
	if o.Budget > maxTrials {
		return 0, fmt.Errorf("gp.Budget(%d): the limit is %s, as every step fits a dense model", o.Budget, phrase.Count(maxTrials, "evaluation"))
	}
	return cmp.Or(o.Budget, usual), nil
}

// random returns the random numbers of one step, which so depend on the seed and the step alone.
func (o Options) random(step int) *rand.Rand { return rand.New(rand.NewPCG(o.Seed, uint64(step))) }

// A Trial is one evaluation of a function.
type Trial struct {
	X       []float64
	Y       []float64 // one for each goal; NaN where there is none
	failure string    // the status, if it failed
	place   string    // its row, if it came from a table
}

// Done reports whether the trial has all its results.
func (t Trial) Done() bool { return !slices.ContainsFunc(t.Y, math.IsNaN) }

// Failed reports whether the trial will never have them.
func (t Trial) Failed() bool { return t.failure != "" }

// Pending reports whether the trial is under way.
func (t Trial) Pending() bool { return !t.Done() && !t.Failed() }

func (t Trial) status() string {
	if t.Done() {
		return "done"
	}
	return cmp.Or(t.failure, "pending")
}

func (l Log) pending(x []float64) Trial {
	return Trial{X: x, Y: slices.Repeat([]float64{math.NaN()}, len(l.Goals))}
}

func (l Log) failed(x []float64, status string) Trial {
	t := l.pending(x)
	t.failure = status
	return t
}

// outcome returns the trial that gave some measured results at x.
func (l Log) outcome(x, measured []float64) Trial {
	y := l.complete(x, measured)
	for m, v := range y {
		switch {
		case math.Abs(v) <= 1e300:
		case len(y) == 1:
			return l.failed(x, fmt.Sprintf("failed: the value is %.3g", v))
		default:
			return l.failed(x, fmt.Sprintf("failed: %s is %.3g", l.Goals[m].Name, v))
		}
	}
	return Trial{X: x, Y: y}
}

// Results returns result m of some trials.
func Results(trials []Trial, m int) []float64 {
	return list.Map(trials, func(t Trial) float64 { return t.Y[m] })
}

// A Log is the trials of a function over a space. Its methods return changed copies.
type Log struct {
	Space   design.Space
	Box     design.Box // around the space
	Columns []cov.Column
	Goals   dsl.Goals // which name the results
	Trials  []Trial

	known     map[int]design.Limit // by the goal's place
	source    string               // of the space, if it was given as text
	textGoals bool
	warnings  []string
}

// Objectives returns the places of the results that are minimised or maximised.
func (l Log) Objectives() []int {
	return list.Where(len(l.Goals), func(m int) bool { return l.Goals[m].Sense != 0 })
}

// Feasible reports whether some results are all within their limits.
func (l Log) Feasible(y []float64) bool {
	for m, g := range l.Goals {
		if !g.Allows(y[m]) {
			return false
		}
	}
	return true
}

// outputs names the results that are measured.
func (l Log) outputs() []string { return l.goalNames(l.measured()) }

// with adds trials.
func (l Log) with(more ...Trial) (Log, error) {
	if n := len(l.Trials) + len(more); n > maxTrials {
		return l, fmt.Errorf("that makes %s; the limit is %s", phrase.Count(n, "evaluation"), phrase.Int(maxTrials))
	}
	l.Trials = slices.Concat(l.Trials, more)
	return l, nil
}

// queue adds pending trials at points of the unit cube.
func (l Log) queue(units ...[]float64) (Log, error) {
	return l.with(list.Map(units, func(u []float64) Trial { return l.pending(l.Space.At(u)) })...)
}

// replacing changes trial i.
func (l Log) replacing(i int, t Trial) Log {
	l.Trials = slices.Clone(l.Trials)
	l.Trials[i] = t
	return l
}

// Those returns the trials in some state.
func (l Log) Those(in func(Trial) bool) []Trial { return list.Filter(l.Trials, in) }

// units returns the points of some trials in the unit cube.
func (l Log) units(trials []Trial) [][]float64 {
	return list.Map(trials, func(t Trial) []float64 { return l.Space.Unit(t.X) })
}

// Points returns the points of some trials, column by column.
func (l Log) Points(trials []Trial) cov.Points {
	return list.Make(len(l.Columns), func(j int) []float64 {
		return list.Map(trials, func(t Trial) float64 { return t.X[j] })
	})
}

// Plain returns copies of the points and of the first objective, for users.
func (l Log) Plain() (x [][]float64, y []float64) {
	return list.Map(l.Trials, func(t Trial) []float64 { return slices.Clone(t.X) }), Results(l.Trials, l.Objectives()[0])
}

// SpaceText writes the space for a summary.
func (l Log) SpaceText() string {
	return cmp.Or(fmt.Sprintf("%.400s", l.source), report.BoxText(l.Columns, l.Box))
}

// Text writes a trial's point for a message.
func (l Log) Text(t Trial) string { return obs.PointText(l.Columns, l.Points([]Trial{t}), 0) }

// opening is the number of points that are spread over the space before a model chooses any.
func (l Log) opening() int {
	d := len(l.Columns)
	size := min(2*d+3, d/2+12)
	for _, side := range l.Space {
		if side.Unordered {
			size = max(size, min(side.Count, 2*size))
		}
	}
	return size
}

// failures describes the trials that failed, or is empty.
func (l Log) failures() string {
	failed := l.Those(Trial.Failed)
	if len(failed) == 0 {
		return ""
	}
	why := ""
	if _, reason, ok := strings.Cut(failed[0].failure, ":"); ok {
		why = " (" + strings.TrimSpace(reason) + ")"
	}
	settled := len(failed) + len(l.Those(Trial.Done))
	return fmt.Sprintf("%d of %s failed, the first at %s%s", len(failed), phrase.Count(settled, "evaluation"), l.Text(failed[0]), why)
}

const statusColumn, feasibleColumn = "status", "feasible"

// ownColumns are those that a table has after the results.
func (l Log) ownColumns() []string {
	if l.textGoals {
		return []string{feasibleColumn, statusColumn}
	}
	return []string{statusColumn}
}

// Sheet returns some trials' points and results, and then any more columns.
func (l Log) Sheet(trials []Trial, more ...*table.Column) *table.Table {
	results := list.Map(l.tabled(), func(m int) *table.Column { return table.Numbers(l.Goals[m].Name, Results(trials, m)) })
	return report.Table(report.Inputs(l.Columns, l.Points(trials)), append(results, more...)...)
}

// Table returns every point with its results and its status.
func (l Log) Table() *table.Table {
	status := table.Texts(statusColumn, list.Map(l.Trials, Trial.status))
	if !l.textGoals {
		return l.Sheet(l.Trials, status)
	}
	return l.Sheet(l.Trials, table.Texts(feasibleColumn, list.Map(l.Trials, func(t Trial) string {
		if t.Pending() {
			return ""
		}
		return strconv.FormatBool(l.Feasible(t.Y))
	})), status)
}
