// Package vecchia is inference by nearest neighbours (Vecchia 1988). It puts the rows in order,
// and conditions each on a few earlier ones near it, in place of all:
//
//	p(y) = Π p(yᵢ | earlier rows) ≈ Π p(yᵢ | earlier neighbours).
//
// That is a normal density whose inverse covariance Q is sparse. The order runs from coarse to
// fine, so the first rows carry the long lengths, and rows that share neighbours form a block with
// one small Cholesky factor (Guinness 2018). A trend is no part of the blocks: its few coefficients
// are integrated out over all the rows.
//
// A prediction is kriging from neighbours at every scale, which surround a point even deep in a gap.
package vecchia
