// Package trials evaluates a costly function at points of its own choosing, to
// minimise it or to integrate it.
//
// A study's next point depends only on its trials and its seed:
//
//  1. The first 2d + 3 for d inputs, or d/2 + 12 if that is fewer, are a Latin hypercube.
//     So is a larger first batch.
//  2. Each result gets a process with a constant mean, under weak priors in the units of
//     the box. The evidence chooses first between the values and ever stronger logarithms
//     of them; then whether to add a curve along each input, or a quadratic; and last
//     between matern52 and se. The user's own covariance always sees the values themselves.
//  3. The acquisition is climbed from the best of some hundreds of candidates. It is weighted
//     by the chance of being feasible, by that of success, which falls steeply where the nearest
//     trial is a failure, and slightly against the faces of the box. With several objectives it
//     is the expected gain in hypervolume, in the results' own units, up to a little beyond the
//     front's worst values.
//  4. A pending trial counts as if it had given what the model expects, and no other comes
//     within 2% of the box of it (less, with over a dozen pending).
//  5. One step in three trusts the model more, which settles an optimum. Once the gains near
//     the best are small, the other two look elsewhere: about the best point of another basin;
//     or, with up to ten inputs, far along one input from the best; or wherever a value far
//     below the best may be. When nothing is left, the widest gap is filled.
//  6. A goal that is an input, or a formula of them, has no model. Points that break its limits are
//     moved inside them, and a climb pays a penalty beyond them.
//
// An integral adds points in rounds, where they most reduce its variance, weighted by the
// leave-one-out errors nearby; so they gather at kinks and peaks.
package trials
