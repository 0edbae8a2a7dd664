// Package sparse is regression through m inducing points Z, by the collapsed
// variational bound of Titsias (2009). The rows stream past in blocks, so time
// is O(n m²) and memory O(m²).
//
// With K(Z, Z) = L Lᵀ, V = K(X, Z) L⁻ᵀ and the noise variances on the diagonal of Λ,
//
//	log p(y) ≥ log N(y; 0, V Vᵀ + Λ) − ½ Σ (Kᵢᵢ − ‖Vᵢ‖²)/Λᵢ,
//
// which needs only A = I + VᵀΛ⁻¹V and b = VᵀΛ⁻¹y.
//
// Each inducing point is the row whose variance the earlier ones explain about the least.
// They are chosen again as the parameters move, but are not moved by gradient. Unless the
// user gives their number, package infer doubles it from 128 until that would gain about
// 1e-4 nats a row, up to √(3e10/n) kept between 256 and 2,000.
//
// A summary gives two gaps to the exact evidence at the same parameters. "About" is the
// trace term above: for data drawn from the model, the expected gap is one to two times it.
// "At most" is a strict limit, which is loose unless the trace term is below 1.
package sparse
