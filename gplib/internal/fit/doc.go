// Package fit finds the parameters of a model, for any engine: it takes
// starts from the data, races climbs from the best of them, and then tries to
// leave the best optimum by changing one thing at a time.
//
// Every start, step and limit comes from the data, so a change of units changes
// only the units of the answer.
//
// # The search
//
//  1. Guess. Each length gets a ladder of values from the span of the data down to
//     its spacing, each changepoint twelve places, and each frequency the peaks of
//     Lomb–Scargle periodograms, taken under trends of three lengths and under each
//     cycle already found. In a guess the summand with the longest length gets the
//     variance of y and faster ones get less, so every term is tried as the trend.
//     A parameter with a start in the string is started there and nowhere else.
//  2. Race. The best guesses climb side by side. Those that fall behind, or meet
//     another, are dropped.
//  3. Move. From the best optimum one thing changes at a time: a length, a harmonic,
//     a peak in the residuals, a column switched on or off, two summands exchanged.
//     The best of these race again, for up to four rounds while that gains.
//  4. Finish. The best few distinct optima are climbed until under 1e-5 nats is left.
//
// The effort grows with the number of lengths and cycles, and is higher below 200
// rows. A thorough search runs the usual one and another with five times the effort,
// and keeps the better. Above 350 rows (1,500 if thorough) the first three steps use
// an approximation that costs O(n): up to 32 blocks of 128 neighbouring rows, which
// see short lengths, made independent given 64 spread rows, which see long ones.
//
// A wild value of x, beyond a gap of ten times the span of the rest, stays in the
// model but sets no scale. Where x lies in far clusters, the fullest stretch gives a
// second set of scales, and lengths and cycles are started on both. A long gap also
// cuts each peak of an exact cycle into narrow fringes, and the moves may miss the best.
//
// # The climb
//
// The default is a quasi-Newton method in a trust region, on the logarithms of positive
// parameters. It starts from the average information matrix ½ αᵀ ∂ᵢK K⁻¹ ∂ⱼK α, which
// makes a sharp period and a flat length equally easy, so a climb takes about ten steps.
// Where every summand has a free amplitude, their common scale is set in closed form.
//
// Unless the string gives bounds, a length stays below 1e5 spans, an amplitude within
// 1e-7 to 1e5 of the size of y, and a frequency below Nyquist's (on uneven times, up to
// five times that of the median gap) and below 50,000 cycles over the data.
//
// # Rounding
//
// An engine can resolve a noise only down to some share of the prior sd:
//
//	exact        √max(1e-12, 4e-15 n)
//	statespace   1e-6, or 1.4e-5 with se or periodic
//	vecchia      3e-6
//	sparse       3e-6, rising to 3e-5 at a million rows
//
// The first two have no limit if the covariance has an exact state of up to 32 numbers.
// The search adds that much noise to keep the evidence smooth, and except under vecchia
// the fitted noise then takes it over, so the printed string is the model that was searched.
// The model that is returned has jitter only if K is singular to working precision.
//
// A covariance of low rank with no noise passes through the data only on a needle of the
// evidence. If the best fit has the jitter for its noise, the search is repeated with a
// noise that falls tenfold at a time.
//
// # Default priors
//
// The optimum uses only the priors in the string. The average and NUTS give one to every
// other parameter; priors.go has them all. Those of amplitudes and noise are flat near 0,
// so each tenfold fall costs 2.3 nats, and a noise sinks only as far as the rows show that
// it must. The d lengths of ard have a joint prior under which about m columns matter. m is
// d with chance 0.3, and otherwise one of 1, 2, 4 and so on, and is summed out.
//
// # The average
//
// The sizes alone decide the effort. With 40 rows for each parameter, or over about 2,200
// rows, the optimum is used alone, unless it has collapsed to a tiny amplitude or length.
// Up to about 100 rows, or with fewer than 10 for each parameter, the posterior is sampled.
// Between these, eight sigma points of Laplace's approximation stand for it. The limits are
// lower for a dearer engine. Sampling takes three steps:
//
//  1. Find the modes, by climbing from the optimum, from its rival, from the centre of the
//     priors, from a fit in which few columns matter, and from one that is mostly noise.
//  2. Draw. Up to six parameters are drawn by importance sampling from Student's t about
//     each mode. With more, or too few effective draws, short chains of Hamiltonian Monte
//     Carlo start at the modes. At most two peaks of a period are visited.
//  3. Thin. Draws are chosen one by one to stay nearest to the whole sample in energy
//     distance, so the first few are a fair rough answer. A fifth of them stand for the
//     outermost 6% of the mass, and are lighter.
//
// Centring a few rows on their own average hides some of their spread, so up to 35 rows the
// average integrates the level out. NUTS does not, and explores the best optimum only.
package fit
