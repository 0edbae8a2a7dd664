package mean

var constant = polynomial("constant", "a constant", 0)
