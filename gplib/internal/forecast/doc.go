// Package forecast continues a series. It reads the calendar, writes a structural
// model with priors in the scale of the series, sets aside outliers and shifts, and
// averages over the parameters and over a few transforms of y.
//
//	Request     a series, and what the user chose; plain data
//	Estimate    the models that were fitted to it, with their draws; plain data
//	Forecaster  both, conditioned on the rows; it predicts
//
// # The model
//
// A monthly series has the mean "constant" and the covariance
//
//	linear + brownian + damped + matern12 + season(p=1y, harmonics=6)*matern12 + noise
//
// which is a steady drift, a random walk, a slope that fades, short swings, a season that
// drifts, and noise. The shortest season has up to 26 harmonics, a week of hours 42, and a
// year of days 10. A season of 16 steps or more that is seen 20 times gets a second,
// short-lived pattern. On plain numbers, up to two seasons of 2 to 400 steps are found from
// the values. A regressor's square joins the mean if the evidence finds its effect bent.
//
// The priors are log-normal, and scale with the roughness of the series: the mean size of the
// change, from row to row, in the seasonal naive error. For monthly, quarterly and yearly
// series without regressors they were learnt from 1,058 series of the M1 and M3 competitions.
// Other series get broad ones, as do those whose evidence is 5 nats higher under them.
//
// The parameters are averaged over up to 32 draws, by importance sampling; large problems stay
// at the mode. The transforms are weighted by a tempered evidence, and the logarithm loses a
// nat for each unit of variance that it gains over the default horizon.
//
// # Awkward series
//
//   - A forecast of a series that is never negative stops at 0, and of a positive one at a
//     thousandth of its least value.
//   - Whole numbers that reach 0, with a median of up to 10, get a negative binomial about the
//     model's mean.
//   - A row over 4 sds from what the others predict is left out: at most one row and 2% more,
//     and never the last. Up to three shifts of over 4.5 sds become changepoints. Neither
//     applies below 12 rows, to small counts, or to a series with many zeros or repeats.
//   - From 150 rows, if the errors have plainly grown, or shrunk threefold, the parameters are
//     those of the latest half, quarter or less.
//   - If the highest thousandth of a log-normal would rule the mean and the sd, it is capped.
package forecast
