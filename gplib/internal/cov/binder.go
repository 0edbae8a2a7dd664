package cov

import (
	"fmt"

	"github.com/gpnb/gpnb/dsl"
)

// A binder panics with a *dsl.Error at the first mistake.
type binder struct {
	c       *Covariance
	x       Points // with the inputs derived so far
	custom  []*Kind
	grouped []int // the columns that group terms read
}

// arguments are a term's, by the name of the spec that each one fills.
type arguments map[string]dsl.Arg

// Limits on a bound covariance.
const (
	MaxTerms  = 100
	MaxParams = 2000
)

func (b *binder) run(work func(dsl.Expr)) (err error) {
	tree, err := dsl.Parse(b.c.Source)
	if err != nil {
		return err
	}
	defer func() {
		switch e := recover().(type) {
		case nil:
		case *dsl.Error:
			err = e
		default:
			panic(e)
		}
	}()
	work(tree)
	return nil
}

// must fails with an error that already has its place.
func (b *binder) must(err error) {
	if err != nil {
		panic(err)
	}
}

func (b *binder) fail(offset int, format string, args ...any) {
	panic(&dsl.Error{Source: b.c.Source, Offset: offset, Message: fmt.Sprintf(format, args...)})
}
