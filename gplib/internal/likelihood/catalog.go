package likelihood

// Catalog lists the likelihoods. The first is the default for numbers. For classes
// it is the first that can tell them apart.
var Catalog = []*Kind{
	&gaussian,
	&student,
	&poisson,
	&negbin,
	&binomial,
	&probit,
	&logit,
	&softmax,
}
