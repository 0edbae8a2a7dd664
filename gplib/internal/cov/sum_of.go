package cov

import "github.com/gpnb/gpnb/dsl"

// SumOf returns the covariance of some summands alone. It takes the same theta.
func (c *Covariance) SumOf(summands []*Node) *Covariance {
	part := c.Part(summands[0])
	if len(summands) > 1 {
		part.Root = &Node{Children: summands, syntax: &dsl.Sum{}, formula: newSum(&part.layout, summands)}
	}
	return part
}

// ProductOf returns the covariance of some factors alone. It takes the same theta.
func (c *Covariance) ProductOf(factors []*Node) *Covariance {
	part := c.Part(factors[0])
	if len(factors) > 1 {
		part.Root = &Node{Children: factors, syntax: &dsl.Product{}, formula: newProduct(&part.layout, factors)}
	}
	return part
}
