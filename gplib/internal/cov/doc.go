// Package cov gives meaning to a covariance string. [Bind] resolves its terms
// against the catalog and the data's columns; an [Evaluator] then computes the
// covariance and contracts its derivatives, one strip of a row at a time.
//
// A covariance holds no parameter values. They come as a vector theta, in the
// user's units and the order of [Covariance.Params]. Theta may go on with numbers
// that are not the covariance's, in which its gradient is 0. See package param.
//
// The amplitude of a term is multiplied in for it, and each parameter's role gives it units,
// starts and limits. A term's contract adds c Σ w ∂k/∂log θ, or ∂k/∂θ if θ may be negative.
// A method modes gives it a state-space form, and coordinates says where its neighbours are.
//
// periodic sums over its columns, because the Euclidean form is not positive definite in two
// dimensions. Distances on the sphere are chords, under which every term stays a covariance.
// An angle there holds at the rows' median place, and is carried from it as on a flat map that
// touches the globe. A group takes a product's amplitude even with w=0 or kappa=0; times noise
// only its diagonal shows, so an open w is pinned to 0. A custom formula is checked at the fitted
// parameters and at each draw: its matrix on 60 spread rows, and on 60 neighbours, must be
// finite, symmetric and positive semidefinite.
package cov
