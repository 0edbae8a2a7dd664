package infer

import "github.com/gpnb/gpnb/gplib/internal/latent"

// laplaceRows is the most that the automatic choice gives Laplace's method, with one latent function.
const laplaceRows = 4000

var laplaceKind = siteMethod{
	name: "laplace", doc: "a Gaussian at the posterior's mode",
	method: latent.Laplace, evidence: Approximate, rows: laplaceRows, logConcave: true,
}.kind()
