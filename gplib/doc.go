// Package gplib fits Gaussian processes. In a notebook it is preloaded as gp.
//
// A model is described by a covariance string such as "se+periodic+noise". What
// the string leaves open is fitted to the data, in the data's own units:
//
//	m, err := gp.Fit(ctx, "se+noise", x, y)
//	p, err := m.Predict(ctx, 0.2)
//
// A cell may leave out ctx and err, as the other comments here do. These calls begin a task:
//
//   - [Read] and [Data] give a table.
//   - [Fit] and [Classify] fit a model, and [FitBy] one for each group.
//   - [Forecast] and [ForecastBy] continue a series.
//   - [Search] finds a covariance, [Compare] ranks models, and [Explore] puts one on sliders.
//   - [Variogram] shows how y varies with distance.
//   - [Minimize] and [NewStudy] choose experiments, and [Integrate] finds an integral.
//   - [Mix] fits regimes, and [Embed] finds latent coordinates.
//   - [Cov] is a prior, before any data.
//   - [Load] and its kin open what was saved.
//
// # Data
//
// Wherever data is taken as any, it may be a number, a slice of numbers, a slice
// of rows, a gonum vector or matrix, a time.Time or a slice of them, a text or a
// slice of them (for the levels of a group), a *table.Table, a *table.Column, or
// a []any that lists such columns side by side. It is copied. Times count in
// days from 1970-01-01 UTC.
//
// # Results
//
// Results print as text, show as tables in a notebook and give their numbers as
// plain slices. Each has Table and Save, and most have Plot. Save writes a model to
// a file that opens again, and any other result as CSV. Whatever the library did on the user's behalf is among their
// warnings. Models are immutable and safe to share between goroutines. Long work
// stops when its context is cancelled. The same input and seed give the same
// result, whatever the number of threads.
package gplib
