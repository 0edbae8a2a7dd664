package mean

// The constant depends on the covariance's parameters, so the engines compute it.
var shares = Kind{
	Name:   "shares",
	Doc:    "the level at which each class has its share of the rows",
	Shares: true,
}
