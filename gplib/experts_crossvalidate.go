package gplib

import "context"

// CrossValidate is [Model.CrossValidate] for a mixture: the regions and, unless
// [Experts] fixed it, their number are chosen afresh in each fold. The folds are
// those of one GP with the same seed, so the scores compare.
//
// Options: [Folds], [Seed] (of the dealing), [Level], [On], [Jobs], [JobFolder].
func (mix *Mixture) CrossValidate(ctx context.Context, opts ...Option) (*CrossValidation, error) {
	return mix.single.crossValidate(ctx, mixtureFolds, mix.asked, opts)
}

var mixtureFolds = defineFolds("mixture-fold", func(ctx context.Context, single *Model, asked int) (*Model, []string, error) {
	mix, err := divide(ctx, single, asked)
	if err != nil {
		return nil, nil, err
	}
	return mix.asModel(), mix.Warnings(), nil
})
