// Package progress carries reports of long work through a context, from the
// library that does the work to the cell or terminal that draws it.
package progress

import "context"

// An Update is the state of a piece of work.
type Update struct {
	Task     string  // what is being done, such as "fitting"
	Fraction float64 // how much is done, from 0 to 1
	Detail   string  // the latest result, such as "log evidence -92.1"; any further lines are shown below
	Done     bool    // the work has ended, well or badly
}

// A Reporter receives updates. It may be called often and from several
// goroutines, so it throttles its own drawing.
type Reporter func(Update)

type key struct{}

// With returns a context whose work reports to r. A nil r silences it, which
// lets a task hide the steps that it is made of.
func With(ctx context.Context, r Reporter) context.Context {
	return context.WithValue(ctx, key{}, r)
}

// Report sends u to the context's reporter, if it has one.
func Report(ctx context.Context, u Update) {
	if r, _ := ctx.Value(key{}).(Reporter); r != nil {
		r(u)
	}
}

// Wanted reports whether anyone listens, so that a caller can skip making an update.
func Wanted(ctx context.Context) bool {
	r, _ := ctx.Value(key{}).(Reporter)
	return r != nil
}
