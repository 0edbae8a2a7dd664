// Package statespace is regression in O(n) for covariances that are sums of
// [cov.Mode]s along one column.
//
// With the rows in order, Kᵢⱼ = pᵢᵀ A(xᵢ − xⱼ) qⱼ below the diagonal, and all that
// the earlier rows say about the later ones fits in a vector f and a matrix S.
// The forward filter is the Cholesky factorisation of such a K (Foreman-Mackey
// and others 2017), and a Kalman filter by another name. The backward filter
// sums up the later rows in r and N (Durbin and Koopman 2012, chapter 4). Between
// them they give gradients, predictions and leave-one-out.
//
// That filter is fast, at d² for a row, but loses digits where the noise is tiny
// beside the prior. It measures its own loss, and then hands the work to the
// square-root filter of package kalman.
//
// States are kept only between chunks of rows; a chunk is replayed when needed.
//
// # The size of the state
//
//	matern12, matern32, matern52   1, 2, 3
//	cosine, damped                 2
//	sho                            2; up to 14 within 0.2% of q = ½
//	season                         2 for each harmonic
//	const, brownian                1
//	linear, a mean                 1 for each column or coefficient
//	poly                           degree + 1
//	group                          rank + levels
//	se                             10
//	periodic                       19 at l = 1, and more as l shrinks
//
// A sum or a changepoint takes the sum of its parts, and a product at most the product of
// its factors. The terms that run along a column must all read the same one; linear, group
// and the mean may read any. se and periodic are replaced by valid covariances that stay
// within 1e-8 sf² of them at every distance, which shows if the noise is below about 0.001 sf.
//
// # When the square-root filter takes over
//
// It gives predictions and samples once the prior sd is over 300 times the noise, the
// evidence from 10,000 times, and a search's gradient from 30,000 times; sooner under se or
// periodic, or where errors add up over thousands of rows. The exact method hands over in
// the same way, so a string has one evidence under both. Tests hold both to 256-bit
// arithmetic, for a prior sd of up to 1e9 times the noise.
package statespace
