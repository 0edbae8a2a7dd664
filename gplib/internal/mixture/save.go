package mixture

import (
	"context"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/store"
	"github.com/gpnb/gpnb/internal/modelfile"
)

// Save writes the mixture to a file.
func (m *Mixture) Save(path string) error {
	saved := store.Mixture{Kind: modelfile.Mixture, Asked: m.Asked, Gate: m.Gate, Warnings: m.warnings, Single: store.NewModel(m.Single)}
	if len(m.Experts) > 1 {
		saved.Experts = list.Map(m.Experts, store.NewModel)
	}
	return store.Save(path, saved)
}

// Open returns the mixture in a file's content.
func Open(ctx context.Context, c store.Content, given model.Functions) (*Mixture, error) {
	saved, err := store.DecodeMixture(ctx, c, given)
	if err != nil {
		return nil, err
	}
	m := &Mixture{Gate: saved.Gate, Asked: saved.Asked, warnings: saved.Warnings}
	m.Single, err = saved.Single.Restore(ctx, given)
	if err != nil {
		return nil, err
	}
	for _, record := range saved.Experts {
		expert, err := record.Restore(ctx, given)
		if err != nil {
			return nil, err
		}
		m.Experts = append(m.Experts, expert)
	}
	if m.Experts == nil {
		m.Experts = []*model.Fit{m.Single}
	}
	if !m.consistent() {
		return nil, store.Damaged("its gate and its experts do not agree")
	}
	return m, nil
}

func (m *Mixture) consistent() bool {
	one := m.Single
	if !one.Likelihood.Conjugate || !m.Gate.Valid(len(one.Rows.X)) || len(m.Experts) != len(m.Gate)+1 {
		return false
	}
	for _, split := range m.Gate {
		if slices.ContainsFunc(split.Columns, func(j int) bool { return !slices.Contains(one.NumericColumns(), j) }) {
			return false
		}
	}
	alike := func(a, b cov.Column) bool { return a.Time == b.Time && slices.Equal(a.Levels, b.Levels) }
	return slices.EqualFunc(m.Experts, m.Gate.Rows(one.Rows.X), func(e *model.Fit, rows []int) bool {
		return e.Likelihood.Conjugate && e.Len() == len(rows) && len(e.Theta) == len(one.Theta) &&
			slices.EqualFunc(e.Cov.Columns, one.Cov.Columns, alike)
	})
}
