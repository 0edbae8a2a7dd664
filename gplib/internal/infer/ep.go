package infer

import "github.com/gpnb/gpnb/gplib/internal/latent"

// epRows is the most that the automatic choice gives expectation propagation, with one latent function.
const epRows = 2000

var epKind = siteMethod{
	name: "ep", doc: "expectation propagation",
	method: latent.EP, evidence: Approximate, rows: epRows, logConcave: true,
}.kind()
