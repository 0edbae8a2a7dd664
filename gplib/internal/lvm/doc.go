// Package lvm is the Gaussian-process latent variable model: every column of
// the data is a draw from one Gaussian process over unknown coordinates, which
// are fitted together with the parameters of the covariance.
//
// There are two models. The exact one (Lawrence 2004) maximises the likelihood
// over the coordinates. The variational one (Titsias and Lawrence 2010) gives
// them a prior, and maximises a bound on the evidence through inducing points.
// Either yields a [Map] from the latent space to the data.
//
// A step of the exact model costs n³, and of the variational one n × inducing² × dimensions.
// The bound is in closed form for one se term plus noise; under other covariances its
// expectations are averages over 2 × dimensions points for each row. The two likelihoods cannot
// be compared, and the exact one rises with every dimension. Terms with no gradient in x, such
// as brownian and group, cannot be used.
//
// From PCA or Isomap each dimension starts with a spread of 1, and the points move alone for 25
// steps before the parameters join them. A fit ends when 20 steps gain less than 1e-6 nats for
// each step and cell. The fitted noise stops at 0.1% of the data's spread. A new row is placed by
// climbing from the points of the four rows most like it.
package lvm
