package infer

import "github.com/gpnb/gpnb/gplib/internal/latent"

var variationalKind = siteMethod{
	name: "variational", doc: "the Gaussian that maximises a lower bound",
	method: latent.Variational, evidence: LowerBound, rows: 1100,
}.kind()
