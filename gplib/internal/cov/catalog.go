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
