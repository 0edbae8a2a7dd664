// Package latent infers a function that is seen through a likelihood other than
// the Gaussian, by Laplace's method, expectation propagation or a variational bound.
//
// All three put a Gaussian site exp(νz − τz²/2) in the place of each factor of
// the likelihood, and differ only in how they choose τ and ν. What follows from
// the sites is written once, in system.go and block.go. For large data, sparse.go has the
// variational bound through inducing points.
//
// With one latent function, z is its value at a row. Under the softmax, z is a
// class's function plus a shift that the row's classes share; see
// package likelihood. Vectors then hold all the rows of one class, then of the next.
//
// Laplace's method is Newton's with a line search, expectation propagation is damped and
// parallel, and the bound climbs by natural gradients. Gradients are analytic in the
// covariance's parameters. In a likelihood's they are central differences at fixed sites,
// where the evidence is stationary. Leave-one-out removes a row's site and keeps the others.
//
// For C latent functions a dense method takes O(C n³) time, and holds 3 matrices of n×n, or
// 2C + 3 under the softmax. The sparse one takes O(n C²m²), and climbs on one minibatch of
// the rows; its posterior uses them all. It does not infer each row's noise.
//
// Under the softmax, expectation propagation understates the evidence a little for
// each row whose class is in doubt. Over a run of zero counts, Laplace's method leaves the
// variance of the log rate far too large.
package latent
