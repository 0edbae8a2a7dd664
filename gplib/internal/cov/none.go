package cov

import "github.com/gpnb/gpnb/dsl"

var noneKind = Kind{
	Name:       "none",
	Doc:        "No random function, so that the mean is the whole model of counts or classes.",
	Formula:    "0",
	Stationary: true,
	Empty:      true,
	reads:      noColumns,
	levelless:  true,
	latex:      "0",
	build:      func(l *layout, _ *Term) formula { return newConstant(l, 0) },
}

// Nothing returns the part of the covariance that is 0 everywhere. It takes the same theta.
func (c *Covariance) Nothing() *Covariance {
	part := c.Part(nil)
	part.Root = &Node{syntax: &dsl.Scale{}, formula: newConstant(&part.layout, 0)}
	return part
}
