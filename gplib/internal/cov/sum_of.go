package cov

import (
	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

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

// Keeping returns the covariance of the trend and of the summands that keep accepts. It takes the same theta.
func (c *Covariance) Keeping(keep func(*Node) bool) *Covariance {
	part := c.Nothing()
	if kept := list.Filter(c.Summands(), keep); len(kept) > 0 {
		part = c.SumOf(kept)
	}
	part.trend = c.trend
	return part
}
