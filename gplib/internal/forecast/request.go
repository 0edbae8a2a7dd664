package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/kalman"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/obs"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/warp"
)

// Settings are what a user may choose of the models.
type Settings struct {
	Periods   []calendar.Length // of the seasons; nil to find them
	Aperiodic bool              // there is no season
	Transform string            // "" to average over those that suit y
	Mean      string            // "" for a coefficient on each regressor
	Seed      uint64
}

// Untransformed is the transform that leaves y as it is.
const Untransformed = "none"

// A Request is a series in order of time, which is its first column.
type Request struct {
	Settings
	Columns  []cov.Column
	Output   string
	Rows     obs.Rows
	Awaited  cov.Points // rows after the last y that the user gave, to be forecast; may be nil
	Warnings []string
}

// fewestTimes is the least that can show both a slope and a scatter about it.
const fewestTimes = 3

// Read converts x and y. An x that is nil counts the rows.
func (s Settings) Read(x, y any) (Request, error) {
	output, err := input.Numbers(y, "y")
	if err != nil {
		return Request{}, err
	}
	if x == nil {
		return s.request(nil, output)
	}
	inputs, err := input.Columns(x, "x")
	if err != nil {
		return Request{}, err
	}
	inputs, warnings := input.InputsOnly(inputs, output, nil)
	inputs, err = input.TimeFirst(inputs)
	if err != nil {
		return Request{}, err
	}
	r, err := s.request(inputs, output)
	r.Warnings = slices.Concat(warnings, r.Warnings)
	return r, err
}

func (s Settings) request(inputs []input.Column, output input.Column) (r Request, err error) {
	if inputs == nil {
		inputs = []input.Column{input.Counting(output.Len())}
	}
	awaited, rest := splitAwaited(inputs, output)
	pick := func(rows []int) []input.Column {
		return list.Map(inputs, func(c input.Column) input.Column { return c.Pick(rows) })
	}
	given := inputs
	if awaited != nil {
		given, output = pick(rest), output.Pick(rest)
	}
	spec := model.Spec{Transform: specTransform(s.Transform)}
	read, err := model.Reader{Spec: spec}.Request(given, output)
	if err != nil {
		return r, err
	}
	r = Request{Settings: s, Columns: read.Spec.Columns, Output: read.Spec.Output, Rows: read.Rows, Warnings: read.Warnings}
	if awaited != nil {
		r.Awaited, err = input.Encode(r.Columns, pick(awaited))
		if err != nil {
			return r, err
		}
		r.Awaited = r.Awaited.Pick(kalman.Order(r.Awaited[0]))
	}
	return r.inOrder()
}

// splitAwaited finds the rows after the last y that have all their inputs.
func splitAwaited(inputs []input.Column, output input.Column) (awaited, rest []int) {
	times, last := inputs[0].Values, math.NaN()
	if len(times) != output.Len() {
		return nil, nil
	}
	for i, y := range output.Values {
		if !math.IsNaN(y+times[i]) && !(times[i] <= last) {
			last = times[i]
		}
	}
	for i, t := range times {
		if t > last && !slices.ContainsFunc(inputs, func(c input.Column) bool { return math.IsNaN(c.Values[i]) }) {
			awaited = append(awaited, i)
		} else {
			rest = append(rest, i)
		}
	}
	return awaited, rest
}

// inOrder sorts the rows, and refuses too few.
func (r Request) inOrder() (Request, error) {
	r.Rows = r.Rows.Pick(kalman.Order(r.Rows.X[0]))
	r.Rows.Index = list.Indices(r.Rows.Len())
	if n := len(slices.Compact(slices.Clone(r.Times()))); n < fewestTimes {
		return r, fmt.Errorf("%s has a value at only %s, and a forecast needs %d to tell a trend from noise",
			phrase.Quote(r.Output), phrase.Count(n, "time"), fewestTimes)
	}
	return r, nil
}

// Times returns those of the rows.
func (r Request) Times() []float64 { return r.Rows.X[0] }

// Last returns the time of the last row.
func (r Request) Last() float64 { return r.Times()[r.Rows.Len()-1] }

// Calendar returns the rule that the times follow.
func (r Request) Calendar() calendar.Calendar {
	return calendar.Read(r.Times(), r.Columns[0].Time, r.Columns[0].Zone)
}

// TimeText writes a time as the user did.
func (r Request) TimeText(t float64) string { return obs.ValueText(r.Columns[0], t) }

// Before returns the request for the first n rows.
func (r Request) Before(n int) (Request, error) {
	if n == 0 {
		return r, errors.New("no row comes before it")
	}
	r.Rows = r.Rows.Pick(list.Indices(n))
	r.Awaited, r.Warnings = nil, nil
	return r.inOrder()
}

// Extend returns the request with more rows. One at a time that the series has already takes the old row's place.
func (r Request) Extend(x, y any) (Request, error) {
	output, err := input.Numbers(y, "y")
	if err != nil {
		return r, err
	}
	if x == nil {
		return r.extend(nil, output)
	}
	inputs, err := input.Align(r.Columns, x)
	if err != nil {
		return r, err
	}
	return r.extend(inputs, output)
}

func (r Request) extend(inputs []input.Column, output input.Column) (Request, error) {
	if inputs == nil {
		inputs = []input.Column{{Values: r.Calendar().Next(r.Last(), output.Len())}}
	}
	inputs, err := r.match(inputs)
	if err != nil {
		return r, err
	}
	awaited, rest := splitAwaited(inputs, output)
	x, err := input.Encode(r.Columns, inputs)
	if err != nil {
		return r, err
	}
	kept := inputs
	if awaited != nil {
		r.Awaited = x.Pick(awaited)
		kept = list.Map(inputs, func(c input.Column) input.Column { return c.Pick(rest) })
		x, output = x.Pick(rest), output.Pick(rest)
	}
	_, more, warnings, err := input.Complete(kept, output, nil)
	if err != nil {
		return r, err
	}
	if err := r.checkTransformable(output); err != nil {
		return r, err
	}
	more.X = x.Pick(more.Index)
	added := slices.Sorted(slices.Values(more.X[0]))
	old := list.Where(r.Rows.Len(), func(i int) bool {
		_, replaced := slices.BinarySearch(added, r.Times()[i])
		return !replaced
	})
	r.Rows = r.Rows.Pick(old).Append(more)
	r.Warnings = warnings
	r, err = r.inOrder()
	r.Awaited = after(r.Awaited, r.Last())
	return r, err
}

// match picks the request's own among some columns, in its order.
func (r Request) match(given []input.Column) ([]input.Column, error) {
	places, err := input.Match(obs.Names(r.Columns), input.Names(given))
	if places == nil {
		return nil, cmp.Or(err, fmt.Errorf("the new rows need the columns %s", phrase.List(obs.Names(r.Columns))))
	}
	picked := cov.Pick(given, places)
	for _, c := range picked {
		err = cmp.Or(err, c.CheckMagnitude())
	}
	return picked, err
}

// checkTransformable names the first y that the user's transform cannot take.
func (s Settings) checkTransformable(y input.Column) error {
	if specTransform(s.Transform) == "" {
		return nil
	}
	choice, err := warp.Parse(s.Transform)
	if err != nil {
		return err
	}
	for i, v := range y.Values {
		if err := choice.Check(v); err != nil && !math.IsNaN(v) {
			return fmt.Errorf("%s: %w", y.Place(i), err)
		}
	}
	return nil
}

// after returns the points that follow a time, in order, or nil.
func after(x cov.Points, t float64) cov.Points {
	if x == nil {
		return nil
	}
	rows := list.Filter(kalman.Order(x[0]), func(i int) bool { return x[0][i] > t })
	if len(rows) == 0 {
		return nil
	}
	return x.Pick(rows)
}

// specTransform returns a transform as a [model.Spec] names it.
func specTransform(name string) string {
	if name == Untransformed {
		return ""
	}
	return name
}
