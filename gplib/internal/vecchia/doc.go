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
// It takes the 128 nearest rows and 48 at each coarser scale, and does not depend on which other points
// are asked for. So the mean may step a little where the neighbours change. Samples and totals also
// condition each point on earlier points, which correlates their errors.
//
// In the evidence a row has at least 24 neighbours, and about 110 in all; up to 128 rows it is exact.
// "Near" is measured in the fitted lengths, along any angle, on the sphere, and round the cycle of a
// periodic term, and the neighbours are found again as the lengths move. With dozens of inputs they are
// only nearly the nearest. Counts and two classes take Laplace's method, with the approximation in each
// Newton step; that is poor where two classes barely overlap, as most neighbours then say nothing.
package vecchia
