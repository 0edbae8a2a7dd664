// Package model takes a specification and rows to a fit, and a fit to predictions.
// It knows no likelihood, mean or engine by name.
//
// Each type here is complete when it is made, and never changes:
//
//	Request   what to fit, and to which rows; plain data, which can travel
//	Problem   a request bound to its data; it has parameters, but no values
//	Estimate  a problem with the values of its parameters; it holds no matrix
//	Fit       an estimate with its posterior; it predicts
//
// A prediction is the mixture of the posteriors under the draws of the parameters. Each
// draw costs a factorisation when it is first used; a fit keeps up to 64 MB of those, and
// repeats the rest in each call. Leave-one-out weights the draws as if the row had not been
// seen. A derivative is the exact posterior of a central difference.
//
// If a column has only two values and its length says that it is idle, the rows cannot tell
// what happens between those values. So predictions and samples there gain a parabola that
// is 0 at both, and whose height has the variance of y.
//
// An expected count, like the mean of a log-normal, has no finite average over an uncertain
// amplitude. So no draw counts for more than three times the median draw's mean and sd.
// Quantiles and scores need no such limit.
//
// NUTS runs four chains, with 1,500 draws each up to 30 rows, 500 up to 300 rows, and 250
// beyond. Its evidence has the parameters integrated out, by importance sampling.
package model
