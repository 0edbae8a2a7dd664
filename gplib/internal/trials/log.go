// Package trials evaluates a costly function at points of its own choosing, to
// minimise it or to integrate it.
package trials

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/design"
	"github.com/gpnb/gpnb/gplib/internal/input"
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
	Rule     string // a key of Rules
	Noisy    *bool  // nil to find out
	Maximize bool
}

// Every step fits a dense model, which sets these limits.
const maxTrials, maxInputs = 2000, 50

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
	Y       float64 // NaN unless it is done
	failure string  // the status, if it failed
}

// Done reports whether the trial has a result.
func (t Trial) Done() bool { return !math.IsNaN(t.Y) }

// Failed reports whether the trial will never have one.
func (t Trial) Failed() bool { return t.failure != "" }

// Pending reports whether the trial is under way.
func (t Trial) Pending() bool { return !t.Done() && !t.Failed() }

func (t Trial) status() string {
	if t.Done() {
		return "done"
	}
	return cmp.Or(t.failure, "pending")
}

func pending(x []float64) Trial { return Trial{X: x, Y: math.NaN()} }

func failed(x []float64, status string) Trial { return Trial{X: x, Y: math.NaN(), failure: status} }

// outcome returns the trial that gave y at x.
func outcome(x []float64, y float64) Trial {
	if !(math.Abs(y) <= 1e300) {
		return failed(x, fmt.Sprintf("failed: the value is %.3g", y))
	}
	return Trial{X: x, Y: y}
}

// Results returns the y of some trials.
func Results(trials []Trial) []float64 { return list.Map(trials, func(t Trial) float64 { return t.Y }) }

// A Log is the trials of a function over a box. Its methods return changed copies.
type Log struct {
	Box     design.Box
	Columns []cov.Column
	Output  string
	Trials  []Trial

	warnings []string
}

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
	return l.with(list.Map(units, func(u []float64) Trial { return pending(l.Box.At(u)) })...)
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
	return list.Map(trials, func(t Trial) []float64 { return l.Box.Unit(t.X) })
}

// Points returns the points of some trials, column by column.
func (l Log) Points(trials []Trial) cov.Points {
	return list.Make(len(l.Columns), func(j int) []float64 {
		return list.Map(trials, func(t Trial) float64 { return t.X[j] })
	})
}

// Plain returns copies of the points and the results, for users.
func (l Log) Plain() (x [][]float64, y []float64) {
	return list.Map(l.Trials, func(t Trial) []float64 { return slices.Clone(t.X) }), Results(l.Trials)
}

// Text writes a trial's point for a message.
func (l Log) Text(t Trial) string { return obs.PointText(l.Columns, l.Points([]Trial{t}), 0) }

// Rows converts the user's points.
func (l Log) Rows(x any) ([][]float64, error) {
	points, err := input.Points(&cov.Covariance{Columns: l.Columns}, x)
	if err != nil {
		return nil, err
	}
	return obs.ByRow(points), nil
}

// opening is the number of points that are spread over the box before a model chooses any.
func (l Log) opening() int { return 2*len(l.Columns) + 3 }

// replicates reports whether any point was evaluated twice, and whether its results differ.
func (l Log) replicates() (exist, differ bool) {
	done := l.Those(Trial.Done)
	slices.SortStableFunc(done, func(p, q Trial) int { return slices.Compare(p.X, q.X) })
	for i := 1; i < len(done); i++ {
		if p, q := done[i-1], done[i]; slices.Equal(p.X, q.X) {
			exist = true
			differ = differ || math.Abs(p.Y-q.Y) > 1e-13*math.Abs(p.Y)
		}
	}
	return exist, differ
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

const statusColumn = "status"

// Table returns every point with its result and its status.
func (l Log) Table() *table.Table {
	return report.Table(report.Inputs(l.Columns, l.Points(l.Trials)),
		table.Numbers(l.Output, Results(l.Trials)), table.Texts(statusColumn, list.Map(l.Trials, Trial.status)))
}
