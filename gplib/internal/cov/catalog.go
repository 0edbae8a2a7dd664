// Package cov gives meaning to a covariance string. [Bind] resolves its terms
// against the catalog and the data's columns; an [Evaluator] then computes the
// covariance and contracts its derivatives, one strip of a row at a time.
//
// A covariance holds no parameter values. They come as a vector theta, in the
// user's units and the order of [Covariance.Params]. Theta may go on with numbers
// that are not the covariance's, in which its gradient is 0. See package param.
package cov

// Catalog lists the built-in terms. A row feeds binding, help, completion,
// LaTeX and the manual.
var Catalog = []*Kind{
	&seKind,
	&matern12Kind,
	&matern32Kind,
	&matern52Kind,
	&maternKind,
	&sphericalKind,
	&rqKind,
	&periodicKind,
	&cosineKind,
	&shoKind,
	&seasonKind,
	&linearKind,
	&polyKind,
	&constKind,
	&brownianKind,
	&dampedKind,
	&changepointKind,
	&customKind,
	&groupKind,
	&iidKind,
	&noiseKind,
	&noneKind,
}

// Find returns the built-in term with that name or alias, or nil.
func Find(name string) *Kind {
	for _, k := range Catalog {
		if k.isCalled(name) {
			return k
		}
	}
	return nil
}
