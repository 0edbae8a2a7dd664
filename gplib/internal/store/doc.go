// Package store owns the format of saved files, whose envelope docs/reference/files.md describes.
//
// Files are written in the latest format, whose reader refuses a field that it does
// not know. So a new field that is absent unless it is used needs no new version.
// The version rises when a field goes or changes its meaning; the older files
// then open through a migration, such as that in format1.go.
//
// A field that is false, zero or empty may be absent. Times are days since 1970-01-01 UTC.
//
// # A model
//
//	kind          "model"
//	cov           the covariance string as the user wrote it
//	parameters    a list of values for each key, such as "0.l" or "lik.df"; an amplitude
//	              or a w that differs from its pinned value counts as fitted
//	user_terms    the signatures of terms written in Go
//	mean          its name or formula, its constant level, whether a Go function is added,
//	              and a polynomial's trend or a formula's design
//	shared_noise  the correlation of the noise between rows with one x
//	likelihood    unless it is the Gaussian
//	classes       a classifier's labels, which y indexes
//	transform     that of y; y and extras are as they were given
//	method        the one that was used, with its log_evidence at the parameters
//	fit           what was asked for (method, optimizer, thorough, best_fit, bayes, draws,
//	              seed), and the count of evaluations
//	inputs        for each column its name and values, the origin that is subtracted before
//	              scaling, time if it holds dates, zone if those had offsets (as "+01:00"),
//	              aside if only the mean reads it, and levels
//	              if its values index texts
//	output, y     the name of y and its values; with trials, the shares that succeeded
//	extras        further numbers for each row: errors and trials
//	inducing      the points by column, whether they were given, and the count asked for
//	average       weights; draws by key, element and draw; and the lower and upper
//	              ends of each parameter's interval
//	chains        from NUTS: log_evidence, divergences, and draws by key, element, chain and draw
//
// It also has its warnings and notes. With neither average nor chains, predictions are at the
// parameters. A trend has its degree, the prior sd, and the columns with the centres and scales
// that standardise them. A design has the levels of each factor, the regressors with the triangle
// r that makes them orthogonal and the centre of each prior, the prior sd, and the starts and
// units of any parameters.
//
// # The other kinds
//
// "groups" has the column's name in by, and groups. Each has its name and rows, and either an
// error or fitted, which holds the model with its evidence_kind and all its warnings.
//
// "mixture" has the models single and experts, the number that was asked for, and the gate, which
// lists the splits in order. With s = Σ weights × (x − centres) over the columns, each difference
// squared or not, a split passes the share 1/(1 + exp(−(s − cut)/width)) of the weight of its
// expert to a new one, numbered next after it. gap is the distance between the rows on its sides.
//
// "forecast" and "forecasts" have the options, and for each of their series the data, the seasons,
// the rows of outliers and shifts, the curved columns, and models with their priors and draws. Each
// of those lists sn; the sf of linear, brownian and damped; the l of damped; the sf and l of
// matern12; and each season's sf, decay and l. One with skips_last leaves out the last row too.
//
// "embedding" has cov, parameters, iterations and evaluations; latent, dimension by dimension, and
// for the variational method latent_sd and inducing; the data's columns, as inputs above, and whether
// they were scaled; the rows that were kept, of given_rows; and any labels with their label_name.
//
// # Format 1
//
// It had error bars in errors, and called a Go mean "function". It did not hold Student's fitted
// degrees of freedom, so they are found again, at the optimum and at each draw.
package store
